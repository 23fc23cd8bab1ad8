"""Text with no annotation, which readers hand on whole, and its way to the segmenter."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from sdp_gnn.data_utils.formats.codecs.blocks import Parsed
from sdp_gnn.data_utils.sentence import Sentence

if TYPE_CHECKING:
    from sdp_gnn.models.segmenter import Segmenter


class Document(NamedTuple):
    """The text of a file or of one record, in which spans count their characters."""

    pieces: Iterable[str]  # whole lines, except that running text may be cut anywhere
    format: str = "text"  # or lines, or tokens
    path: str | None = None
    file_line: Callable[[int], int] = int  # from a line of this text to the line of its file
    record: dict[str, Any] | None = None
    id_prefix: str = ""
    by_line: bool = False  # whether each line of running text is a paragraph
    is_paged: bool = True  # whether a page's number may stand inside a sentence


def split(document: Document, segmenter: "Segmenter | None" = None) -> Iterator[Parsed]:
    """The document's sentences, by the English segmenter unless another is given."""
    from sdp_gnn.models.segmenter.sentences import sentences_of

    return sentences_of(document, segmenter)


def sentences_from_text(text: str, *, segmenter: "Segmenter | None" = None) -> list[Sentence]:
    """Split and tokenise text, English by default. A token's `span` is its place in `text`."""
    return [sentence for sentence, _ in split(Document([text]), segmenter)]
