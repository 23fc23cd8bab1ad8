import sys

import pytest
import torch

from sdp_gnn.data_utils.graphs import dgl_import, graph
from sdp_gnn.data_utils.graphs.graph import word_graph


def test_a_missing_dgl_is_a_reason_and_not_a_crash(monkeypatch):
    monkeypatch.setitem(sys.modules, "dgl", None)
    for module in (dgl_import, graph):
        monkeypatch.setattr(module, "load_dgl", module.load_dgl.__wrapped__)
    assert "DGL cannot be imported" in dgl_import.why_not_dgl.__wrapped__(torch.device("cpu"))
    with pytest.raises(ImportError, match="DGL cannot be imported"):
        word_graph(torch.tensor([[0, 0, 1]]), n_sentences=1, n_positions=2).to_dgl()
