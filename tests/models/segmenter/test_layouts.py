"""The layout of a text does not change its sentences or its events."""

import textwrap
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn import load
from sdp_gnn.data_utils.formats import sentences_from_text

SENTENCES = [
    "After a long meeting with the auditors on Monday, the board of Alder Holdings did not approve "
    "the merger with Birchwood.",
    "Its lawyers have refused to sign the side letter that Ana Ruiz drafted in May.",
    "The company paid 500 dollars to each of the farmers who had never sold their land to the "
    "county.",
    "Nobody expects that the Northfield Water Authority will reopen the old quarry before June.",
]
PROSE = " ".join(SENTENCES)
TURNS = [
    "\n\n",
    "\f",
    "\r\n7\f",
    "\n\n- 7 -\n\n",
    "\n\n-----\n\n",
    "\n\n7\n\n\fAnnual Report 2021\n\n",
    "\nPage 7 of 9\nConfidential\fAlder Holdings | Review of the Year\n",
]


def words(text):
    return [sentence.forms for sentence in sentences_from_text(text)]


@pytest.mark.parametrize("width", [24, 45, 72])
@pytest.mark.parametrize(
    ("mark", "newline"), [("", "\n"), ("", "\r\n\r\n"), ("> ", "\n"), (">> ", "\n"), ("> ", "\n\n")]
)
def test_wrapping_spacing_and_quoting_change_no_sentence(width, mark, newline):
    text = newline.join(mark + line for line in textwrap.wrap(PROSE, width))
    assert words(text) == [words(sentence)[0] for sentence in SENTENCES]


@pytest.mark.parametrize("turn", TURNS)
def test_a_page_may_turn_after_any_line(turn):
    lines = textwrap.wrap(PROSE, 64)
    for n in range(1, len(lines)):
        assert words("\n".join(lines[:n]) + turn + "\n".join(lines[n:])) == words(PROSE)


def test_numbers_that_count_up_a_page_apart_are_the_pages():
    page = "\n".join(textwrap.wrap(f"shares. {PROSE} We sold the", 64))
    found = words(f"We sold the\n\n7\n\n{page}\n\n8\n\nshares.")
    assert found[0] == found[-1] == ["We", "sold", "the", "shares", "."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The company paid\n\n500\n\ndollars to Ana.", "The company paid 500 dollars to Ana ."),
        ("Sales fell in\n\n2019\n\nand rose later.", "Sales fell in 2019 and rose later ."),
        ("It fell to\n-5\nin the night.", "It fell to -5 in the night ."),
        ("We left out all who were\n> 65 years old.", "We left out all who were > 65 years old ."),
        ("It ended.\n7\fAnnual Report\nWe left.", "It ended . ‖ 7 ‖ Annual Report ‖ We left ."),
        ("Results\n-------\nSales rose.", "Results ‖ ------- ‖ Sales rose ."),
        (
            "Notes\nWe did not\napprove it.\nBen left.",
            "Notes ‖ We did not approve it . ‖ Ben left .",
        ),
        ("Rules\nDo not\nfeed the deer\nThanks", "Rules ‖ Do not feed the deer ‖ Thanks"),
        ("Our plans\n\nWe will paint it.", "Our plans ‖ We will paint it ."),
        (
            "Hi Tom,\n\nPlease send the report.\n\nThanks,\nBen",
            "Hi Tom , ‖ Please send the report . ‖ Thanks , ‖ Ben",
        ),
        ("thanks for the help\n\nsee you there", "thanks for the help ‖ see you there"),
        ("> Did you get it\nYes, it came.", "Did you get it ‖ Yes , it came ."),
    ],
)
def test_what_is_not_layout_stays(text, expected):
    assert " ‖ ".join(map(" ".join, words(text))) == expected


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            "On Monday, Ana wrote:\n"
            "> After a long meeting with the auditors on Monday, the board did not\n"
            "> approve the merger with Birchwood, and our own lawyers have refused to\n"
            "> sign the side letter that was drafted in May.\n",
            "On Monday, Ana wrote:\u2029After a long meeting with the auditors on Monday, the "
            "board did not approve the merger with Birchwood, and our own lawyers have refused to "
            "sign the side letter that was drafted in May.",
        ),
        ("The board did not\napprove the report.\n", "The board did not approve the report."),
        (
            "The inspectors visited the quarry in April and did not\n\napprove the new drainage "
            "scheme. The owner appealed\n\nagainst their decision a month later.\n",
            "The inspectors visited the quarry in April and did not approve the new drainage "
            "scheme. The owner appealed against their decision a month later.",
        ),
        (
            "The committee exam-\nined the accounts and did not\n\n-----\n\naccept them.\n",
            "The committee examined the accounts and did not accept them.",
        ),
        (
            "> You shall not:\n> (a) keep pets; or\n> (b) paint the\n> walls.\n",
            "You shall not keep pets\u2029You shall not paint the walls.",
        ),
    ],
)
def test_the_events_are_those_of_the_plain_text(model, text, plain):
    def events(text):
        found = [each for sentence in model.parse(text) for each in sentence.predicates()]
        return [(x.lemma, x.status, [y.text.split() for y in x.arguments]) for x in found]

    assert events(text) == events(plain) != []


def test_lines_with_no_words_give_no_sentence():
    assert words("\xad\f\xad\f\xad\n\n\xad") == []


@pytest.fixture(scope="module")
def model():
    return load()


@given(
    st.lists(st.sampled_from([*TURNS, "\n> ", "\n", "12", " did not", "go", "We left. ", "ap-"]))
)
def test_sentences_are_in_order_and_only_layout_lies_between_them(parts):
    text, done = "".join(parts), 0
    for sentence in sentences_from_text(text):
        assert sentence.offset >= done
        assert not text[done : sentence.offset].replace(">", "").strip()
        done = sentence.offset + len(sentence.text)
        assert text[sentence.offset : done] == sentence.text
    assert not text[done:].replace(">", "").strip()


@pytest.mark.parametrize("width", [135, 150, 165, 180])
def test_the_wide_lines_of_small_print_end_no_sentence(width):
    for order in permutations(SENTENCES):
        text = "\n".join(["Term of Agreement", *textwrap.wrap(" ".join(order), width)])
        assert words(text)[1:] == words(" ".join(order))


def test_one_wide_line_goes_on_in_the_next():
    text = (
        "Nothing in this lease prevents the tenant from reporting any suspected breach of the "
        "building code, the fire code or another rule or regulation\nto the council or to any "
        "other body that has the power to enforce it."
    )
    assert words(text) == words(text.replace("\n", " "))
