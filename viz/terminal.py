"""A graph as text that a person can read in a terminal."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from sdp_gnn.data_utils.sentence import ROOT, Sentence
from sdp_gnn.data_utils.spans import propositions
from sdp_gnn.viz.panels import are_spans, word_name
from sdp_gnn.viz.text import edge_label, visible

Row = tuple[str, float | None]  # a line, and the probability of what it shows


def render(sentence: Sentence, probabilities: bool = False) -> str:
    """The sentence, then a line for each edge or span. There is no final newline."""
    rows = _spans(sentence) if are_spans([sentence]) else _edges(sentence)
    lines = [
        f"{row}  {probability:.2f}" if probabilities and probability is not None else row.rstrip()
        for row, probability in rows
    ]
    return "\n".join([" ".join(map(visible, sentence.forms)), *(lines or ["  (no edges)"])])


def _edges(sentence: Sentence) -> Iterator[Row]:
    """A row for each edge, grouped by head."""
    words = ["", *(word_name(sentence, n) for n in range(1, len(sentence) + 1))]
    edges = sorted(sentence.edges, key=lambda edge: edge[:3])
    labels = [edge_label(edge.head, edge.label) for edge in edges]
    head_width = max((cell_len(words[edge.head]) for edge in edges), default=0)
    dependent_width = max((cell_len(words[edge.dependent]) for edge in edges), default=0)
    label_width = max(map(cell_len, labels), default=0)

    previous_head = ROOT
    for edge, label in zip(edges, labels, strict=True):
        head = set_cell_size(words[edge.head] if edge.head != previous_head else "", head_width)
        arrow = f"-- {label} {'-' * (label_width - cell_len(label))}->"
        dependent = set_cell_size(words[edge.dependent], dependent_width)
        yield f"  {head} {arrow} {dependent}", edge.probability
        previous_head = edge.head


def _spans(sentence: Sentence) -> Iterator[Row]:
    """Each predicate with its sense, and under it the words of its arguments."""
    found = propositions(sentence)
    label_width = max((cell_len(visible(x.label)) for one in found for x in one.spans), default=0)
    for predicate, sense, spans, chance in found:
        name = word_name(sentence, predicate)
        yield f"  {name}: {visible(str(sense))}" if sense else f"  {name}", chance
        for _, start, end, label, probability in spans:
            words = " ".join(map(visible, sentence.forms[start - 1 : end]))
            place = start if start == end else f"{start}-{end}"
            yield (
                f"    {set_cell_size(visible(label), label_width)}  {words} ({place})",
                probability,
            )
