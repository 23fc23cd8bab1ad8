"""LF by the length of sentences and of edges."""

import re
from collections.abc import Iterator

from data_utils.metrics.counts import Counts
from data_utils.sentence import ROOT, Sentence
from experiments.runner.output.exhibits import Cell, Picture, Table, count, over_seeds, summarise
from experiments.runner.results import Results
from experiments.runner.views.scores import significance
from viz import charts

LONG_SENTENCE = 30  # words: beyond this, HOSDP's paper sees its largest gains
LONG_EDGE = 5


def sentence_lengths(results: Results) -> Iterator[Table | Picture]:
    def if_long(sentence: Sentence) -> Sentence:
        return sentence if len(sentence) > LONG_SENTENCE else sentence.with_graph(())

    yield from _by_length(results, "sentence-length", "Words in the sentence")
    of = f"LF in sentences of over {LONG_SENTENCE} words"
    yield from significance(results, name="long-sentences", of=of, seen_as=if_long)


def edge_lengths(results: Results) -> Iterator[Table | Picture]:
    def long_edges(sentence: Sentence) -> Sentence:
        edges = (edge for edge in sentence.edges if edge.head != ROOT)
        return sentence.with_graph(e for e in edges if abs(e.head - e.dependent) > LONG_EDGE)

    yield from _by_length(results, "edge-length", "Distance from head to dependent")
    of = f"LF on edges longer than {LONG_EDGE}"
    yield from significance(results, name="long-edges", of=of, seen_as=long_edges)


def _by_length(results: Results, by: str, axis: str) -> Iterator[Table | Picture]:
    for corpus, split in results.splits(final=True):
        n_gold: dict[str, int] = {}
        scores: dict[str, dict[str, list[float]]] = {}  # by variant and bucket, for each seed
        for variant in results.variants:
            own = scores.setdefault(results.label(variant), {})
            for record in results.records(variant, corpus):
                for bucket, numbers in record["splits"][split.name][by].items():
                    if (counts := Counts(*numbers)).gold:
                        n_gold[bucket] = counts.gold
                        own.setdefault(bucket, []).append(100 * counts.f1)
        if not n_gold:
            continue
        buckets = sorted(n_gold, key=lambda bucket: int(re.split(r"\D", bucket)[0]))
        rows: list[list[str | Cell]] = [["gold edges", *(count(n_gold[b]) for b in buckets)]]
        for label, own in scores.items():
            cells = (over_seeds(own.get(b, ()), results.choices.n_seeds) for b in buckets)
            rows.append([label, *cells])
        name = f"{by} {corpus.name} {split.name}"
        title = f"by {by.replace('-', ' ')} on {corpus.name} {split.name}"
        yield Table(name, f"LF {title}", ["variant", *buckets], rows)

        lines = {k: {b: summarise(own[b]) for b in own} for k, own in scores.items() if own}
        yield Picture(name, f"LF {title}", charts.by_bucket(buckets, lines, x_label=axis))
        if baseline := lines.get(results.label(results.baseline)):
            gains = {
                label: {b: line[b]._replace(mean=line[b].mean - baseline[b].mean) for b in line}
                for label, line in lines.items()
            }
            gain = f"LF less {results.baseline}'s mean"
            figure = charts.by_bucket(buckets, gains, x_label=axis, y_label=gain)
            yield Picture(f"{name} gain", f"{gain}, {title}", figure)
