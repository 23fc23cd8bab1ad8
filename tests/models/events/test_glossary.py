import re
from pathlib import Path

import pytest

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.models.events.glossary import explain
from sdp_gnn.models.events.glossary.labels import LABELS

ROOT = Path(__file__).parents[3]


def test_a_label(sdp):
    expected = 'poss: a possessor.\n  In "Ana\'s cat": Ana → cat\n'
    assert sdp("explain", "poss") == (0, expected, "")


def test_no_label_lists_them_all(sdp):
    assert [line.split()[0] for line in sdp("explain").out.splitlines()] == list(LABELS)


@pytest.mark.parametrize(("typed", "label"), [("arg1", "ARG1"), (" bv", "BV"), ("root", "top")])
def test_other_spellings(typed, label):
    assert explain(typed) == explain(label)


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("verb_arg2", ["in PAS, from a verb to its object"]),
        ("ACT-arg", ["in PSD, the actor", "-arg marks"]),
        ("CONJ.member", ["in PSD, a coordination", "one member"]),
        ("B-R-ARGM-LOC", ["in PropBank, where", "first word", "relative pronoun"]),
        ("ARG1", ["ARG1: the doer", "in PropBank, what is acted on"]),
        ("LOC", ["loc: time, place", "in PSD, where"]),
    ],
)
def test_the_other_schemes(label, parts):
    assert [part for part in parts if part not in explain(label)] == []


@pytest.mark.parametrize("scheme", ["pas", "PSD", "PropBank"])
def test_every_label_that_a_scheme_lists_is_explained(scheme):
    labels = [line.split()[0] for line in explain(scheme).splitlines()]
    assert len(labels) > 20
    assert all(f"in {scheme.lower()}," in explain(label).lower() for label in labels)


@pytest.mark.parametrize("name", ["scoring/psd.gold.sdp", "corpora/propbank-ewt/dev.jsonl.gz"])
def test_every_label_of_real_psd_and_propbank(shared, name):
    labels = {edge.label for sentence in read(shared / name) for edge in sentence.edges}
    assert len(labels) > 40
    assert all(f"{label}: in P" in explain(label) for label in labels - {"root"})


def test_any_conjunction():
    assert '"tea as well as coffee": tea → coffee' in explain("_as+well+as_c")


def test_a_frame_is_explained_from_its_parts():
    first, *slots = explain("v_to:e-i-h").splitlines()
    assert "a verb in its sense 'to'" in first
    assert [slot.split(maxsplit=1)[1] for slot in slots] == [
        "the word itself is an event or state",
        "ARG1 is a thing or an event",
        "ARG2 is a clause",
    ]


@pytest.mark.parametrize("label", ["ARG", "", "nsubj:pass", "_[]_"])
def test_an_unknown_label(label):
    with pytest.raises(SdpError, match=r"Unknown label.*Choose from: top, ARG1"):
        explain(label)


def test_the_manuals_table_agrees():
    rows = re.findall(
        r"^\| `(\S+)` \| (.+) \| (.+) \|$", (ROOT / "docs/graphs.md").read_text(), re.M
    )
    marked = str.maketrans("[]", "**")
    assert len(rows) > 5
    for name, *shown in rows:
        assert shown == [LABELS[name].meaning, LABELS[name].example.translate(marked)]


def test_every_label_and_frame_of_real_dm(shared):
    sentences = list(read(shared / "scoring" / "dm.gold.sdp"))
    names = {edge.label for sentence in sentences for edge in sentence.edges}
    names |= {token.frame for sentence in sentences for token in sentence.tokens if token.frame}
    assert len(names) > 100
    assert all(explain(name).startswith(name) for name in names - {"root"})
