"""What a segmenter is, and what it finds."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from sdp_gnn.data_utils.codecs.words import CharSpan


class Segment(NamedTuple):
    """A sentence's words, and their characters in the text that was split.

    `multiwords` holds the first and last index of the words of each multiword token. Words that
    are not simply pieces of their token all have the token's span.
    """

    forms: list[str]
    spans: list[CharSpan]
    multiwords: Sequence[tuple[int, int]] = ()


class Segmenter(Protocol):
    """Finds sentences and words. It keeps no state between calls, so threads may share it."""

    def split(self, text: str) -> list[Segment]:
        """The sentences of a text, in order."""
