"""Rules of layout for segmenters that have not learned it: a treebank's, and the English one of
formats 1 and 2. A blank line ends their sentences, unless it is plainly a page break."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sdp_gnn.data_utils.codecs.words import CharSpan
from sdp_gnn.data_utils.documents.paragraphs import BLANK_LINE
from sdp_gnn.data_utils.documents.text import rewritten
from sdp_gnn.models.segmenter.features import Gap, is_full_line
from sdp_gnn.models.segmenter.mending import mended

_NEWLINE = r"[^\S\r\n]*+(?>\r\n|\r|\n)"
_PAGE_NUMBER = r"[-–—\[]? ?(?i:page |p\. ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})? ?[-–—\]]?"
_GAP = r"[ \t]{0,150}+[\r\n\f]\s{0,150}+"
_TURN = rf"(?:{_GAP}{_PAGE_NUMBER}{_GAP}|[ \t\r\n]{{0,9}}\f\s{{0,150}}+)"
# A running head: a page's first line after pdftotext's form feed, which ends as a title does and
# has a blank line after it.
_RUNNING_HEAD = rf"(?:(?<=\f) *+[^\r\n]{{0,100}}\b[A-Z\d]\w*+{_NEWLINE}{_NEWLINE}\s{{0,150}}+)?"
_NUMBERED_FEED = rf"{_GAP}{_PAGE_NUMBER}[ \t\r\n]{{1,150}}+\f"
_NEVER_LAST = "|".join(rf"(?<=\b{x})" for x in ("the", "a", "of", "to", "by", "and", "with"))
# A page break inside a sentence: a page number or a form feed between its two halves. The sentence
# is taken to continue if the second half starts in lower case, if the first ends in a word such as
# "the", or if a lower-case letter or comma is followed by both a page number and a form feed.
_PAGE_BREAK = (
    rf"(?=[ \t]{{0,150}}+[\r\n\f])"
    rf"(?:(?<=[\w,;\xad‐-]){_TURN}{_RUNNING_HEAD}(?=[a-z])|(?:{_NEVER_LAST}){_TURN}(?=\w)"
    rf"|(?<=[a-z,]){_NUMBERED_FEED}(?=[A-Z][^\r\n]{{0,200}}+{_NEWLINE}\w|[A-Z][^\r\n]{{0,200}}\.))"
)
_PARAGRAPH_END = re.compile(rf"(?P<page>{_PAGE_BREAK})|{BLANK_LINE.pattern}")
_BREAK = rf"[-‐\xad](?<=[^\W_].)(?:{_PAGE_BREAK}|{_NEWLINE}[^\S\r\n]*+)(?=\w)"
_DAMAGE = re.compile(rf"(?P<broken>{_BREAK})|(?P<page>{_PAGE_BREAK})|[ﬀ-ﬆ\xad]")
_ITEM = re.compile(r"\s*(?:\w{1,3}[.)]|\d+\.[\d.]+)\s")
_FULL_LINE = 0.75  # a line is full if it has this share of the longest line's length


def paragraphs(text: str) -> Iterator[CharSpan]:
    ends = [found.end() for found in _PARAGRAPH_END.finditer(text) if not found.lastgroup]
    return pairwise([0, *ends, len(text)])


def mend_paragraph(text: str) -> tuple[str, Sequence[int]]:
    damage = list(_DAMAGE.finditer(text))
    edits = {found.span(): " " if found["page"] else mended(found) for found in damage}
    return rewritten(_unwrapped(text) if any(found.lastgroup for found in damage) else text, edits)


def is_wrapped(outlined: str, tokens: list[CharSpan], gap: Gap) -> bool:
    """Whether a predicted sentence end is only a full line that was wrapped after a lower-case
    word. That is assumed if the sentence began inside a line, since it then cannot be a heading."""
    if not is_full_line(gap) or not outlined[slice(*tokens[-1])].islower():
        return False
    start = tokens[0][0]
    return bool(outlined[outlined.rfind("\n", 0, start) + 1 : start].strip())


def _unwrapped(text: str) -> str:
    """Replace the ends of wrapped lines by spaces. Mending joins some lines, after which line
    widths would mislead the segmenter."""
    lines = text.splitlines(keepends=True)
    width = max(len(line.rstrip()) for line in lines)
    for n, (line, following) in enumerate(pairwise(lines[:])):
        first, is_full = following.lstrip()[:1], len(line.rstrip()) > _FULL_LINE * width
        if (first.islower() or (is_full and first.isalnum())) and not _ITEM.match(following):
            lines[n] = line.rstrip().ljust(len(line))
    return "".join(lines)
