"""Text with no annotation."""

from typing import TYPE_CHECKING, Any

from sdp_gnn.data_utils.sentence import Sentence

if TYPE_CHECKING:
    from sdp_gnn.models.segmenter import Segmenter


def sentences_from_text(text: str, *, segmenter: "Segmenter | None" = None) -> list[Sentence]:
    """Split and tokenise text, English by default. A token's `span` is its place in `text`."""
    return [sentence for sentence, _ in splitting().parse_raw([text], None, segmenter)]


def splitting() -> Any:
    import sdp_gnn.models.segmenter.sentences as sentences

    return sentences
