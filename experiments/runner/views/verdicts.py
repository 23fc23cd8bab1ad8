"""A table with a row for each claim that one variant beats another, or is level with it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sdp_gnn.data_utils.metrics.bootstrap import Comparison
from sdp_gnn.experiments.runner.corpora import Place
from sdp_gnn.experiments.runner.output.exhibits import Cell, Table, estimate, named
from sdp_gnn.experiments.runner.results import StudyResults
from sdp_gnn.experiments.runner.views.scores import WHOLE, Part

MARGIN = 0.3  # points of LF within which two parsers are level
MIN_SEEDS = 3
RULE = (
    "Ours is the gain in LF that we measured. Its 95% interval comes from a paired bootstrap "
    "over sentences and seeds, and is not corrected for the number of rows. A claim of a gain "
    "holds if the whole interval is above 0. Failing that, it does not hold if the whole interval "
    "is below the claimed gain, or below 0 where no figure is claimed. A claim that two parsers "
    f"are level holds if the whole interval is within ±{MARGIN}, and does not hold if all of it is "
    "outside that range. In all other cases we cannot tell. Nor can we with fewer than "
    f"{MIN_SEEDS} seeds, or if dev LF was still rising when training ended."
)


@dataclass(frozen=True)
class Claim:
    """A paper's claim that `variant` beats `control` on `part`, or is `level` with it.

    `gain` is the claimed gain in points of LF, or a function that gives it for a representation and
    a split. With `less`, the claim is that the gain on `part` exceeds the gain on `less`. Those two
    parts must share no sentence.
    """

    text: str
    variant: str
    control: str
    gain: float | Callable[[str, str], float | None] | None = None
    level: bool = False
    part: Part = WHOLE
    less: Part | None = None


def verdict(low: float, high: float, *, gain: float | None, level: bool) -> str:
    if level:
        holds, fails = low > -MARGIN and high < MARGIN, low > MARGIN or high < -MARGIN
    else:
        holds, fails = low > 0, high < max(gain or 0, 0)
    return "holds" if holds else "does not hold" if fails else "cannot tell"


def judge(results: StudyResults, *, claims: Sequence[Claim], note: str = "") -> Iterator[Table]:
    for corpus in results.corpora:
        places = [place for place in results.splits(final=True) if place.corpus is corpus]
        header = ["claim", "variant", "against"]
        header += [f"{s.name} {part}" for _, s in places for part in ("claimed", "ours", "verdict")]
        rows: list[list[str | Cell]] = []
        for claim in claims:
            cells = (cell for place in places for cell in _cells(results, claim, place))
            name = named(results, x) if (x := claim.variant) in results.variants else x
            rows.append([claim.text, name, claim.control, *cells])
        title = f"The papers' claims on {corpus.name}"
        yield Table(f"claims {corpus.name}", title, header, rows, f"{RULE} {note}")


def _cells(results: StudyResults, claim: Claim, place: Place) -> list[str | Cell]:
    corpus, split = place
    gain = claim.gain(corpus.representation, split.name) if callable(claim.gain) else claim.gain
    stated = "level" if claim.level else "a gain" if gain is None else f"{gain:+.2f}"
    claimed, pair = Cell(stated, gain), (claim.variant, claim.control)
    n_seeds = min(len(results.finished(variant, corpus)) for variant in pair)
    if not n_seeds:
        return [claimed, Cell("", None), "not run"]
    compared = filter(None, (claim.part, claim.less))
    tests = [part.compare(results, pair, place) for part in compared]
    if not all(tests):
        return [claimed, Cell("no edges", None), "cannot tell"]
    ours, interval = _estimate(*filter(None, tests))
    outcome = verdict(*interval.value, gain=gain, level=claim.level)
    if n_seeds < MIN_SEEDS:
        outcome = "cannot tell (few seeds)"
    elif doubt := max(results.doubt(variant, corpus) for variant in pair):
        outcome = f"cannot tell ({doubt})"
    parts = {"gain": ours.text, "95% interval": interval.text}
    value = {"difference": ours.value, "interval": interval.value}
    return [claimed, Cell("{} ({})".format(*parts.values()), value, parts), outcome]


def _estimate(test: Comparison, less: Comparison | None = None) -> tuple[Cell, Cell]:
    if not less:
        return estimate(test.difference, test.interval)
    # The two parts share no sentence, so their errors add in quadrature.
    below = math.hypot(test.difference - test.interval[0], less.interval[1] - less.difference)
    above = math.hypot(test.interval[1] - test.difference, less.difference - less.interval[0])
    gain = test.difference - less.difference
    return estimate(gain, (gain - below, gain + above))
