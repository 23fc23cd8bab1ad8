"""The head for statuses: its loss, its decoding, and a small model from training to files."""

import math
import shutil
from itertools import islice

import numpy as np
import pytest
import torch

from sdp_gnn import Sentence, Token, load, read, write
from sdp_gnn.data_utils.batching.batch import Counts
from sdp_gnn.data_utils.corpora.status.labels import labelled_sentence, read_labels
from sdp_gnn.data_utils.metrics.statuses import score_statuses
from sdp_gnn.data_utils.statuses import LABELS, Stance, stances, status_edges
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.status import StatusHead
from sdp_gnn.models.layers.output import Words
from sdp_gnn.models.layers.status import LOWEST, StatusScorer
from sdp_gnn.models.settings import fill
from tests.training import quick_train

K = len(LABELS)


def sentence(n_words, events=None):
    edges = None if events is None else status_edges(events.items())
    return Sentence((Token("w"),) * n_words).with_layer("statuses", edges)


def random_scorer(seed):
    torch.manual_seed(seed)
    config = fill(ModelConfig, {"outputs.hidden_width": 8, "scorer.dropout": 0})
    scorer = StatusScorer(config, 6, K, 1.5)
    for parameter in scorer.parameters():
        parameter.data = 0.3 * torch.randn_like(parameter)
    return scorer


@pytest.mark.parametrize("seed", range(3))
def test_the_loss_equals_a_plain_restatement_on_unpadded_sentences(seed):
    labelled = [
        (20, {2: Stance("fact", (1,), 3), 19: Stance("possible-not", (1, 4, 5, 6), 20)}),
        (3, {1: Stance("no-event"), 3: Stance("reported", (2,), 2)}),
        (1, {1: Stance("required")}),
        (2, {}),
        (4, None),
    ]
    scorer, head = random_scorer(seed), StatusHead()
    states, lengths = torch.randn(5, 21, 6), torch.tensor([n + 1 for n, _ in labelled])
    rows, weights, n = head.gold([head.target(sentence(*x)) for x in labelled], Counts(35, 0, 0))
    losses = scorer.loss(Words(states, lengths), (torch.tensor(rows), torch.tensor(weights), n))

    statuses = pointers = 0
    for index, (n_words, events) in enumerate(labelled[:-1]):  # the last teaches nothing
        alone = Words(states[index, None, : n_words + 1], lengths[index, None])
        labels, cues, sources = scorer(alone)[0].split([K, n_words + 1, n_words + 1], -1)
        for word in range(1, n_words + 1):
            label, cue, source, _ = events.get(word, Stance("no-event"))
            chance = labels[word].softmax(0)[LABELS.index(label)].item()
            statuses -= (1 if word in events else 0.3) * math.log(chance)
            if label not in ("fact", "no-event"):
                pointers -= math.log(sources[word].softmax(0)[source or 0].item())
                for other in range(1, n_words + 1):
                    chance = cues[word, other].sigmoid().item()
                    pointers -= math.log(chance if other in cue[:3] else 1 - chance)
    expected = {"": 1.5 * statuses / 35, "cues": 1.5 * 0.3 * pointers / 35}
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(expected, rel=1e-4)


def test_a_batch_of_facts_alone_has_no_loss_for_cues():
    head, words = StatusHead(), Words(torch.zeros(1, 3, 6), torch.tensor([3]))
    rows, weights, n = head.gold([head.target(sentence(2, {1: Stance("fact")}))], Counts(3, 0, 0))
    assert random_scorer(0).loss(words, (torch.tensor(rows), torch.tensor(weights), n))["cues"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_padding_changes_no_parse(seed):
    scorer, sentences = random_scorer(seed), [sentence(n) for n in (7, 1, 3)]
    scorer.cues.head_bias.bias.data += 1
    states, lengths = torch.randn(3, 8, 6), torch.tensor([8, 2, 4])

    def parse(own, states, lengths):
        parsed = StatusHead().decode(own, scorer(Words(states, lengths)).detach().numpy())
        return [{word: x[:3] for word, x in stances(each).items()} for each in parsed]

    alone = [
        parse([own], states[i, None, : len(own) + 1], lengths[i, None])[0]
        for i, own in enumerate(sentences)
    ]
    assert parse(sentences, states, lengths) == alone and all(alone)


def scores(n_words, words, width=None):
    """One sentence's scores. `words` has some words' probabilities, cue odds and source scores."""
    width = width or n_words + 1
    labels, pointers = np.full((width, K), 1e-9), np.full((2, width, width), -5.0)
    labels[:, LABELS.index("no-event")] = 1
    pointers[1, :, 0], pointers[..., n_words + 1 :] = 0, LOWEST
    for word, (chances, *pointed) in words.items():
        labels[word] = [chances.get(label, 1e-9) for label in LABELS]
        for table, own in zip(pointers, pointed, strict=False):
            table[word, list(own)] = list(own.values())
    return np.concatenate([np.log(labels), *pointers], axis=-1)


def decoded(*row, threshold=0.5):
    """The stance of the last of six words."""
    [parsed] = StatusHead(threshold).decode([sentence(6)], scores(6, {6: row})[None])
    return stances(parsed).get(6)


@pytest.mark.parametrize(
    ("chances", "threshold", "label"),
    [
        ({"no-event": 0.55, "fact": 0.45}, 0.5, None),
        ({"no-event": 0.45, "fact": 0.3, "future": 0.25}, 0.5, "fact"),
        ({"no-event": 0.45, "fact": 0.3, "future": 0.25}, 0.6, "future"),
        ({"fact": 0.4, "untrue": 0.25, "possible-not": 0.35}, 0.5, "possible-not"),
        ({"no-event": 0.2, "fact": 0.75, "reported": 0.05}, 0.9, "fact"),
    ],
)
def test_the_status_and_its_probability(chances, threshold, label):
    expected = label and Stance(label, probability=pytest.approx(chances[label]))
    assert decoded(chances, threshold=threshold) == expected


@pytest.mark.parametrize(
    ("label", "cues", "sources", "expected"),
    [
        ("possible", {4: -0.9, 5: -0.95}, {1: -0.1}, ((4,), None)),
        ("possible", {4: -1.1}, {1: 2, 2: 1}, ((), 1)),
        ("possible", {1: 1, 2: 2, 3: 0.5, 5: 3}, {}, ((1, 2, 5), None)),
        ("possible", {0: 9, 6: 9, 3: -0.5}, {6: 9}, ((3,), None)),  # neither the root nor itself
        ("fact", {4: 9}, {1: 9}, ((), None)),
    ],
)
def test_the_cue_and_the_source(label, cues, sources, expected):
    assert decoded({label: 1}, cues, sources)[1:3] == expected


def test_the_root_and_padding_are_no_events_and_the_scores_are_left_alone():
    order = ({"required": 1},)
    batch = np.stack([scores(1, dict.fromkeys(range(4), order), 4), scores(3, {})])
    before = batch.copy()
    one, none = StatusHead().decode([sentence(1), sentence(3)], batch)
    assert [edge[:3] for edge in one.layer("statuses")] == [(0, 1, "required")]
    assert none.layer("statuses") == () and (batch == before).all()
    assert StatusHead().decode([sentence(1)], scores(1, {1: order})[None]) == [one]
    assert StatusHead().decode([sentence(1)], scores(1, {})[None])[0].layer("statuses") == ()


def test_an_ensemble_averages_probabilities_pointers_and_thresholds():
    first = scores(3, {3: ({"fact": 0.9, "future": 0.1}, {1: 4, 2: 1}, {1: 3, 2: -5})})
    second = scores(3, {3: ({"fact": 0.3, "future": 0.7}, {1: -2, 2: -3}, {1: -1, 2: 4})})
    second[:, :K] += 7  # scores are not normalised
    head, pooled = StatusHead.pool([StatusHead(0.5), StatusHead(0.8)], [first[None], second[None]])
    assert head.fact_threshold == pytest.approx(0.65)
    [parsed] = head.decode([sentence(3)], pooled)
    assert stances(parsed) == {3: Stance("future", (1,), 1, pytest.approx(0.4))}


@pytest.fixture(scope="module")
def gold():
    ours = (each for each in read_labels("train") if each.genre == "written")
    return [labelled_sentence(each.key, each) for each in islice(ours, 30)]


@pytest.fixture(scope="module")
def learned(gold, tmp_path_factory):
    settings = {"train.epochs": 40, "train.evaluate_every": 40, "inputs.min_count": 1}
    settings |= {"train.segmenter": "none"}
    out = tmp_path_factory.mktemp("statuses")
    return out, quick_train(out, settings=settings, train=gold, dev=gold)["dev"]


def parse(model, gold):
    return model.parse([*(each.forms for each in gold), ["Go"]])


def summary(parsed):
    return [{word: x[:3] for word, x in stances(each).items()} for each in parsed]


def test_a_small_model_learns_our_sentences(learned, gold):
    folder, dev = learned
    figures = score_statuses(gold, parse(load(folder), gold)[:-1])
    assert min(figures[name] for name in ("accuracy", "cues", "sources")) > 0.8, figures
    assert {name: dev[f"statuses_{name}"] for name in figures} == pytest.approx(figures)


def test_its_export_and_an_ensemble_of_both_parse_alike(sdp, learned, gold, tmp_path):
    copy = shutil.copytree(learned[0], tmp_path / "copy")
    assert sdp("export", copy).status == 0
    expected = summary(parse(load(learned[0], backend="torch"), gold))
    assert summary(parse(load(copy, backend="onnx"), gold)) == expected
    assert summary(parse(load([learned[0], copy]), gold)) == expected
    assert summary(parse(load(copy, backend="onnx"), [])) == expected[-1:]


@pytest.mark.parametrize("suffix", ["conllu", "jsonl"])
def test_its_parses_come_back_from_a_file(sdp, learned, gold, tmp_path, suffix):
    write(gold, source := tmp_path / f"gold.{suffix}")
    out = tmp_path / f"parsed.{suffix}"
    assert sdp("parse", "--model", learned[0], source, "-o", out, "--probabilities").status == 0
    expected, found = parse(load(learned[0]), gold)[:-1], list(read(out))
    assert summary(found) == summary(expected) and summary(read(source)) == summary(gold)
    ours, theirs = (
        [x.probability for each in own for _, x in sorted(stances(each).items())]
        for own in (found, expected)
    )
    assert ours == pytest.approx(theirs, abs=1e-3)
