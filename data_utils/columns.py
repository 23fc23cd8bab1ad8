"""Which columns a corpus fills, and the tree in HEAD and DEPREL."""

from collections.abc import Iterable

from sdp_gnn.data_utils.sentence import Edge, Sentence

UNSPECIFIED = "dep"  # UD's label for an edge of no known kind


def has_column(sentences: Iterable[Sentence], column: str) -> bool:
    """Whether the corpus fills this field of `Token` for any word.

    MRP files may give tags and lemmas only for the words that are in the graph. A model would learn
    the graph from such a column, so it counts as absent.
    """
    found = False
    for sentence in sentences:
        filled = [getattr(token, column) is not None for token in sentence.tokens]
        if sentence.format == "mrp" and column != "frame" and any(filled) and not all(filled):
            return False
        found = found or any(filled)
    return found


def tree_edges(sentence: Sentence) -> list[Edge]:
    """An edge for each word whose HEAD names the root or another word."""
    positions = {str(position): position for position in range(len(sentence) + 1)}
    return [
        Edge(head, word, token.tree_label or UNSPECIFIED)
        for word, token in enumerate(sentence.tokens, start=1)
        if (head := positions.get(token.tree_head or "", word)) != word
    ]
