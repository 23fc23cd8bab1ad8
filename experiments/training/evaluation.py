"""Scoring each head of a model on gold sentences, none of which is filtered out."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from statistics import fmean

import numpy as np

from sdp_gnn.data_utils.batching.batch import EdgeScores, Split
from sdp_gnn.data_utils.sentence import GRAPH
from sdp_gnn.experiments.training.updates import NotFiniteError
from sdp_gnn.models.description import Heads
from sdp_gnn.models.heads.base import Figures
from sdp_gnn.models.pipeline.inputs import blind
from sdp_gnn.models.pipeline.model import Model

SCORE = "score"  # the key of the mean, over the heads, of each head's main figure


def evaluate(model: Model, dev: Mapping[str, Split]) -> tuple[Model, dict[str, Figures]]:
    """The model as it is to be saved, with its fitted thresholds and the scores for its card, and
    each task's figures."""
    description = model.description
    heads, by_task = dict(description.heads), {}
    for task, split in dev.items():
        by_task[task], best = _evaluate_task(model, task, split)
        heads |= best
    origin = {**(description.origin or {}), "dev": by_task}
    return Model(replace(description, heads=heads, origin=origin), model.runtime), by_task


def _evaluate_task(model: Model, task: str, split: Split) -> tuple[Figures, Heads]:
    """Score those of the task's heads whose layers the split has.

    The network runs once. Each head's scores are decoded by all its variants, such as a range of
    thresholds, and the best variant counts and is returned. A sentence that is too long to parse is
    scored too, as one with no predictions.
    """
    gold, description = split.sentences, model.description
    own = {name: head for name, head in description.heads_of(task).items() if head.is_in(gold)}
    variants = {head.layer: head.variants(model.config) for head in own.values()}
    words = [blind(sentence, [description]) for sentence in gold]
    parses = {layer: [list(words) for _ in each] for layer, each in variants.items()}
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for indices, outputs in model.on(task, list(variants)).score(words, split.first_pass):
        batch = [words[index] for index in indices]
        for layer, (head, scores) in outputs.items():
            # A parser may rule a pair out with -inf.
            if not ((scores.logits if isinstance(scores, EdgeScores) else scores) < np.inf).all():
                raise NotFiniteError("a score is not finite")
            if isinstance(scores, EdgeScores):
                scores = labelling_once(scores)
            decoded = [each.decode(batch, scores) for each in variants.get(layer, [head])]
            for parsed, some in zip(parses.get(layer, ()), decoded, strict=False):
                for index, sentence in zip(indices, some, strict=True):
                    parsed[index] = sentence
            for key, results in head.diagnose([gold[i] for i in indices], scores).items():
                outcomes[layer][key] += results
            batch = decoded[0]
    figures: Figures = {}
    best, firsts = {}, []
    for name, head in own.items():
        tried = zip(variants[head.layer], parses[head.layer], strict=True)
        scored = [(each.score(gold, parsed), each) for each, parsed in tried]
        found, best[name] = max(scored, key=lambda pair: _first(pair[0]))
        found |= {key: fmean(results or [0]) for key, results in outcomes[head.layer].items()}
        prefix = "" if head.layer == GRAPH else f"{head.layer}_"  # as in LF and tags_accuracy
        figures |= {prefix + key: value for key, value in found.items()}
        firsts.append(_first(found))
    return figures | {SCORE: fmean(firsts)}, best


def sample(split: Split, size: int) -> Split:
    """At most `size` of the sentences, and the same ones at every call."""
    n_sentences = len(split.sentences)
    return split.take(Random(0).sample(range(n_sentences), min(size, n_sentences)))


def graph_f1(model: Model, task: str, split: Split) -> float:
    """LF at the model's own threshold. It is much quicker than `evaluate`."""
    words = [blind(sentence, [model.description]) for sentence in split.sentences]
    parsed = model.on(task, [GRAPH]).parse_chunk(words, split.first_pass)
    return model.description.graphs[task].score(split.sentences, parsed)["LF"]


def labelling_once(scores: EdgeScores) -> EdgeScores:
    """Cache the label scores of each word pair.

    Most predicted edges are the same under several thresholds, and scoring their labels again for
    each threshold would cost more than the decoding.
    """
    rows = np.full(scores.logits.shape, -1)  # each pair's place in `known`
    known: list[np.ndarray] = []

    def labels(pairs: np.ndarray) -> np.ndarray:
        new = pairs[rows[tuple(pairs.T)] < 0]
        if len(new):
            rows[tuple(new.T)] = sum(map(len, known)) + np.arange(len(new))
            known.append(scores.labels(new))
        return np.concatenate(known)[rows[tuple(pairs.T)]]

    return scores._replace(labels=labels)


def summarise(by_task: Mapping[str, Figures]) -> Figures:
    """Average each figure over the tasks that have it.

    With several tasks, each task's own figures are added under the keys TASK/FIGURE.
    """
    keys = dict.fromkeys(key for figures in by_task.values() for key in figures)
    mean = {key: fmean(own[key] for own in by_task.values() if key in own) for key in keys}
    apart = {f"{task}/{key}": own[key] for task, own in by_task.items() for key in own}
    return mean | apart if len(by_task) > 1 else mean


def _first(figures: Figures) -> float:
    return next(iter(figures.values()))
