from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.viz.panels import distance, judge
from tests.viz.inspection import sentence_of

EDGES = st.sets(st.tuples(st.integers(0, 2), st.integers(1, 2), st.sampled_from("xyz")))


@given(EDGES, EDGES)
def test_verdicts_account_for_every_edge_once(gold, system):
    verdicts = judge(sentence_of("a b", *gold), sentence_of("a b", *system))
    assert Counter(v[:3] for v in verdicts if v.kind != "extra") == Counter(gold)
    found = Counter((*v[:2], v.system_label) for v in verdicts if v.kind != "missing")
    assert found == Counter(system)
    assert {v[:3] for v in verdicts if v.kind == "correct"} == gold & system
    missing, extra = ({v[:2] for v in verdicts if v.kind == kind} for kind in ("missing", "extra"))
    assert not missing & extra


def test_a_wrong_label_counts_once_and_a_reversed_edge_twice():
    gold = sentence_of("a b", (1, 2, "x"))
    assert distance(gold, sentence_of("a b", (1, 2, "y"))) == 1
    assert distance(gold, sentence_of("a b", (2, 1, "x"))) == 2


@pytest.mark.parametrize(("words", "found"), [("a c", "'c'"), ("a", "absent")])
def test_other_words_are_refused(words, found):
    with pytest.raises(SdpError, match=f"word 2 is {found}, but 'b'"):
        judge(sentence_of("a b"), sentence_of(words))
