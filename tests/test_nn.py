"""The papers' layers, as a user of DGL calls them."""

import re
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

import sdp_gnn
from sdp_gnn.data_utils.graphs.dgl_import import load_dgl, why_not_dgl
from sdp_gnn.nn import EdgeGnnLayer, GatLayer, GcnLayer
from tests.models.layers import plain
from tests.models.layers.checking import assert_equal, assert_same, noise, randomised
from tests.models.parsers import problems
from tests.training import dev_sentences, run

EXAMPLE = Path(__file__).parents[1] / "docs" / "examples" / "plain_loop.py"
SENTENCES = sorted(dev_sentences(), key=len)[2:4]
EDGES = [[edge[:2] for edge in sentence.edges] for sentence in SENTENCES]

pytestmark = pytest.mark.skipif(bool(why_not_dgl(torch.device("cpu"))), reason="there is no DGL")


def test_the_edge_layers_defaults_are_the_papers_equations():
    graph = sdp_gnn.edge_graph(SENTENCES, complete=False)
    config = SimpleNamespace(attention_width=3, include_self=False, scale_scores=True)
    config.relations, config.update = ["sib", "cop", "grdp", "grds"], "paper"

    def fast(layer, states):
        states, attention = layer(graph, states, get_attention=True)
        return {"states": states, **{name: own[:, 0] for name, own in attention.items()}}

    def slow(layer, states):
        rows, updated, alphas = iter(states), [], []
        for edges in EDGES:
            e = {pair: next(rows) for pair in sorted(edges)}
            alphas.append(plain.attention(layer.attention, e, config))
            updated += plain.paper_update(layer.update, e, alphas[-1]).values()
        nodes = [
            (alpha, ij) for alpha, own in zip(alphas, EDGES, strict=True) for ij in sorted(own)
        ]
        found = {"states": torch.stack(updated)}
        for name in config.relations:
            links = zip(*graph.edges(etype=name), strict=True)
            found[name] = torch.stack(
                [nodes[t][0][name][nodes[t][1]][nodes[s][1]] for s, t in links]
            )
        return found

    assert_same(fast, slow, randomised(EdgeGnnLayer(5)), noise(graph.num_nodes(), 5))


@pytest.mark.parametrize(("build", "equation"), [(GcnLayer, plain.gcn), (GatLayer, plain.gat)])
def test_the_word_layers_defaults_are_the_papers_equations(build, equation):
    graph = sdp_gnn.word_graph(SENTENCES)

    def slow(layer, states):
        each = zip(states.split(graph.batch_num_nodes().tolist()), EDGES, strict=True)
        rows = (equation(layer, r, edges, ["heads", "dependents"]) for r, edges in each)
        return torch.stack([row for own in rows for row in own])

    layer, states = randomised(build(3, 8)), noise(graph.num_nodes(), 3)
    assert_same(lambda layer, states: layer(graph, states), slow, layer, states)


def test_gat_gives_its_attention_in_the_order_of_the_edges():
    graph, layer = sdp_gnn.word_graph(SENTENCES[0]), randomised(GatLayer(3, 4, 2))
    r = noise(graph.num_nodes(), 3)
    _, attention = layer(graph, r, get_attention=True)
    for relation in ("heads", "dependents"):
        links = zip(*(ends.tolist() for ends in graph.edges(etype=relation)), strict=True)
        heads = (
            [a[j] for a in plain.gat_attention(layer, r, EDGES[0], relation, i)] for j, i in links
        )
        assert_equal(attention[relation], torch.stack(list(map(torch.stack, heads)))[..., None])


@pytest.mark.parametrize(
    "build",
    [
        lambda **own: GatLayer(4, 4, 2, **own),
        lambda **own: GcnLayer(4, 4, **own),
        lambda **own: EdgeGnnLayer(4, **own),
    ],
)
def test_any_heterograph_with_the_relations_will_do(build):
    dgl, empty = load_dgl(), torch.zeros(0, dtype=torch.int32)
    edges = {
        ("paper", "cites", "paper"): ([0, 2, 2], [1, 1, 0]),
        ("paper", "answers", "paper"): (empty, empty),
        ("author", "writes", "paper"): ([0, 4], [0, 1]),
    }
    graph = dgl.heterograph(edges, idtype=torch.int32)
    layer, states = randomised(build(relations=["cites", "answers"])), noise(6, 4)
    alone = [layer(graph, own) for own in states.chunk(2)]
    assert_equal(layer(dgl.batch([graph, graph]), states), torch.cat(alone))
    assert not layer(dgl.remove_edges(graph, [0], "cites"), states[:3])[1].equal(alone[0][1])
    with pytest.raises(
        sdp_gnn.SdpError,
        match=r"no relation .*cites.*relations=",
    ):
        build()(graph, states)
    with pytest.raises(sdp_gnn.SdpError, match="join author and paper nodes"):
        build(relations=["writes"])(graph, states)


@pytest.mark.parametrize("name", ["hosdp-gcn", "hosdp-gat", "egnn", "egnn-pruned"])
def test_they_are_the_layers_that_the_parsers_train(name, monkeypatch):
    kind, called = {"hosdp-gcn": GcnLayer, "hosdp-gat": GatLayer}.get(name, EdgeGnnLayer), []
    forward = kind.forward
    monkeypatch.setattr(
        kind, "forward", lambda *x, **own: called.append(x[0]) or forward(*x, **own)
    )
    parser = problems.build(name)
    parser.loss(problems.as_words(problems.STATES, first_pass=[]), problems.as_gold())
    assert list(map(type, called)) == [kind] * 2
    assert {p for layer in called for p in layer.parameters()} <= set(parser.parameters())


def test_the_manuals_block_runs():
    page = EXAMPLE.parents[1].joinpath("plugins.md").read_text(encoding="utf-8")
    section = page.partition("## The layers in a model of your own")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.S)[1], names := {})
    sizes = [len(sentence) + 1 for sentence in names["sentences"]]
    assert names["pair_states"].shape == (sum(n * n for n in sizes), 128)
    assert names["word_states"].shape == (sum(sizes), 600)


def test_the_example_is_short_and_learns_to_parse(capsys):
    assert len(EXAMPLE.read_text().splitlines()) < 80
    runpy.run_path(str(EXAMPLE))["main"](2)
    assert float(re.findall(r"LF (\S+)%", capsys.readouterr().out)[-1]) > 40


def test_egnn_loads_little_of_our_code():
    program = "import sys, sdp_gnn.models.parsers.egnn; print(*sys.modules)"
    names = [x for x in run(sys.executable, "-c", program).stdout.split() if "sdp_gnn" in x]
    files = (Path(sys.modules[name].__file__) for name in names)
    assert sum(len(file.read_bytes().splitlines()) for file in files) < 3500
