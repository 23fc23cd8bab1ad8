from itertools import count, islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn.data_utils.formats import sentences_from_text
from sdp_gnn.models.segmenter import RULES, english_segmenter, paragraphs
from sdp_gnn.models.segmenter.sentences import parse_lines, parse_raw, parse_tokens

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


def sentences(parse, pieces):
    return [sentence for sentence, _ in parse(pieces, "in")]


@given(TEXTS, st.lists(st.integers(0, 300)))
def test_any_pieces_give_the_same_sentences_at_their_true_places(text, places):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paragraphs, "WINDOW", 64)
        patch.setattr(paragraphs, "_LOOK_AHEAD", 16)
        for parse in (parse_tokens, parse_lines, parse_raw):
            found = sentences(parse, [text])
            assert sentences(parse, cut(text, places)) == sentences(parse, text) == found
    for sentence in found:
        assert text[sentence.offset :].startswith(sentence.text)
        assert sentence.line == len((text[: sentence.offset] + "x").splitlines())
    words = "".join(text[slice(*token.span)] for sentence in found for token in sentence.tokens)
    assert "".join(words.split()) == "".join(text.replace("\ufeff", " ").split())


@pytest.mark.parametrize(
    ("parse", "lines"), [(parse_raw, ["It rained.\n", "\n"]), (parse_lines, ["It rained.\n"])]
)
def test_a_sentence_comes_before_more_is_read(parse, lines):
    def pipe():
        yield from lines
        pytest.fail("waited for more input")

    assert next(parse(pipe(), "-")).sentence.forms == ["It", "rained", "."]


@pytest.mark.parametrize("segmenter", [None, RULES])
def test_an_endless_line_is_split_as_it_comes(segmenter):
    numbers = count()
    pieces = (f"The farmer sold {number} sheep today. " for number in numbers)
    found = [item.sentence.forms for item in islice(parse_raw(pieces, "-", segmenter), 1000)]
    assert found == [f"The farmer sold {n} sheep today .".split() for n in range(1000)]
    assert next(numbers) < 1000 + paragraphs.WINDOW / 30


@pytest.mark.parametrize("unit", ["a", "a ", "a.", "a@", "(", "\u0301", "http://a(", "a\n"])
def test_text_with_no_sentence_end_is_cut_and_kept(unit):
    text = unit * (25_000 // len(unit))
    found = sentences_from_text(text)
    assert max(len(sentence.text) for sentence in found) <= paragraphs.WINDOW
    assert "".join("".join(s.text.split()) for s in found) == "".join(text.split())


def test_each_line_is_one_sentence_under_its_number():
    text = "\ufeffIt rained. We didn't go\r\n \nand so\n" + "We left. " * 3000
    first, second, third = sentences(parse_lines, [text])
    assert [(s.id, s.line, s.format) for s in (first, second)] == [
        ("1", 1, "lines"),
        ("3", 3, "lines"),
    ]
    assert first.forms == ["It", "rained", ".", "We", "did", "n’t", "go"]
    assert [text[slice(*token.span)] for token in third.tokens] == ["We", "left", "."] * 3000


@pytest.mark.parametrize("parse", [parse_raw, parse_lines, parse_tokens])
def test_an_undecoded_byte_is_a_fault_at_its_line(parse):
    found = list(parse(["It rained.\n", "\n", "A caf\udce9 shut.\n"], "in"))
    assert [fault.line for item in found for fault in item.faults] == [3]
    assert "caf?" in "".join(found[-1].sentence.forms)


def test_windows_line_ends_give_the_same_words():
    text = "Plans\nWe hope to finish the work on the old\nbridge by May.\n\n- paint\n- test\n"
    split = english_segmenter().split
    assert [s.forms for s in split(text.replace("\n", "\r\n"))] == [s.forms for s in split(text)]
