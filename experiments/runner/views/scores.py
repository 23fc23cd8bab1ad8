"""LF over seeds, and whether a variant differs from the baseline by more than chance."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdp_gnn.data_utils.metrics.bootstrap import Comparison, bootstrap_groups
from sdp_gnn.data_utils.metrics.breakdowns import Group
from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.experiments.runner.corpora import SPLITS, Place
from sdp_gnn.experiments.runner.output.exhibits import (
    MISSING,
    Cell,
    Picture,
    Table,
    estimate,
    f1_over_seeds,
    named,
    percent,
)
from sdp_gnn.experiments.runner.results import StudyResults
from sdp_gnn.viz import charts

LEVEL = 0.05
Pair = tuple[str, str]  # a variant, and the one that it is tested against


class Part(NamedTuple):
    """The edges that lie in those groups of the breakdown `by` for which `has` is true."""

    title: str
    by: str = "all"
    has: Callable[[Group], bool] = lambda group: True

    def counts(self, results: StudyResults, variant: str, place: Place) -> NDArray:
        """Edge counts of shape [finished seeds, sentences, 3]: gold, system and correct."""
        tallies = results.tallies(variant, place, self.by)
        counts = np.zeros((len(tallies), len(place.split.sentences), 3), int)
        for seed, tally in enumerate(tallies):
            counts[seed] = sum(own for group, own in tally.items() if self.has(group))
        return counts

    def totals(self, results: StudyResults, variant: str, place: Place) -> list[Matches]:
        seeds = self.counts(results, variant, place).sum(axis=1)
        return [Matches(*counts) for counts in seeds.tolist()]

    def compare(self, results: StudyResults, pair: Pair, place: Place) -> Comparison | None:
        """Test the first variant's gain over the second.

        It returns None if either has no finished run, or if the part has no gold edge.
        """
        system, rival = (self.counts(results, variant, place) for variant in pair)
        if not len(rival) or not system[..., 0].any():
            return None
        return bootstrap_groups([rival], [system], n_samples=results.n_samples)[0]


WHOLE = Part("LF")


def labelled_f1(results: StudyResults, variant: str, *places: Place) -> Cell:
    """LF, averaged over the places. A seed counts if it has finished on all their corpora."""
    by_seed = defaultdict(list)
    for place in places:
        totals = WHOLE.totals(results, variant, place)
        for (run, _), counts in zip(results.finished(variant, place.corpus), totals, strict=True):
            by_seed[run.seed].append(counts)
    seeds = [counts for counts in by_seed.values() if len(counts) == len(places)]
    return f1_over_seeds(seeds, results.choices.n_seeds)


def scores(results: StudyResults) -> Iterator[Table]:
    corpora, places = results.corpora, list(results.splits())
    columns = {str(place): [place] for place in places}
    for name in SPLITS:
        alike = [place for place in places if place.split.name == name]
        if len(alike) == len(corpora) > 1:
            columns[f"average {name}"] = alike
    rows = [
        [named(results, v), *(labelled_f1(results, v, *column) for column in columns.values())]
        for v in results.variants
    ]
    note = (
        "Each cell has the mean and sample standard deviation over seeds, then the mean precision "
        "and recall. Each run is scored at its best epoch on dev."
    )
    note += " The average weights the corpora equally." * (len(corpora) > 1)
    header = ["variant", *columns]
    if spans := [corpus.name for corpus in corpora if corpus.representation == "propbank"]:
        note += f" In all tables, {' and '.join(spans)} counts whole arguments in place of edges."
    title = "Labelled F1" + ", with tops" * (not spans)
    yield Table("scores", title, header, rows, note, highest=columns)


def score_charts(results: StudyResults) -> Iterator[Picture]:
    for place in results.splits(final=True):
        points = {
            results.label(variant): cell.score()
            for variant in results.variants
            if (cell := labelled_f1(results, variant, place)).value
        }
        if points:
            baseline = results.label(results.baseline)
            figure = charts.variants(points, baseline=baseline if baseline in points else None)
            yield Picture(f"scores {place}", f"Labelled F1 on {place}", figure)


def significance(
    results: StudyResults,
    *,
    name: str = "significance",
    part: Part = WHOLE,
    rivals: Mapping[str, str] | None = None,
    against: str = "",
) -> Iterator[Table]:
    """Test each variant against the baseline, or against its own entry in `rivals`.

    `against` describes the rivals in the title.
    """
    wanted = rivals or dict.fromkeys(results.variants[1:], results.baseline)
    pairs = [pair for pair in wanted.items() if set(pair) <= set(results.variants)]
    rows: list[list[str | Cell]] = []
    for place in results.splits(final=True):
        for pair in pairs:
            system, rival = (part.totals(results, variant, place) for variant in pair)
            row: list[str | Cell] = [named(results, v) for v in (pair if rivals else pair[:1])]
            seeds = {"own": str(len(system)), "other": str(len(rival))}
            row += [str(place), Cell(", ".join(seeds.values()), [len(system), len(rival)], seeds)]
            if test := part.compare(results, pair, place):
                rows.append([*row, *_outcome(test, system, rival)])
            else:
                verdict = "no edges" if system and rival else MISSING
                rows.append([*row, *[Cell("", None)] * 5, verdict])
    if rows:
        header = ["variant", "against"] if rivals else ["variant"]
        header += ["data", "seeds", "in P", "in R", "difference", "95% interval", "p", "verdict"]
        note = (
            "The test is a two-sided paired bootstrap over sentences and seeds, with "
            f"{results.n_samples:,} samples. A verdict needs p < {LEVEL}, which is not corrected "
            "for the number of rows. The seeds are counted for each side, and the next two columns "
            "are the differences in precision (P) and recall (R). With few seeds the test "
            "understates the luck in training, and with one seed it ignores it."
        )
        yield Table(name, f"{part.title} against {against or results.baseline}", header, rows, note)


against_ensemble = partial(
    significance, name="ensemble", against="an ensemble of two biaffine parsers"
)


def each_layer(results: StudyResults) -> Iterator[Table]:
    """Test each depth against the one before it. The study must list its variants by depth."""
    depths = [variant for variant in results.study.variants if variant != "biaffine"]
    rivals = {deep: shallow for shallow, deep in pairwise(depths)}
    yield from significance(results, name="each-layer", rivals=rivals, against="one layer fewer")


def _outcome(test: Comparison, system: list[Matches], rival: list[Matches]) -> list[str | Cell]:
    precision = fmean(c.precision for c in system) - fmean(c.precision for c in rival)
    recall = fmean(c.recall for c in system) - fmean(c.recall for c in rival)
    direction = "better" if test.difference > 0 else "worse"
    return [
        *map(percent, (precision, recall)),
        *estimate(test.difference, test.interval),
        Cell(f"{test.p_value:.2g}", test.p_value),
        direction if test.p_value < LEVEL else "within noise",
    ]
