from itertools import count, islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn.data_utils.documents import paragraphs
from sdp_gnn.data_utils.documents.sentences import split
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.formats import sentences_from_text
from sdp_gnn.models.segmenter import english_segmenter

PIECES = [
    "We left. ",
    "It's",
    " Dr. Lee",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    "word ",
    "中",
    "é",
    "…",
    "\ufeff",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "x" * 70, "so it goes on " * 9]), max_size=40).map(
    "".join
)


def cut(text, places):
    return [text[a:b] for a, b in pairwise([0, *sorted(places), len(text)])]


def sentences(format, pieces):
    return list(split(Document(pieces, format)))


@given(TEXTS, st.lists(st.integers(0, 300)))
def test_any_pieces_give_the_same_sentences_at_their_true_places(text, places):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paragraphs, "WINDOW", 64)
        patch.setattr(paragraphs, "_LOOK_AHEAD", 16)
        found = sentences("text", [text])
        assert sentences("text", cut(text, places)) == sentences("text", text) == found
    for sentence in found:
        assert text[sentence.offset :].startswith(sentence.text)
        assert sentence.line == len((text[: sentence.offset] + "x").splitlines())
    words = "".join(text[slice(*token.span)] for sentence in found for token in sentence.tokens)
    assert "".join(words.split()) == "".join(text.replace("\ufeff", " ").split())


def test_an_endless_line_is_split_as_it_comes():
    numbers = count()
    pieces = (f"The farmer sold {number} sheep today. " for number in numbers)
    found = [sentence.forms for sentence in islice(split(Document(pieces)), 1000)]
    assert found == [f"The farmer sold {n} sheep today .".split() for n in range(1000)]
    assert next(numbers) < 1000 + paragraphs.WINDOW / 25


@pytest.mark.parametrize("unit", ["a", "a ", "a.", "a@", "(", "\u0301", "http://a(", "a\n"])
def test_text_with_no_sentence_end_is_cut_and_kept(unit):
    text = unit * (25_000 // len(unit))
    found = sentences_from_text(text)
    assert max(len(sentence.text) for sentence in found) <= paragraphs.WINDOW
    assert "".join("".join(s.text.split()) for s in found) == "".join(text.split())


def test_each_line_is_one_sentence_under_its_number():
    text = "\ufeffIt rained. We didn't go\r\n \nand so\n" + "We left. " * 3000
    first, second, third = sentences("lines", text.splitlines(keepends=True))
    assert [(s.id, s.line, s.format) for s in (first, second)] == [
        ("1", 1, "lines"),
        ("3", 3, "lines"),
    ]
    assert first.forms == ["It", "rained", ".", "We", "did", "n’t", "go"]
    assert [text[slice(*token.span)] for token in third.tokens] == ["We", "left", "."] * 3000


def test_windows_line_ends_give_the_same_words():
    text = "Plans\nWe hope to finish the work on the old\nbridge by May.\n\n- paint\n- test\n"
    split = english_segmenter().split
    assert [s.forms for s in split(text.replace("\n", "\r\n"))] == [s.forms for s in split(text)]


@pytest.mark.parametrize(
    "gap", ["\u2029", "\n\u2029\n", "\n\n7\n\u2029\n", "\f\u2029", "-\u2029\n"]
)
def test_no_sentence_crosses_a_paragraph_separator(gap):
    found = sentences_from_text(f"The board did not{gap}approve the report.")
    assert found[-1].forms == ["approve", "the", "report", "."]
