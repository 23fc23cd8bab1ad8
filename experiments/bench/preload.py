"""The slow imports, paid for once by the process that every measurement is forked from."""

import torch._dynamo  # noqa: F401  (the first optimiser imports it)

from sdp_gnn.data_utils.graphs.dgl_import import load_dgl
from sdp_gnn.experiments.bench.parts import lengths, limit, peer, pruning, race, scaling  # noqa: F401

load_dgl()
