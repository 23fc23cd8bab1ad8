"""Each head's scores on gold sentences, taken as they are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sdp_gnn.data_utils.sentence import GRAPH, Sentence
from sdp_gnn.models.heads.base import EdgeScores, Figures
from sdp_gnn.models.inputs import blind
from sdp_gnn.models.model import Model
from sdp_gnn.models.storage.description import Heads

SCORE = "score"  # the mean of each head's first figure


class Split(NamedTuple):
    """Gold sentences, with their first-pass graphs where a parser is given those."""

    sentences: Sequence[Sentence]
    first_pass: Sequence[Sentence] | None = None


class Evaluation(NamedTuple):
    figures: Figures
    heads: Heads  # each as it decodes best


class NonFiniteScoreError(Exception):
    pass


def evaluate(model: Model, task: str, split: Split) -> Evaluation:
    """The task's heads whose layers the split has. A sentence too long to parse counts too."""
    gold, description = split.sentences, model.description
    own = {name: head for name, head in description.heads_of(task).items() if head.is_in(gold)}
    variants = {head.layer: head.variants(model.config) for head in own.values()}
    words = [blind(sentence, [description]) for sentence in gold]
    parses = {layer: [list(words) for _ in each] for layer, each in variants.items()}
    parts, wholes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for indices, outputs in model.on(task, list(variants)).score(words, split.first_pass):
        batch = [words[index] for index in indices]
        for layer, (head, scores) in outputs.items():
            # A parser may rule a pair out with -inf.
            if not ((scores.logits if isinstance(scores, EdgeScores) else scores) < np.inf).all():
                raise NonFiniteScoreError
            if isinstance(scores, EdgeScores):
                scores = labelling_once(scores)
            decoded = [each.decode(batch, scores) for each in variants.get(layer, [head])]
            for parsed, some in zip(parses.get(layer, ()), decoded, strict=False):
                for index, sentence in zip(indices, some, strict=True):
                    parsed[index] = sentence
            for key, (part, whole) in head.diagnose([gold[i] for i in indices], scores).items():
                parts[layer, key] += part
                wholes[layer, key] += whole
            batch = decoded[0]
    figures: Figures = {}
    best, firsts = {}, []
    for name, head in own.items():
        tried = zip(variants[head.layer], parses[head.layer], strict=True)
        scored = [(each.score(gold, parsed), each) for each, parsed in tried]
        found, best[name] = max(scored, key=lambda pair: _first(pair[0]))
        for layer, key in (item for item in wholes if item[0] == head.layer):
            found[key] = parts[layer, key] / max(wholes[layer, key], 1)
        figures |= named(head.layer, found)
        firsts.append(_first(found))
    return Evaluation(figures | {SCORE: fmean(firsts)}, best)


def labelling_once(scores: EdgeScores) -> EdgeScores:
    """Most pairs are edges under several thresholds, and their labels cost more than decoding."""
    rows = np.full(scores.logits.shape, -1)  # each pair's place in `known`
    known: list[np.ndarray] = []

    def labels(pairs: np.ndarray) -> np.ndarray:
        new = pairs[rows[tuple(pairs.T)] < 0]
        if len(new):
            rows[tuple(new.T)] = sum(map(len, known)) + np.arange(len(new))
            known.append(scores.labels(new))
        return np.concatenate(known)[rows[tuple(pairs.T)]]

    return scores._replace(labels=labels)


def named(layer: str, figures: Figures) -> Figures:
    """The graph's figures keep their names, as LF does. The others are such as tags_accuracy."""
    return {key if layer == GRAPH else f"{layer}_{key}": value for key, value in figures.items()}


def summarise(by_task: Mapping[str, Evaluation]) -> Figures:
    """Each figure's mean over the tasks that have it; and if there are several, TASK/FIGURE."""
    each = {task: evaluation.figures for task, evaluation in by_task.items()}
    keys = dict.fromkeys(key for figures in each.values() for key in figures)
    mean = {key: fmean(own[key] for own in each.values() if key in own) for key in keys}
    apart = {f"{task}/{key}": own[key] for task, own in each.items() for key in own}
    return mean | apart if len(each) > 1 else mean


def with_scores(model: Model, by_task: Mapping[str, Evaluation]) -> Model:
    """The model as it is to be saved: with its fitted thresholds, and the scores for its card."""
    description = model.description
    heads = dict(description.heads)
    for evaluation in by_task.values():
        heads |= evaluation.heads
    dev = {task: evaluation.figures for task, evaluation in by_task.items()}
    origin = {**(description.origin or {}), "dev": dev}
    return Model(replace(description, heads=heads, origin=origin), model.runtime)


def _first(figures: Figures) -> float:
    return next(iter(figures.values()))
