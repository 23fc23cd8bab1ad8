"""Text as the readers yield it, before it is split into sentences."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from sdp_gnn.data_utils.codecs.words import SUPERSCRIPT_DIGITS, CharSpan

# Follows a block that markup makes certain, such as a heading. No sentence crosses it.
BLOCK_END = "\n\N{PARAGRAPH SEPARATOR}"
SUPERSCRIPTS = str.maketrans("0123456789+-−", f"{SUPERSCRIPT_DIGITS}⁺⁻⁻")


class Document(NamedTuple):
    """The text of a file or of one record. Tokens' spans count characters from its start."""

    pieces: Iterable[str]  # whole lines, except that running text may be cut anywhere
    format: str = "text"  # "text", "lines" or "tokens", or a markup format that is not yet stripped
    path: str | None = None
    file_line: Callable[[int], int] = int  # maps a line number in this text to one in its file
    record: dict[str, Any] | None = None
    id_prefix: str = ""
    page: Callable[[int], int] | None = None  # maps a line number in this text to its page
    by_line: bool = False  # whether each line of running text is a paragraph


def rewritten(text: str, edits: dict[CharSpan, str]) -> tuple[str, Sequence[int]]:
    """The text with these spans replaced, and where each of its characters came from."""
    if not edits:
        return text, range(len(text))
    parts, places, done = [], array("q"), 0
    for (start, end), new in [*edits.items(), ((len(text), len(text)), "")]:
        parts += [text[done:start], new]
        places.extend(range(done, start))
        places.extend([start] * len(new))
        done = end
    return "".join(parts), places
