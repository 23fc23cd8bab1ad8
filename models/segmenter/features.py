"""What the network is told about an atom, and about the white space after it."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import add

import numpy as np

from sdp_gnn.data_utils.codecs.words import APOSTROPHES
from sdp_gnn.models.segmenter.atoms import atom_spans, outline

Gap = tuple[str, ...]  # its features

N_ATOM_FEATURES, N_FEATURES = 5, 9
TOUCHING, SPACED, LAST = ("gap none", ""), ("gap space", ""), ("gap last", "")

_STRAIGHT = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
_LOOK_ALIKES = {
    **dict.fromkeys(["“", "”", "„", "«", "»", "''"], '"'),
    **dict.fromkeys(["–", "—", "―", "---"], "--"),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("•◦▪‣●·", "*"),
    "…": "...",
}
_ADDRESS = re.compile(r"\w[.:@]/*[^\W\d]")
NEARBY_LINES = 4
_WIDTHS = (24, 34, 46, 58, 70, 84, 130)
_FULLNESS = (0.55, 0.8, 1.0001)
_CACHED_ATOMS, _LONGEST_CACHED = 1 << 15, 40


class Atoms:
    """A text's atoms, with the features of the gap after each. `breaks` has the features of the
    line ends, if they are not those of `line_ends`."""

    def __init__(self, text: str, breaks: dict[int, Gap] | None = None) -> None:
        self.text, self.outlined = text, (outlined := outline(text))
        self.spans = atom_spans(outlined)
        self.forms = [text[start:end] for start, end in self.spans]
        if breaks is None:
            breaks = dict(line_ends(outlined)) if "\n" in outlined.strip() else {}
        ends = [end for _, end in self.spans[:-1]]
        gaps = [breaks.get(end, SPACED) if outlined[end] in " \n" else TOUCHING for end in ends]
        self.gaps = [*gaps, LAST]

    def shapes(self, gap: int) -> tuple[str, str]:
        return shape(self.forms[gap]), shape(self.forms[gap + 1])


class FeatureIndex:
    """Numbers the features from 1. Row 0 of the table, all zeros, serves the unknown ones."""

    def __init__(self, features: Iterable[str]) -> None:
        self.rows = {feature: row for row, feature in enumerate(features, start=1)}
        self._atom = lru_cache(_CACHED_ATOMS)(lambda atom: self._number(atom_features(atom)))
        n_own = N_FEATURES - N_ATOM_FEATURES
        self._gap = lru_cache(None)(lambda gap: self._number(gap + ("",) * (n_own - len(gap))))

    def __call__(self, atoms: Atoms) -> np.ndarray:
        """[atoms, features]"""
        forms = [form[:_LONGEST_CACHED] for form in atoms.forms]
        rows = map(add, map(self._atom, forms), map(self._gap, atoms.gaps))
        return np.frombuffer(b"".join(rows), np.int32).reshape(-1, N_FEATURES)

    def _number(self, features: tuple[str, ...]) -> bytes:
        return np.array([self.rows.get(feature, 0) for feature in features], np.int32).tobytes()


def fold(text: str) -> str:
    """Lower case, with every look-alike of the apostrophe made straight."""
    return text.translate(_STRAIGHT).lower()


def shape(atom: str) -> str:
    """The atom's runs of Unicode categories: `LuLl` for a capitalised word."""
    categories = map(unicodedata.category, atom[:12].translate(_STRAIGHT))
    return "".join([name for name, _ in groupby(name for name in categories if name[0] != "M")][:3])


def atom_features(atom: str) -> tuple[str, ...]:
    if len(atom) > 4 and _ADDRESS.search(atom):
        return "form <address>", "", "", "", "shape <address>"
    form = re.sub(r"\d", "0", fold(atom))
    form = _LOOK_ALIKES.get(form, form)
    start = atom[:3] if atom[0] not in APOSTROPHES and not atom[0].isdecimal() else ""
    length = bisect((2, 3, 4, 5, 7), len(atom))
    ends = f"end {form[-2:]}", f"ending {form[-4:]}"
    return f"form {form[:20]}", f"start {start}", *ends, f"shape {shape(atom)} {length}"


def line_ends(outlined: str) -> Iterator[tuple[int, Gap]]:
    """For each line but the last, yield where it ends and two features that suggest whether it was
    only wrapped there.

    A wrapped line has no room for the next word, and the lines near it often start in lower case.
    """
    lines = list(re.finditer(r"(?m)^.*\S", outlined))
    words = [line[0].split(maxsplit=1) for line in lines]
    # One long word overflows any margin, so it says nothing about the width.
    widths = [len(line[0]) * (len(parts) > 1) for line, parts in zip(lines, words, strict=True)]
    runs_on = [parts[0][0].islower() and parts[0][0] != "é" for parts in words]
    for index, line in enumerate(lines[:-1]):
        first, last = max(index - NEARBY_LINES, 0), index + NEARBY_LINES + 1
        width = max(*widths[first:last], 1)
        fullness = bisect(_FULLNESS, (len(line[0]) + 1 + len(words[index + 1][0])) / width)
        others = runs_on[first + 1 : index + 1] + runs_on[index + 2 : last]
        company = "wrapped" if any(others) else "listed" if others else "alone"
        yield line.end(), (f"gap {fullness} {company}", f"line {fullness} {bisect(_WIDTHS, width)}")


def is_long_line(gap: Gap) -> bool:
    """Whether the gap ends a line that reaches about as far as its longest neighbour."""
    return gap[1].startswith((f"line {len(_FULLNESS) - 1}", f"line {len(_FULLNESS)}"))


def is_full_line(gap: Gap) -> bool:
    """Whether the gap ends a line that had no room for the next word."""
    return gap[1].startswith(f"line {len(_FULLNESS)}")


def line_kind(gap: Gap, following: str) -> str:
    """`listed` among short lines in upper case, and `wide` if small print runs on in lower case."""
    if following.isupper() and gap[0].endswith("listed") and gap[1].endswith(" 0"):
        return "listed"
    is_wide = is_long_line(gap) and gap[1].endswith(f" {len(_WIDTHS)}")
    return "wide" if is_wide and following.islower() else "line"
