import math
from fractions import Fraction

import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from tests.models.layers import plain
from tests.models.layers.checking import (
    assert_equal,
    assert_same,
    noise,
    observe,
    on_each_backend,
    on_each_device,
    require,
)
from tests.models.parsers import problems
from tests.models.parsers.problems import EDGE_WEIGHT, GOLD, STATES, build, possible_edges, run


def best(scores, n_words, per_word):
    budget = math.ceil(n_words * Fraction(str(per_word)))
    return sorted(sorted(scores, key=lambda pair: -scores[pair].item())[:budget])


def fallback_labels(parser, head, dependent):
    head = plain.mlp(parser.label_ends, head).chunk(2)[0]
    dependent = plain.mlp(parser.label_ends, dependent).chunk(2)[1]
    return plain.linear(parser.label_output, torch.cat([head, dependent, head * dependent]))


def pruned_egnn(parser, states):
    words = problems.sentences(states)
    first_order = problems.over_pairs(plain.edge_score, parser.first_order, words)
    fallback = problems.over_pairs(fallback_labels, parser, words)
    logits, labels, trained = [], [], []
    for x, scores, spare, gold in zip(words, first_order, fallback, GOLD, strict=True):
        kept = best(scores, len(x) - 1, parser.config.candidates_per_word)
        d, _ = problems.egnn_classes(parser, x, kept)
        pruned = {ij: score.clamp(max=0) - 4 for ij, score in scores.items()}
        logits.append(pruned | {ij: problems.log_odds(d[ij]) for ij in kept})
        labels.append(spare | {ij: d[ij][1:] for ij in kept})
        trained.append(problems.egnn_classes(parser, x, sorted({*kept, *gold}))[0])
    return {
        "logits": problems.stacked(logits),
        "labels": problems.stacked(labels),
        "pair": problems.pair_loss(trained),
        "first_order": EDGE_WEIGHT * problems.edge_loss(first_order),
        "label": (1 - EDGE_WEIGHT) * problems.label_loss(fallback),
    }


@on_each_device
@on_each_backend
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"update": "prenorm"},
        {"include_self": True},
        {"candidates_per_word": 0.1},  # one node a sentence, so `grdp` and `grds` have no edge
        {"candidates_per_word": 0.1, "update": "prenorm"},
        {"candidates_per_word": 100, "n_layers": 1},
    ],
    ids=str,
)
def test_it_is_the_papers_layers_over_the_best_pairs_and_in_training_gold(options, backend, device):
    require(backend, device)
    parser = build("egnn-pruned", backend=backend, egnn=options)
    assert_same(run, pruned_egnn, parser, STATES, device=device)


@on_each_device
@on_each_backend
@pytest.mark.parametrize("update", ["paper", "prenorm"])
def test_with_every_pair_kept_it_equals_egnn(update, backend, device):
    def scores(parser, states):
        return problems.read_scores(parser(problems.as_words(states)), problems.LENGTHS)

    require(backend, device)
    whole = build("egnn", egnn={"update": update})
    pruned = build("egnn-pruned", backend=backend, egnn={"update": update})
    assert not pruned.load_state_dict(whole.state_dict(), strict=False).unexpected_keys
    pruned.keep = lambda _, words: words.pair_mask()
    expected, actual = (
        observe(scores, whole, STATES),
        observe(scores, pruned, STATES, device=device),
    )
    assert_equal({name: actual[name] for name in expected}, expected)


@on_each_device
@given(
    lengths=st.lists(st.integers(2, 9), min_size=1, max_size=3),
    per_word=st.integers(1, 100).map(lambda tenths: tenths / 10),
)
@example(lengths=[26, 2], per_word=0.6)  # 25 times 0.6 is above 15 in float32
@example(lengths=[26, 2], per_word=2.2)  # and 25 times 2.2 is above 55 in float64
def test_each_sentence_keeps_its_own_best_pairs_within_its_own_budget(lengths, per_word, device):
    parser = build("egnn-pruned", egnn={"candidates_per_word": per_word, "n_layers": 0})
    logits = noise(len(lengths), max(lengths), max(lengths))
    kept = parser.keep(logits.to(device), problems.as_words(logits.to(device), lengths))
    expected = [
        best({pair: scores[pair] for pair in possible_edges(length)}, length - 1, per_word)
        for scores, length in zip(logits.numpy(), lengths, strict=True)
    ]
    assert kept.nonzero().tolist() == problems.table(expected).tolist()


def test_it_names_its_candidates_and_no_other_pair_scores_as_an_edge():
    parser, words = build("egnn-pruned"), problems.as_words(STATES)
    parser.first_order.head_bias.bias.data += 100
    scores = parser(words)
    assert scores.candidates[:, 0].bincount().tolist() == [1, 5, 3]
    assert (scores.logits.index_put(scores.candidates.unbind(1), noise() - 100) < 0).all()
