"""Figures as dicts that show as tables, in percent, on a terminal or in a notebook."""

import json
from collections.abc import Callable, Container, Iterator, Sequence
from html import escape
from itertools import groupby, starmap
from operator import itemgetter
from typing import Any

from rich.cells import cell_len

_Grid = list[list[str]]

# Each row's title, the section of the scores that holds its figures, and the prefix of their keys.
_ROWS_2015 = (
    ("labelled, with tops (LF)", "with_tops", "L"),
    ("labelled, without tops", "without_tops", "L"),
    ("unlabelled, with tops (UF)", "with_tops", "U"),
    ("unlabelled, without tops", "without_tops", "U"),
    ("complete predications (PF)", "with_tops", "P"),
    ("semantic frames (FF)", "with_tops", "F"),
)
_ROWS_2016 = (
    ("labelled (LF)", "with_tops", "L"),
    ("labelled, non-local (NLF)", "with_tops", "NL"),
    ("unlabelled (UF)", "with_tops", "U"),
    ("unlabelled, non-local (NUF)", "with_tops", "NU"),
)
_ROWS_2005 = (
    ("labelled spans (LF)", "spans", "L"),
    ("unlabelled spans (UF)", "spans", "U"),
    ("predicates", "predicates", ""),
)
_SHARES_2005 = (
    ("predicates with every argument right", "spans", "perfect"),
    ("found predicates with the right sense", "predicates", "sense_accuracy"),
)
_ENDS = {"P": "precision", "R": "recall", "F": "F1", "M": "exact match", "": "percent"}
_NAMES = {"ud": "enhanced UD", "propbank": "PropBank"}
_COUNTS = ("gold", "system", "correct")
_HEADINGS = {
    "baseline_LP": "baseline P",
    "baseline_LR": "R",
    "baseline": "F1",
    "system_LP": "system P",
    "system_LR": "R",
    "system": "F1",
    "interval": "95% interval",
}
_MISTAKE = "  {source} -{label}-> {target} {mistake}: {baseline} baseline, {system} system"


class Scores(dict[str, Any]):
    """The figures of one system, or of two that are compared. Each section shows as a table."""

    notes: Sequence[str] = ()
    rules = "dm"  # the representation whose scoring rules were used
    labels: str | None = None  # the representation that the gold really has, if a known one
    has_frames = False  # whether the gold has frames

    def report(self, *, as_json: bool = False) -> str:
        """What the command prints."""
        if as_json:
            return json.dumps(self, indent=1)
        parts = [*map(aligned, self._tables()), "\n".join(self.notes)]
        if (rows := self.get("mistakes")) is not None:
            parts.append("\n".join(_mistakes(rows)) or "Neither side makes that mistake.")
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        notes = (f"<p>{escape(note)}</p>" for note in self.notes)
        return "".join([*map(_html, self._tables()), *notes])

    def _tables(self) -> Iterator[_Grid]:
        if "p_value" in self:
            yield self._test_table()
        if "Words" in self:
            yield self._count_table("segmentation", ("Tokens", "Sentences", "Words"))
        if "NLF" in self.get("with_tops", ()):
            yield self._figure_table("scored as SemEval 2016", _ROWS_2016, "PRFM")
        elif "with_tops" in self:
            shown = _ROWS_2015 if self.has_frames else _ROWS_2015[:-1]
            yield self._figure_table(self._heading(self.rules), shown, "PRFM")
        if "spans" in self:
            yield self._figure_table(self._heading("propbank"), _ROWS_2005, "PRF")
            yield self._figure_table("share of", _SHARES_2005, [""])
        if "ELAS" in self:
            yield self._count_table(self._heading("ud"), ("ELAS", "EULAS"))
        for by, rows in self.get("breakdowns", {}).items():
            if rows:
                names = _HEADINGS if "interval" in rows[0] else {}
                yield _listing(rows, {"group": by.replace("-", " ")} | names)
        if rows := self.get("confusions"):
            yield _listing(rows, {"gold": "gold label", "predicted": "taken for"})

    def _heading(self, rules: str) -> str:
        name = _NAMES.get(rules, rules.upper())
        if rules == self.labels:
            return f"scored as {name}"
        return "all labels scored alike" if rules == "dm" else f"by the rules of {name}"

    def _figure_table(
        self, heading: str, rows: Sequence[tuple[str, str, str]], ends: Sequence[str]
    ) -> _Grid:
        """A column for each ending of the keys. A row that has no figures is left out."""
        return [[heading, *(_ENDS[end] for end in ends)]] + [
            [title, *(_cell(self[section].get(start + end, "")) for end in ends)]
            for title, section, start in rows
            if start + ends[0] in self[section]
        ]

    def _count_table(self, heading: str, names: Sequence[str]) -> _Grid:
        return [[heading, *_COUNTS, "F1"]] + [
            [name, *(str(self[f"{name}_counts"][key]) for key in _COUNTS), _cell(self[name])]
            for name in names
        ]

    def _test_table(self) -> _Grid:
        return [
            ["LF of the baseline", _cell(self["baseline"])],
            ["LF of the system", _cell(self["system"])],
            ["difference", _signed(self["difference"])],
            ["95% interval", _interval(self["interval"])],
            ["p, two-sided", f"{self['p_value']:.2g}"],
            *[["runs", "{} and {}".format(*self["n_runs"])]] * (self["n_runs"] != [1, 1]),
            ["sentences", str(self["n_sentences"])],
            ["bootstrap samples", str(self["n_samples"])],
        ]


def _mistakes(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    for (name, text), own in groupby(rows, itemgetter("sentence", "text")):
        yield _cell(f"{name}: {text}")
        yield from (_cell(_MISTAKE.format(**row)) for row in own)


def _listing(rows: Sequence[dict[str, Any]], headings: dict[str, str]) -> _Grid:
    return [[headings.get(key, key) for key in rows[0]]] + [
        [_SIGNED.get(key, _cell)(value) for key, value in row.items()] for row in rows
    ]


def _cell(value: float | int | str) -> str:
    """A fraction in percent, or text with its control characters escaped for a terminal."""
    if isinstance(value, float):
        return f"{100 * value:.2f}"
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def _signed(fraction: float) -> str:
    return f"{100 * fraction:+.2f}"


def _interval(ends: Sequence[float]) -> str:
    return " to ".join(map(_signed, ends))


_SIGNED: dict[str, Callable[[Any], str]] = {"difference": _signed, "interval": _interval}


def aligned(table: _Grid, *, left: Container[int] = (0,)) -> str:
    """Columns are right-aligned, except those in `left`. No cell is wrapped or interpreted."""
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column in left else gap + cell

    return "\n".join("  ".join(starmap(padded, enumerate(row))).rstrip() for row in table)


def _html(table: _Grid) -> str:
    """The table as HTML. Its classes keep MathJax from reading a label's $ as mathematics."""
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * (len(table) - 1), table, strict=True)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'
