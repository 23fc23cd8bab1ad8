import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn import Edge, Sentence, Token, score, write
from sdp_gnn.data_utils.metrics import breakdown, headline, labelled_f1, paired_bootstrap
from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.data_utils.metrics.official import labelled_totals
from sdp_gnn.data_utils.spans import Proposition, Span, with_propositions
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.graph import GraphHead

WORDS = "Prices , Kim said , went up"


def labelled(*predicates, words=WORDS):
    """Each predicate is its word, its sense, and any number of (start, end, role)."""
    found = [
        Proposition(word, sense, [Span(word, *span) for span in spans])
        for word, sense, *spans in predicates
    ]
    return with_propositions(Sentence(tuple(map(Token, words.split()))), found)


SAID = (4, "say.01", (1, 1, "ARG1"), (3, 3, "ARG0"), (6, 7, "C-ARG1"))
GOLD = labelled(SAID, (6, "go.01", (1, 1, "ARG1"), (7, 7, "C-V")))


@st.composite
def predicates(draw):
    found = {}
    for word in draw(st.sets(st.sampled_from([1, 7]))):
        cuts = sorted(draw(st.sets(st.integers(3, 6), max_size=3)) | {2, 7})
        roles = st.sampled_from([None, "ARG0", "R-ARG0"])
        spans = [(a, b - 1, draw(roles)) for a, b in pairwise(cuts)]
        found[word] = (draw(st.sampled_from(["a.01", "a.02"])), *(x for x in spans if x[2]))
    return found


@given(st.lists(st.tuples(predicates(), predicates()), max_size=3))
def test_the_figures_are_those_of_a_plain_comparison_of_sets(pairs):
    anchor = {1: ("a.01", (2, 3, "ARG0"))}
    sides = list(zip((anchor, anchor), *pairs, strict=True))
    gold, system = ([labelled(*((k, *v) for k, v in s.items())) for s in side] for side in sides)
    wanted, found = ({(n, k): v for n, s in enumerate(x) for k, v in s.items()} for x in sides)
    right, given = ({(k, *x) for k, v in side.items() for x in v[1:]} for side in (wanted, found))
    both = wanted.keys() & found.keys()

    scores = score(gold, system)
    f1 = 2 * len(right & given) / (len(right) + len(given))
    assert headline(scores) == labelled_f1(gold, system) == f1
    assert GraphHead.fit(ModelConfig(), gold, None).score(gold, system)["LF"] == f1
    assert scores["spans"]["LP"] == len(right & given) / len(given)
    assert scores["spans"]["perfect"] == sum(wanted[k][1:] == found[k][1:] for k in both) / len(
        wanted
    )
    assert scores["predicates"]["F"] == 2 * len(both) / (len(wanted) + len(found))
    n_senses = sum(wanted[k][0] == found[k][0] for k in both)
    assert scores["predicates"]["sense_accuracy"] == n_senses / len(both)
    assert paired_bootstrap(gold, [gold], [system], n_samples=1).system == pytest.approx(f1)
    for by in ("label", "edge-length", "sentence-length"):
        rows = breakdown(gold, system, by=by)
        assert sum(row["gold"] for row in rows) == len(right)
        assert sum(row["correct"] for row in rows) == len(right & given)


@pytest.mark.parametrize(
    ("spans", "counts"),
    [
        (SAID[2:], (2, 2, 2)),
        ([(1, 1, "ARG1"), (3, 3, "ARG0")], (2, 2, 1)),  # one piece is not the argument
        ([(1, 1, "ARG1"), (6, 7, "ARG1")], (2, 2, 0)),
        ([(1, 1, "ARG1"), (6, 6, "C-ARG1")], (2, 1, 0)),
        ([(1, 1, "C-ARG1"), (3, 3, "C-ARG0"), (6, 7, "C-ARG1")], (2, 2, 2)),  # with nothing before
        ([(5, 5, "C-V")], (2, 0, 0)),
    ],
)
def test_pieces_are_counted_as_by_srl_eval(spans, counts):
    assert labelled_totals([labelled(SAID)], [labelled((4, None, *spans))]) == Matches(*counts)


def test_a_span_with_an_end_that_the_gold_lacks_still_counts_against_the_system():
    words = "Pri ces , Kim said , went up"
    system = labelled((5, "say.02", (1, 3, "ARG1"), (4, 4, "ARG0")), (7, "go.01"), words=words)
    scores = score([GOLD], [system])
    assert labelled_totals([GOLD], [system]) == Matches(3, 2, 1)
    assert scores["predicates"] == {"P": 1, "R": 1, "F": 1, "sense_accuracy": 0.5}


@pytest.mark.parametrize("by_span", [False, True])
def test_a_span_that_hangs_from_the_root_is_one_wrong_argument(by_span):
    system = GOLD.with_graph([*GOLD.edges, Edge(0, 2, "S-ARG0")])
    assert score([GOLD], [system], by_span=by_span)["spans"]["LP"] == 3 / 4


def test_roles_beside_another_graph_are_found_but_do_not_hide_predicted_ones():
    assert labelled_f1([GOLD], [labelled(SAID).with_layer("roles", GOLD.edges)]) == 0.8
    assert labelled_f1([GOLD], [GOLD.with_graph([]).with_layer("roles", GOLD.edges)]) == 1


def test_the_commands_count_spans_in_files_of_any_layout(sdp, tmp_path):
    gold, system, longer = (tmp_path / name for name in ("gold.jsonl", "system.props", "a.props"))
    write([GOLD], gold, format="propbank")
    write([labelled(SAID, (7, "up.01", (1, 1, "ARG1")))], system)
    figures = json.loads(sdp("score", gold, system, "--json").out)
    assert (figures["spans"]["LF"], figures["predicates"]) == (2 / 3, dict.fromkeys("PRF", 0.5))
    assert "scored as PropBank" in sdp("score", gold, system).out
    table = [line.split() for line in sdp("check", gold).out.splitlines()]
    assert all(row in table for row in (["predicates", "2"], ["spans", "5"], ["senses", "2"]))
    refused = sdp("train", "--train", system, "--dev", system, "--out", tmp_path / "run")
    assert "a props file has no words" in refused.err
    write([labelled(SAID, words=f"{WORDS} .")], longer)
    assert "a.props:1: this sentence has 8 words" in sdp("score", gold, longer).err
