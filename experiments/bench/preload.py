"""The slow imports, paid for once by the process that every measurement is forked from."""

import torch._dynamo  # noqa: F401  (the first optimiser imports it)

import experiments.bench.parts  # noqa: F401
from data_utils.graphs.dgl_import import load_dgl

load_dgl()
