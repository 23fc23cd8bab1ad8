"""Penn-style tokenisation, as in the DM corpora: syntok's cuts, corrected by patterns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

CharSpan = tuple[int, int]
APOSTROPHES = "'’‘`´ʼ′＇"
SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_CLITIC = r"(?:n['’]t|['’](?:s|m|d|re|ll|ve))\b"
_CLOSERS = r"""[\s"'”’)\]}]*"""

# A match is cut from its neighbours.
_SPLIT = re.compile(
    rf"""
      -{{2,}} | [–—…“”"?!$()\[\]] | \.{{3,}} | ``|''
    | (?<=\w){_CLITIC} | (?<=\w\.){_CLITIC}
    | [,;:](?!\S) | (?<![\w.])\.(?!\S) | \.(?=\[)
    | (?<=\bcan)not\b
    | (?<=\d)-(?=\d+(?![\w-]))                  # the range 2-4
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A match is never cut inside.
_WHOLE = re.compile(
    rf"""
      (?:https?://|www\.|\b[\w.-]{{1,63}}\.[a-z]{{2,6}}/) (?:\(\w*\)|[^\s()])*(?<=[\w/)])
    | <\w+/> | (?<![^\s$])\.(?:\d+|(?-i:[A-Z]{{2,}}))\b
    | -{{2,}} | \.{{3,}} | ``|'' | {_CLITIC} | ['’]\d0s\b
    | (?-i:\b[A-Z]{{1,2}}\$ | \b[A-Z]\+\+ | \b[A-Z]\#)
    | \w+?(?=n['’]t\b) | \bcan(?=not\b)
    | \w+ (?: (?: [-‐‑\xad.@/&] | (?!{_CLITIC})['’] ) \w+ (?!['’]t\b) )*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_RANGE = re.compile(r"\d+-\d+")
_ENDS_SENTENCE = re.compile(rf"{_CLOSERS}$|[\"'”’)\[\]}}]")
_SPELLINGS = {
    **{"--": "–", "---": "—", "...": "…", ". . .": "…"},
    **{"``": "“", "''": "”", "`": "‘", "‘": "‘"},
}
_QUOTES = {'"': "“”", "'": "‘’"}
_LOOK_ALIKES = str.maketrans(dict.fromkeys("´ʼ′＇", "’"))
_CURLY = str.maketrans(dict.fromkeys(APOSTROPHES, "’"))


def word_spans(text: str) -> list[CharSpan]:
    """The spans of one sentence's words."""
    from syntok.tokenizer import Tokenizer

    text = text.translate(_LOOK_ALIKES)
    edges = {0, len(text), *(piece.offset for piece in Tokenizer(True, False).tokenize(text))}
    for found in _SPLIT.finditer(text):
        edges.update(found.span())
    for found in _WHOLE.finditer(text):
        if not _RANGE.fullmatch(found[0]):
            edges.difference_update(range(found.start() + 1, found.end()))
    if not text.isascii():
        edges -= {cut for cut in edges if 0 < cut < len(text) and _is_one_glyph(text, cut)}
    for found in re.finditer(r"[\s\u200b]+", text):
        edges.update(found.span())
    spans: list[CharSpan] = []
    for start, end in pairwise(sorted(edges)):
        if text[start].isspace() or text[start] == "\u200b":
            continue
        if spans and spans[-1][1] == start and _is_abbreviation_stop(text, spans[-1][0], end):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _is_one_glyph(text: str, cut: int) -> bool:
    """Whether a cut would part an accent from its letter, or fall inside an emoji."""
    is_joined = "\u200d" in text[cut - 1 : cut + 1]
    return is_joined or unicodedata.category(text[cut]).startswith("M")


def _is_abbreviation_stop(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is an abbreviation with its full stop, and so one word.

    A full stop at the end of a sentence or a quotation is a word of its own.
    """
    if text[end - 1] != "." or not text[end - 2].isalnum():
        return False
    is_dotted = "." in text[start : end - 1] and text[end - 2].isalpha()
    rest = text[end : end + 20]
    if is_dotted or re.match(_CLITIC, rest):
        return not re.fullmatch(_CLOSERS, rest)
    return not _ENDS_SENTENCE.match(rest)


def forms(text: str, spans: Sequence[CharSpan]) -> list[str]:
    """The words in the training data's spelling: curly quotes, real dashes and ellipses."""
    spelt: list[str] = []
    for start, end in spans:
        word = text[start:end]
        if word.isascii() and word.isalnum():
            spelt.append(word)
            continue
        word, before, after = " ".join(word.split()), text[start - 1 : start], text[end : end + 1]
        if word in _QUOTES:
            follows_gap = not before.strip() or before in "([{“‘-–—"
            opens = follows_gap or (before in _QUOTES and spelt[-1:] in (["“"], ["‘"]))
            word = _QUOTES[word][0 if opens and after.strip() else 1]
        elif word == "-" and before.isdigit() and after.isdigit():
            word = "–"
        spelt.append(_SPELLINGS.get(word) or word.translate(_CURLY))
    return spelt


def find_words(words: Iterable[str], text: str) -> list[CharSpan]:
    """Each word's span, or none if the text does not spell the words, as with "du" for "de le"."""
    spans, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return []
        end = start + len(word)
        spans.append((start, end))
    return spans
