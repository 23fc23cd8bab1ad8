"""The entities, tags and marks that scraping leaves in a record, as in `wasn&#39;t<br />`."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from html.entities import html5

from sdp_gnn.data_utils.codecs.words import CharSpan
from sdp_gnn.data_utils.documents.segments import Segmenter
from sdp_gnn.data_utils.documents.sentences import split
from sdp_gnn.data_utils.documents.text import BLOCK_END, Document, rewritten
from sdp_gnn.data_utils.sentence import Sentence

_BLOCK = "p li ul ol dt dd h1 h2 h3 h4 h5 h6 hr table tr td th blockquote pre section article title"
_GAPS = {"br": "\n", "div": "\n", "sup": " ", "sub": " "} | dict.fromkeys(_BLOCK.split(), BLOCK_END)
_IS_SURELY_A_TAG = re.compile(
    r"(?i)</|/\s*+>|<\w++\s++[\w:-]++=|<(?:w?br|hr|p|li|[uo]l|t[rd]|div|span|[biu]|em|strong) *+>"
)
_ATTRIBUTES = r"""(?:\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?)*+\s*+/?\s*+>"""
_LEFTOVER = re.compile(
    rf"""&(?:amp;){{0,3}}(?P<entity>\#\d{{1,7}};?|\#x[\da-f]{{1,6}};?|[a-z\d]{{2,30}};)
      | <(?P<unseen>del|strike|script|style){_ATTRIBUTES}
        (?P<words>(?:[^<]++|<(?!/?(?P=unseen)\b))*+)</(?P=unseen)>
      | </?(?P<tag>[a-z][a-z\d]*+(?::[a-z]++)?){_ATTRIBUTES}
      | <!--(?:(?!<!--|-->)[\s\S])*+-->
      | \x1b\[[\d;]*+m                                 # a terminal's colour
      | (?<![\w*])\*\*(?=\w) | \*\*(?![\w*])(?<=[^\s*]\*\*)  # Markdown's bold""",
    re.IGNORECASE | re.VERBOSE,
)


def split_field(
    document: Document, segmenter: Segmenter | None, left_out: Counter[str]
) -> Iterator[Sentence]:
    """Split a record's text without its leftovers. Spans still index the text as it was, and a
    sentence's `text` keeps its entities, but has white space for its tags."""
    source = "".join(document.pieces)
    if not (edits := dict(_edits(source, left_out))):
        yield from split(document, segmenter)
        return
    blanks = {(a, b): new.ljust(b - a) for (a, b), new in edits.items() if source[a] != "&"}
    (text, starts), (shown, _) = rewritten(source, edits), rewritten(source, blanks)
    ends = dict(edits.keys())  # of the leftovers, by their starts
    for sentence in split(document._replace(pieces=[text]), segmenter):
        edges = ((starts[x.span[0]], starts[x.span[1] - 1]) for x in sentence.tokens if x.span)
        spans = [(first, ends.get(last, last + 1)) for first, last in edges]
        tokens = tuple(x._replace(span=own) for x, own in zip(sentence.tokens, spans, strict=True))
        start, end = spans[0][0], spans[-1][1]
        yield replace(sentence, tokens=tokens, offset=start, text=shown[start:end])


def _edits(source: str, left_out: Counter[str]) -> Iterator[tuple[CharSpan, str]]:
    """Each leftover's span, and what takes its place."""
    closed = set(re.findall(r"</([\w:]++)", source.lower()))
    for found in _LEFTOVER.finditer(source):
        entity, tag = found["entity"], (found["tag"] or "").lower()
        if entity and entity[0] != "#" and entity not in html5:
            continue
        if tag and tag not in closed and not _IS_SURELY_A_TAG.search(found[0]):
            continue  # a placeholder such as <name>, or a comparison
        if found["unseen"] and found["unseen"].lower() not in ("script", "style"):
            left_out["struck out"] += len(re.sub("<[^<>]*+>", "", found["words"]).split())
        yield found.span(), html.unescape(f"&{entity}") if entity else _GAPS.get(tag, "")
