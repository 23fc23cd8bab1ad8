"""LF by the length of sentences and of edges."""

from collections.abc import Iterator, Mapping

from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.experiments.runner.output.exhibits import Picture, Table, count, f1_over_seeds, named
from sdp_gnn.experiments.runner.plan import by_priority
from sdp_gnn.experiments.runner.record import SHORT, VERY_LONG
from sdp_gnn.experiments.runner.results import StudyResults
from sdp_gnn.experiments.runner.views.scores import Part, significance
from sdp_gnn.viz import charts

Rivals = Mapping[str, str] | None

LONG_SENTENCE = 30  # words: beyond this, HOSDP's paper sees its largest gains

LONG_SENTENCES = Part(
    f"LF in sentences of over {LONG_SENTENCE} words",
    *("sentence-length", lambda group: group[0] > LONG_SENTENCE),
)
SHORT_SENTENCES = Part(
    f"LF in sentences of up to {LONG_SENTENCE} words",
    *("sentence-length", lambda group: group[0] <= LONG_SENTENCE),
)
SHORT_EDGES = Part("LF on edges of up to 5", "edge-range", lambda group: group == SHORT)
LONG_EDGES = Part("LF on edges longer than 5", "edge-range", lambda group: group != SHORT)
VERY_LONG_EDGES = Part("LF on edges longer than 10", "edge-range", lambda group: group == VERY_LONG)


def sentence_lengths(
    results: StudyResults, rivals: Rivals = None, against: str = ""
) -> Iterator[Table | Picture]:
    """`rivals` and `against` are as in `significance`."""
    yield from by_length(results, "sentence-length", "Words in the sentence", rivals, against)
    for name, part in (("long-sentences", LONG_SENTENCES), ("short-sentences", SHORT_SENTENCES)):
        yield from significance(results, name=name, part=part, rivals=rivals, against=against)


def by_length(
    results: StudyResults, by: str, axis: str, rivals: Rivals = None, against: str = ""
) -> Iterator[Table | Picture]:
    """With `rivals`, all variants are drawn, and each gain is over the variant's own rival."""
    ranked = (run.variant for run in by_priority(results.study, results.runs))
    order, n_seeds = dict.fromkeys([results.baseline, *ranked]), results.choices.n_seeds
    for place in results.splits(final=True):
        # For each variant and finished seed, each bucket's gold, system and correct counts.
        seeds = {variant: results.figures(variant, place, by) for variant in order}
        shown = [variant for variant in order if seeds[variant]]
        first = seeds[shown[0]][0] if shown else {}
        if not (n_gold := {bucket: gold for bucket, (gold, _, _) in first.items() if gold}):
            continue
        cells = {}
        for variant in results.variants:
            counts = {bucket: [[Matches(*x[bucket])] for x in seeds[variant]] for bucket in n_gold}
            cells[variant] = {bucket: f1_over_seeds(own, n_seeds) for bucket, own in counts.items()}
        rows = [[named(results, variant), *own.values()] for variant, own in cells.items()]
        name, buckets = f"{by} {place}", list(n_gold)
        title = f"by {by.replace('-', ' ')} on {place}"
        header, sizes = ["variant", *buckets], map(count, n_gold.values())
        yield Table(name, f"LF {title}", header, [["gold edges", *sizes], *rows], highest=buckets)

        lines = {
            variant: {bucket: cell.score() for bucket, cell in cells[variant].items()}
            for variant in shown[: None if rivals else charts.MAX_SERIES]
        }
        labelled = {results.label(variant): line for variant, line in lines.items()}
        yield Picture(name, f"LF {title}", charts.by_bucket(buckets, labelled, x_label=axis))
        gains = {
            results.label(v): {
                b: x._replace(mean=x.mean - lines[rival][b].mean) for b, x in lines[v].items()
            }
            for v, rival in (rivals or dict.fromkeys(lines, results.baseline)).items()
            if v != rival and {v, rival} <= lines.keys()
        }
        if gains:
            mean = f"the mean of {against}" if against else f"{results.baseline}'s mean"
            gain = f"LF less {mean}"
            figure = charts.by_bucket(buckets, gains, x_label=axis, y_label=gain, reference=0.0)
            yield Picture(f"{name} gain", f"{gain}, {title}", figure)
