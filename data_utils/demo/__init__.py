"""A small DM-style corpus for the demo and the tests.

It is model-labelled: a language model wrote the grammar that makes its sentences and their graphs.
Scores on it mean nothing beyond it. `python -m data_utils.demo` writes the two files again.
"""

from pathlib import Path

TRAIN = Path(__file__).with_name("train.sdp")
DEV = Path(__file__).with_name("dev.sdp")
