"""What a view makes: tables whose cells keep their numbers, and pictures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.experiments.runner.results import UPPER_BOUND, StudyResults
from sdp_gnn.viz.charts import Score

MISSING = "missing"


class Cell(NamedTuple):
    """A table's cell: `text` is shown to people, and `value` goes into tables.json.

    If the text holds several figures, `parts` has each under its heading, and the LaTeX table gives
    each a column of its own.
    """

    text: str
    value: Any
    parts: Mapping[str, str] = {}

    def score(self) -> Score:
        """The point that a chart draws for a cell over seeds."""
        return Score(self.value["mean"], self.value["deviation"])

    def with_precision(self, precision: float, recall: float) -> "Cell":
        parts = {"F1": self.text, "P": f"{precision:.1f}", "R": f"{recall:.1f}"}
        value = self.value | {"precision": precision, "recall": recall}
        return Cell("{F1} (P {P}, R {R})".format(**parts), value, parts)


@dataclass(frozen=True)
class Table:
    """One table of a study's write-up.

    In the columns named in `highest` or `lowest`, LaTeX sets the best mean in bold. If `within`
    names a column, only rows with the same text in that column compete. A `detail` table comes last
    in the files, and is not printed. `has_text` says that the table shows text of the corpus, which
    keeps it off W&B unless `wandb.log_text` is set.
    """

    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    note: str = ""
    highest: Collection[str] = ()
    lowest: Collection[str] = ()
    within: str | None = None
    detail: bool = False
    has_text: bool = False

    def texts(self) -> list[list[str]]:
        return [[c if isinstance(c, str) else c.text for c in row] for row in self.rows]

    def values(self) -> list[list[Any]]:
        return [[c if isinstance(c, str) else c.value for c in row] for row in self.rows]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures."""
        columns = zip(self.header, *self.values(), strict=True)
        return [any(not isinstance(value, str) for value in column) for column in columns]

    def best(self) -> set[tuple[int, int]]:
        """The (row, column) of each best mean that beats another. Upper bounds do not compete."""
        contests: dict[tuple[int, str], dict[int, float]] = {}
        for row, (texts, values) in enumerate(zip(self.texts(), self.values(), strict=True)):
            group = texts[self.header.index(self.within)] if self.within else ""
            for column, (title, value) in enumerate(zip(self.header, values, strict=True)):
                sign = (title in self.highest) - (title in self.lowest)
                if sign and isinstance(value, dict) and not texts[0].endswith(UPPER_BOUND):
                    contests.setdefault((column, group), {})[row] = sign * value["mean"]
        return {
            (row, column)
            for (column, _), means in contests.items()
            for row, mean in means.items()
            if mean == max(means.values()) > min(means.values())
        }


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    figure: Figure
    has_text: bool = False


def over_seeds(values: Sequence[float], n_seeds: int, *, digits: int = 2) -> Cell:
    if not values:
        return Cell(MISSING, None)
    mean, deviation = fmean(values), stdev(values) if len(values) > 1 else None
    text = f"{mean:,.{digits}f}"
    text += "" if deviation is None else f" ± {deviation:,.{digits}f}"
    text += _fewer(len(values), n_seeds)
    return Cell(text, {"mean": mean, "deviation": deviation, "values": list(values)})


def f1_over_seeds(seeds: Sequence[Sequence[Matches]], n_seeds: int) -> Cell:
    """F1 in percent over the seeds, with the mean precision and recall.

    A seed may have several counts, such as one for each corpus. Their scores are averaged first.
    """
    if not seeds:
        return Cell(MISSING, None)
    precision, recall, f1 = (
        [100 * fmean(getattr(counts, name) for counts in seed) for seed in seeds]
        for name in ("precision", "recall", "f1")
    )
    cell = over_seeds(f1, len(seeds)).with_precision(fmean(precision), fmean(recall))
    fewer = _fewer(len(seeds), n_seeds)
    return Cell(cell.text + fewer, cell.value, {**cell.parts, "F1": cell.parts["F1"] + fewer})


def percent(difference: float) -> Cell:
    """A difference between two scores, which is given as a fraction and shown in points."""
    return Cell(f"{100 * difference:+.2f}", 100 * difference)


def estimate(difference: float, interval: Sequence[float]) -> tuple[Cell, Cell]:
    low, high = map(percent, interval)
    return percent(difference), Cell(f"{low.text} to {high.text}", [low.value, high.value])


def _fewer(n_values: int, n_seeds: int) -> str:
    return "" if n_values == n_seeds else f" ({n_values}/{n_seeds})"


def named(results: StudyResults, variant: str) -> Cell:
    """A variant's label. In the JSON it lacks "(joint)", and so is the name that `--only` takes."""
    label = results.label(variant)
    return Cell(label, variant if results.is_joint(variant) else label)


def count(number: int) -> Cell:
    return Cell(f"{number:,}", number)
