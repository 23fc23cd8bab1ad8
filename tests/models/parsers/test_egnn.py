from functools import cache
from itertools import combinations

import pytest
import torch

from sdp_gnn.models.config import EgnnConfig, ModelConfig
from sdp_gnn.models.parsers.egnn import EgnnParser
from tests.models.layers.checking import (
    assert_equal,
    observe,
    on_each_backend,
    on_each_device,
    require,
)
from tests.models.parsers import problems
from tests.models.parsers.problems import STATES, all_pairs, build, run

RELATIONS = ("sib", "cop", "grdp", "grds")
SUBSETS = [subset for size in (1, 2, 3) for subset in combinations(RELATIONS, size)]
VARIANTS = {
    "plain": {},
    "depth-0": {"n_layers": 0},
    "include-self": {"include_self": True},
    "shared-layers": {"share_layers": True},
    "attention-once": {"recompute_attention": False},
}
OPTIONS = {
    **{f"paper-{name}": options for name, options in VARIANTS.items()},
    **{f"prenorm-{name}": options | {"update": "prenorm"} for name, options in VARIANTS.items()},
    **{"+".join(subset): {"relations": list(subset), "n_layers": 1} for subset in SUBSETS},
    "paper-unscaled": {"scale_scores": False},
    "prenorm-grds+cop": {"relations": ["grds", "cop"], "n_layers": 1, "update": "prenorm"},
    "depth-3-shared-once": {"n_layers": 3, "share_layers": True, "recompute_attention": False},
}


def egnn(parser, states):
    words = problems.sentences(states)
    classes = [problems.egnn_classes(parser, x, all_pairs(len(x)))[0] for x in words]
    d = problems.stacked(classes)
    logits = problems.stacked([{ij: problems.log_odds(c[ij]) for ij in c} for c in classes])
    return {"logits": logits, "labels": d[:, 1:], "pair": problems.pair_loss(classes)}


@cache
def expected(name):
    return observe(egnn, build("egnn", egnn=OPTIONS[name]), STATES)


@on_each_device
@pytest.mark.parametrize("path", ["matrix-products", "dgl", "torch"])
@pytest.mark.parametrize("name", OPTIONS)
def test_each_path_is_the_papers_section_2(name, path, device):
    require(path, device)
    parser = build("egnn", backend=path.replace("matrix-products", "auto"), egnn=OPTIONS[name])
    assert parser.messages(torch.device(device)) in (path.replace("-", " "), "none")
    assert_equal(observe(run, parser, STATES, device=device), expected(name))


@pytest.mark.parametrize("name", [name for name in OPTIONS if name.startswith("paper")])
def test_no_option_leaves_a_parameter_unused(name):
    assert [key for key, value in expected(name).items() if not value.any()] == []


@on_each_backend
@pytest.mark.parametrize("name", ["egnn", "egnn-pruned"])
def test_the_attention_shown_is_the_papers_alpha(name, backend):
    require(backend, "cpu")
    parser, words = build(name, backend=backend), problems.as_words(STATES[1:2], [4])
    nodes = [(head, dependent) for _, head, dependent in parser.nodes(words).tolist()]
    _, history = problems.egnn_classes(parser, STATES[1], nodes)
    for pair in nodes[1:5]:
        for shown, alpha in zip(parser.attention(words, pair), history, strict=True):
            assert shown == {
                relation: pytest.approx({mn: a.item() for mn, a in alpha[relation][pair].items()})
                for relation in RELATIONS
            }
    assert parser.attention(words, (1, 9)) is None


@pytest.mark.parametrize("name", ["egnn", "egnn-pruned"])
@pytest.mark.parametrize("update", ["paper", "prenorm"])
def test_the_control_has_the_layers_without_their_attention_term(name, update):
    full = build(name, egnn={"update": update})
    control = build(name, egnn={"update": update, "messages": False})
    assert not control.load_state_dict(full.state_dict(), strict=False).missing_keys
    e = problems.noise(3, 4)
    expected = e
    for layer in full.gnn.updates:
        is_paper = update == "paper"
        expected = (
            layer.linear(expected).relu() if is_paper else expected + layer.feed_forward(expected)
        )
    torch.testing.assert_close(control.gnn(e, None)[0], full.gnn.norm(expected))
    sum(value.sum() for value in run(control, STATES).values()).backward()
    assert all(parameter.grad is not None for parameter in control.parameters())


@pytest.mark.parametrize("relations", [RELATIONS, RELATIONS[:2]])
@pytest.mark.parametrize("update", ["paper", "prenorm"])
def test_three_untrained_layers_still_tell_a_pair_from_its_neighbours(update, relations):
    """What all pairs of a row or a column share cannot say which of them is the edge."""
    torch.manual_seed(0)
    config = ModelConfig(egnn=EgnnConfig(list(relations), n_layers=3, update=update))
    parser = EgnnParser(config, input_width=problems.WIDTH, n_labels=8).eval()
    d = parser.classify_all(problems.as_words(torch.randn(1, 21, problems.WIDTH), [21]))[0]
    d = d - d.mean((0, 1))
    own = d - d.mean(0) - d.mean(1, keepdim=True)
    assert own.square().sum() > 0.5 * d.square().sum()


@on_each_backend
@pytest.mark.parametrize("name", ["egnn", "egnn-pruned"])
def test_the_cost_covers_what_the_backward_pass_keeps(name, backend):
    require(backend, "cpu")
    parser = build(name, backend=backend, egnn={"attention_width": 24, "hidden_width": 48}).float()
    words = problems.as_words(problems.noise(1, 21, problems.WIDTH).float(), [21])
    kept = {}

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        losses = parser.loss(words, problems.as_gold([{}]))
    assert losses and sum(kept.values()) <= 4 * parser.cost(20) <= 5 * sum(kept.values())
