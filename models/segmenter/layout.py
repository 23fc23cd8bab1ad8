"""A text's layout, for a segmenter that has learned where sentences go on across it.

*Furniture* is a line that may stand inside a sentence without being part of it: a page number, a
running head or a rule. It is *cleared* by spaces, so that no character moves. A form feed is left
where a page turns, and a vertical tab at a rule or where the depth of quoting changes.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from sdp_gnn.data_utils.codecs.words import CharSpan
from sdp_gnn.models.segmenter.atoms import outline
from sdp_gnn.models.segmenter.features import NEARBY_LINES, Gap, is_long_line, line_ends, line_kind

_LINE = re.compile(r"\S(?:[^\n\f\v]*\S)?")
_QUOTE_MARKS = re.compile(r"(?:[ \t]*+>)*+")
_COMPARES = re.compile(r" ?[=\d.]")  # as in "> 0.05"
_RULE = re.compile(r"([-_*=~–—])(?: ?\1){2,}+")
_NUMBER = re.compile(r"[-–—\[]? ?(?i:page |p\. ?)?(\d{1,4})(?: ?(?:of|/) ?\d{1,4})? ?[-–—\]]?")
_PAGE_NUMBER = re.compile(r"P(?:age|AGE) .*|([-–—]) ?\d+ ?\1")
_INNER_STOP, _STOP = re.compile(r"[.?!]\S? +\S?[A-Z]"), re.compile(r"[.?!]\S?(?!\S)")
_SHORTEST_PAGE, _LONGEST_HEAD = 200, 150  # in characters
# By the kind of gap. No line as long as a `wide` one is wrapped in training.
_ODDS = {"line": 0, "page": 0, "wide": -2, "listed": 4, "rule": 1, "usual": 0.5, "blank": 2.5}
_ONCE_ODDS, _REPEATED_ODDS = 2.0, -2.0  # for furniture, by whether another has the same letters


def without_furniture(text: str) -> tuple[str, list[CharSpan]]:
    """Clear the marks of quoting, and the furniture that is certain. Returns the latter's spans."""
    text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\v", "\n")
    text = _unquoted(text) if ">" in text else text
    lines = list(_LINE.finditer(text))
    rules = [line.span() for line in lines if _RULE.fullmatch(line[0])]
    pages = _page_numbers(text, lines)
    return cleared(cleared(text, rules, "\v"), pages), rules + pages


def cleared(text: str, spans: Iterable[CharSpan], mark: str = "\f") -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], mark.ljust(end - start)]
        done = end
    return "".join([*parts, text[done:]])


def _unquoted(text: str) -> str:
    lines = [line for line in re.split(r"(?<=[\n\f])", text) if line]
    marks = [_QUOTE_MARKS.match(line)[0] for line in lines]  # type: ignore[index]
    written = [n for n, line in enumerate(lines) if not line.isspace()]
    for before, n, after in zip([-1, *written], written, [*written[1:], -1], strict=False):
        has_company = any(other >= 0 and marks[other] for other in (before, after))
        if not has_company and _COMPARES.match(lines[n], len(marks[n])):
            marks[n] = ""
    # A text that starts with spaces may be the rest of a quoted line.
    for n, following in pairwise(written[text.startswith(" ") :]):
        if marks[n].count(">") != marks[following].count(">"):
            lines[n] = lines[n].replace("\n", "\v")
    return "".join(x[len(mark) :].rjust(len(x)) for mark, x in zip(marks, lines, strict=True))


def _page_numbers(text: str, lines: list[re.Match[str]]) -> list[CharSpan]:
    """A number on its own line is a page's if it says so, if it stands next to a form feed, or if
    the number before or after it stands alone a page away."""
    numbers = [(n, int(x[1])) for n, line in enumerate(lines) if (x := _NUMBER.fullmatch(line[0]))]
    sure = set()
    for (n, number), (m, following) in pairwise(numbers):
        if number + 1 == following < 1000 and lines[m].start() - lines[n].end() > _SHORTEST_PAGE:
            sure |= {n, m}
    for n, _ in numbers:
        start = lines[n - 1].end() if n else 0
        end = lines[n + 1].start() if n + 1 < len(lines) else len(text)
        if _PAGE_NUMBER.fullmatch(lines[n][0]) or "\f" in text[start:end]:
            sure.add(n)
    return [lines[n].span() for n in sorted(sure)]


def layout_features(text: str) -> tuple[dict[int, Gap], list[CharSpan]]:
    """The features of each line's end by its offset, and the lines that may be furniture."""
    outlined = outline(text)
    lines = list(_LINE.finditer(outlined))
    if len(lines) < 2:
        return {}, []
    gaps = [text[line.end() : following.start()] for line, following in pairwise(lines)]
    kinds = _kinds(gaps, [line[0][0].islower() for line in lines[1:]])
    # The margin may change at a blank line, so a line is measured within its block too.
    within: dict[int, Gap] = {}
    edges = [0, *(n for n, kind in enumerate(kinds, start=1) if kind != "line"), len(lines)]
    for first, last in pairwise(edges):
        if last - first > 1:
            start = outlined.rfind("\n", 0, lines[first].start()) + 1
            block = outlined[start : lines[last - 1].end()]
            within.update((start + end, gap) for end, gap in line_ends(block))
    has_stop = [bool(_STOP.search(line[0])) for line in lines]
    ends = dict(line_ends(outlined))
    is_long = list(map(is_long_line, ends.values()))
    features, doubtful = {}, []
    for n, (end, (fit, width)) in enumerate(ends.items()):
        line, coming = lines[n][0], [*has_stop[n + 1 : n + 1 + NEARBY_LINES], True]
        if own := n and _as_furniture(lines[n - 1 : n + 2], kinds[n - 1], kinds[n]):
            doubtful.append(lines[n].span())
        else:
            own = f"stops {line[0].islower()} {bool(_INNER_STOP.search(line))} {coming.index(True)}"
        near = within.get(end) or (f"apart {fit}", f"apart {width}")
        nearby = is_long[max(n - NEARBY_LINES, 0) : n + NEARBY_LINES + 1]
        evenness = bisect((0.45, 0.7), sum(nearby) / len(nearby)) if nearby[2:] else None
        features[end] = (*near, f"{kinds[n]} {is_long[n]} {evenness}", own)
    return features, doubtful


def odds_to_go_on(gap: Gap, following: str) -> float:
    """The log-odds that a sentence needs to go on after a line's end, given the next character."""
    kind = gap[2].split()[0]
    return _ODDS[line_kind(gap, following) if kind == "line" else kind]


def odds_to_clear(text: str, lines: list[CharSpan]) -> dict[CharSpan, float]:
    """The log-odds that each line needs to count as furniture."""
    letters = {line: "".join(filter(str.isalpha, text[slice(*line)])) for line in lines}
    counts = Counter(filter(None, letters.values()))
    return {x: _REPEATED_ODDS if counts[own] > 1 else _ONCE_ODDS for x, own in letters.items()}


def _kinds(gaps: list[str], runs_on: list[bool]) -> list[str]:
    """What parts each line from the next. Blank lines are `usual` if as many stand before the
    nearby lines that start in lower case, as they do in double spacing."""
    sizes = [gap.count("\n") for gap in gaps]
    kinds = []
    for n, (gap, size) in enumerate(zip(gaps, sizes, strict=True)):
        if "\f" in gap or "\v" in gap or size < 2:
            kinds.append("page" if "\f" in gap else "rule" if "\v" in gap else "line")
            continue
        nearby = range(max(n - NEARBY_LINES, 0), min(n + NEARBY_LINES + 1, len(gaps)))
        others = [sizes[m] for m in nearby if runs_on[m] and m != n]
        is_usual = others and size <= min(others)
        kinds.append(f"usual {min(len(others), 3)}" if is_usual else f"blank {bool(others)}")
    return kinds


def _as_furniture(lines: list[re.Match[str]], above: str, below: str) -> str:
    """The feature of the middle line if it may be furniture: a lone number, or a page's first or
    last line."""
    before, line, after = (each[0] for each in lines)
    if _NUMBER.fullmatch(line):
        is_alone = not (_NUMBER.fullmatch(before) or _NUMBER.fullmatch(after))
        return f"number {above == 'line'} {below == 'line'}" * is_alone
    if "page" not in (above, below) or len(line) > _LONGEST_HEAD:
        return ""
    words = line.split()
    share = bisect((0.01, 0.4, 0.7), sum(word[0].islower() for word in words) / len(words))
    return f"edge {above == 'page'} {line[0].islower()} {share} {len(words) > 2}"
