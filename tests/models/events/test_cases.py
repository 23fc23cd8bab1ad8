"""The bundled model on sentences with one check each. They are model-labelled."""

import csv
import unicodedata
from pathlib import Path

import pytest

from sdp_gnn import load

ROLES = {
    **{"agent": ["ARG1"], "patient": ["ARG2"], "time": ["when"], "place": ["where"]},
    "argument": ["ARG1", "ARG2", "ARG3", "ARG4"],
}
# The checks that fail today. Once one holds, its test fails until it is taken off this list.
WRONG = set(Path(__file__).with_name("known_mistakes.txt").read_text("utf-8").splitlines())


def holds(predicate, check, expected):
    if check.startswith("not-"):
        return not holds(predicate, check.removeprefix("not-"), expected)
    if check in ROLES:
        return expected in plain(" ".join(map(predicate.text, ROLES[check])))
    value = getattr(predicate, check)
    return (
        expected in (value or "")
        if check == "source"
        else str(value).lower() in expected.split("|")
    )


def plain(text):
    return unicodedata.normalize("NFKC", text)


ROWS = [
    row
    for name in ("cases.tsv", "more_cases.tsv")
    for row in csv.DictReader(
        plain(Path(__file__).with_name(name).read_text(encoding="utf-8")).splitlines(),
        delimiter="\t",
        quoting=csv.QUOTE_NONE,
    )
]


def name_of(row):
    return "{sentence} {word}: {check} {expected}".format(**row)


def case(row):
    marks = pytest.mark.xfail(name_of(row) in WRONG, reason="a known mistake", strict=True)
    return pytest.param(row, id=name_of(row), marks=marks)


def parse_cases():
    """Each sentence's predicates."""
    texts = sorted({row["sentence"] for row in ROWS})
    return {
        text: [one for sentence in sentences for one in sentence.predicates()]
        for text, sentences in zip(texts, load().parse_texts(texts), strict=True)
    }


def is_right(row, predicates):
    own = [one for one in predicates if one.word == row["word"]]
    return bool(own) and holds(own[0], row["check"], row["expected"])


predicates = pytest.fixture(parse_cases, scope="module", name="predicates")


@pytest.mark.parametrize("row", [*map(case, ROWS)])
def test_the_check_holds(predicates, row):
    assert is_right(row, predicates[row["sentence"]]), predicates[row["sentence"]]


def test_each_known_mistake_is_a_case():
    assert WRONG.issubset(map(name_of, ROWS))


def test_the_lemma_of_let_does_not_take_in_the_next_word():
    [sentence] = load().parse("Let’s meet on Friday.")
    assert sentence.tokens[0].lemma.lower() == "let"


@pytest.mark.parametrize(
    ("text", "cue"), [("They won't pay.", "won't"), ("He can’t swim.", "can’t")]
)
def test_a_cue_is_spelled_as_in_the_text(text, cue):
    [sentence] = load().parse(text)
    assert [one.cue for one in sentence.predicates()] == [cue]
