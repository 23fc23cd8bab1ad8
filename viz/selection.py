"""Choosing the sentence to draw."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.formats.detection import TEXT_FORMATS
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.viz.panels import MAX_EDGES, MAX_WORDS, case_panels, distance, require_same_words
from sdp_gnn.viz.text import visible

PAGE_WIDTH = 8.0  # in inches; when shrunk to a paper's text width, labels are still legible
MAX_WORDS_PER_INCH = 4


class Case(NamedTuple):
    """One sentence's gold graph and two parsers' graphs."""

    gold: Sentence
    first: Sentence
    second: Sentence
    errors: tuple[int, int]  # how many mistakes each of the two parsers makes


def read_graphs(path: str | Path) -> Iterator[Sentence]:
    reader = read(path)
    if reader.format in TEXT_FORMATS:
        raise SdpError(f"{path} holds no graphs. Give an SDP, CoNLL-U, MRP or PropBank file.")
    return numbered(reader)


def numbered(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """A sentence with no id gets its number in the file, counted from 1."""
    for number, sentence in enumerate(sentences, start=1):
        yield sentence if sentence.id else replace(sentence, id=str(number))


def with_id(sentences: Iterable[Sentence], id: str | None, source: str | Path) -> Sentence:
    """The sentence with this id, or the first if none is asked for."""
    seen: list[str] = []
    for sentence in numbered(sentences):
        if id is None or sentence.id in (id, id.removeprefix("#")):
            return sentence
        seen[3:] = ["..."] * (len(seen) > 3) + [visible(str(sentence.id))]  # three, and the last
    if not seen:
        raise SdpError(f"{source} has no sentences, so there is nothing to draw.")
    raise SdpError(f"{source} has no sentence '{id}'. Its ids are {', '.join(seen)}.")


def counterpart(sentence: Sentence, path: str | Path) -> Sentence:
    """The sentence in `path` with the same words. Of several, one with the same id is preferred."""
    same_words = same_id = None
    for other in read_graphs(path):
        if other.forms == sentence.forms:
            if other.id == sentence.id:
                return other
            same_words = same_words or other
        elif other.id == sentence.id:
            same_id = same_id or other
    if same_words is not None:
        return same_words
    if same_id is not None:
        require_same_words(same_id, sentence)
    raise SdpError(
        f"{path} has no sentence with the words of {sentence.place}. "
        "Give a file with graphs of the same sentences."
    )


def best_cases(
    gold: Iterable[Sentence],
    first: Iterable[Sentence],
    second: Iterable[Sentence],
    *,
    n: int = 1,
    width: float = PAGE_WIDTH,
) -> list[Case]:
    """Choose `n` sentences that show most clearly how the two parsers differ.

    The best are those on which the better parser makes the fewest mistakes and, among these, the
    other makes the most. They must fit on one line of `width` inches. If too few do, the list is
    filled with short sentences, preferably ones on which the parsers differ.
    """
    from sdp_gnn.viz.drawing.canvas import POINTS_PER_INCH
    from sdp_gnn.viz.drawing.diagram import line_of

    def fits(case: Case) -> bool:
        is_long = len(case.gold) > min(MAX_WORDS_PER_INCH * width, MAX_WORDS)
        if is_long or any(len(each.edges) > MAX_EDGES for each in case[:3]):
            return False
        panels = case_panels(case.gold, {"first": case.first, "second": case.second}, "", None)
        return line_of(panels, panels[0].words).xs[-1] / POINTS_PER_INCH <= width

    cases = sorted(_cases(gold, first, second), key=lambda case: len(case.gold))
    unequal = [case for case in cases if case.errors[0] != case.errors[1]]
    clearest = sorted(unequal, key=lambda case: (min(case.errors), -max(case.errors)))
    best = list(islice(filter(fits, clearest), n))
    rest = sorted(cases, key=lambda case: (case.errors[0] == case.errors[1], not any(case.errors)))
    return best + list(islice((case for case in rest if case not in best), n - len(best)))


def _cases(*files: Iterable[Sentence]) -> Iterator[Case]:
    for sentences in zip_longest(*files):
        present = [sentence for sentence in sentences if sentence is not None]
        if len(present) < len(sentences):
            raise SdpError(
                f"{present[0].place}: another of the files ends before this sentence. "
                "Give gold and two outputs for the same sentences."
            )
        gold, first, second = sentences
        yield Case(gold, first, second, (distance(gold, first), distance(gold, second)))
