"""Undoing what typesetting did to English text, such as that which comes out of a PDF."""

import re
import unicodedata
from collections.abc import Sequence

from sdp_gnn.data_utils.documents.text import rewritten
from sdp_gnn.models.segmenter.word_list import is_english

_BREAK = r"[-‐\xad](?<=[^\W_].)[^\S\n\f\v]*+(?:\n[^\S\n\f\v]*+(?=\w)|[\n\f\v]\s*+(?=[a-z]))"
_DAMAGE = re.compile(rf"(?P<broken>{_BREAK})|[ﬀ-ﬆ\xad]")
_LAST_LETTERS, _FIRST_LETTERS = re.compile(r"[^\W_]*$"), re.compile(r"[^\W_]*")


def mend(text: str) -> tuple[str, Sequence[int]]:
    """The text with its broken words and ligatures mended, and where each character came from."""
    return rewritten(text, {found.span(): mended(found) for found in _DAMAGE.finditer(text)})


def mended(found: re.Match[str]) -> str:
    """What replaces a soft hyphen, a ligature, or a hyphen at which a word is `broken`."""
    if found[0][0] == "\xad":
        return ""
    if not found["broken"]:
        return unicodedata.normalize("NFKC", found[0])
    text = found.string
    around = text[max(found.start() - 40, 0) : found.start()], text[found.end() : found.end() + 40]
    before, after = (unicodedata.normalize("NFKC", x).replace("\xad", "") for x in around)
    return _between(_LAST_LETTERS.search(before)[0], _FIRST_LETTERS.match(after)[0])  # type: ignore[index]


def _between(left: str, right: str) -> str:
    """What to put between the parts of a word that was hyphenated at a line end: nothing, a hyphen,
    or a hyphen and a space."""
    changes_case = len(left) > 1 and left.isupper() != right[:1].isupper()
    if changes_case or not (left + right).isalpha():
        return "-"  # COVID-19, anti-American, UK-based
    left, right = left.lower(), right.lower()
    if is_english(left + right):
        return ""
    if right in ("and", "or") and is_english(left):
        return "- "  # pre- and post-war
    return "-" if (is_english(left) or len(left) == 1) and is_english(right) else ""
