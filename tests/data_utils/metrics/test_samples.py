"""Our own small files. The DM figures are worked out by hand; the others are official scorers'."""

import json
import pickle
from pathlib import Path

import pytest

from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.metrics import labelled_f1, score
from tests.data_utils.metrics.graphs import graph

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture
def run(sdp, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    return lambda line: sdp(*line.split()).out


def counts(output):
    figures = json.loads(output)
    return {
        key.removesuffix("_counts"): (value["gold"], value["system"], value["correct"])
        for key, value in figures.items()
        if key.endswith("_counts")
    }


def test_semeval_2015(run):
    figures = json.loads(run("score dm.gold.sdp dm.system.sdp --json"))
    keys = ["LF", "UF", "LM", "UM", "PF", "FF"]
    assert list(figures) == ["with_tops", "without_tops"]
    assert [figures["with_tops"][k] for k in keys] == [5 / 7, 6 / 7, 0.5, 0.5, 2 / 3, 1 / 3]
    assert [figures["without_tops"][k] for k in keys] == [4 / 5, 1, 0.5, 1, 2 / 3, 1 / 3]


def test_semeval_2016_leaves_out_punctuation_and_has_non_local_figures(run):
    figures = json.loads(run("score 2016.gold.conll 2016.system.conll --json"))["with_tops"]
    keys = ["LP", "LR", "LF", "NLF", "UP", "UR", "UF", "NUF", "LM", "UM"]
    official = [58.33, 63.64, 60.87, 57.14, 83.33, 90.91, 86.96, 85.71, 33.33, 66.67]
    assert [round(100 * figures[key], 2) for key in keys] == official
    files = (read(SAMPLES / f"2016.{side}.conll") for side in ("gold", "system"))
    assert labelled_f1(*files) == figures["LF"]
    table = run("score 2016.gold.conll 2016.system.conll --by label")
    assert table.startswith("scored as SemEval 2016")
    assert "mPunc" not in table
    as_2015 = run("score 2016.gold.conll 2016.system.conll --representation dm --json")
    assert json.loads(as_2015)["with_tops"]["LF"] == 7 / 13


def test_equal_words_get_eval_pys_figures_unless_asked_to_collapse(run):
    command = "score ud.gold.conllu ud.system.conllu"
    assert counts(run(f"{command} --json")) == {"ELAS": (15, 19, 13), "EULAS": (15, 19, 14)}
    assert "empty nodes are left out" in run(command)
    collapsed = {"ELAS": (18, 19, 13), "EULAS": (18, 19, 14)}
    assert counts(run(f"{command} --json --collapse")) == collapsed
    same = {"Tokens": (16, 16, 16), "Sentences": (3, 3, 3), "Words": (18, 18, 18)}
    assert counts(run(f"{command} --json --by-span")) == same | collapsed


def test_other_words_get_the_iwpt_figures(run):
    command = "score ud.gold.conllu ud.from-text.conllu"
    assert counts(run(f"{command} --json")) == {
        "Tokens": (16, 14, 10),
        "Sentences": (3, 3, 0),
        "Words": (18, 16, 13),
        "ELAS": (18, 16, 9),
        "EULAS": (18, 16, 10),
    }
    assert "Empty nodes were collapsed" in run(command)
    assert counts(run(f"{command} --json --no-collapse"))["ELAS"] == (15, 16, 9)


def test_semantic_graphs_over_other_words(run):
    output = run("score dm.gold.sdp dm.from-text.sdp --json --by edge-length")
    figures = json.loads(output)
    assert counts(output) == {"Tokens": (7, 9, 6), "Sentences": (2, 1, 0), "Words": (7, 9, 6)}
    assert [figures["with_tops"][k] for k in ("LF", "LM", "PF", "FF")] == [5 / 7, 0.5, 2 / 3, 2 / 3]
    rows = [list(row.values())[:4] for row in figures["breakdowns"]["edge-length"]]
    assert rows == [["1", 3, 3, 2], ["2", 1, 2, 1], ["3", 1, 1, 1]]


def test_a_comparison_collapses_for_both_systems_or_for_neither(run):
    output = run("compare ud.gold.conllu ud.system.conllu ud.from-text.conllu --samples 9 --json")
    assert (json.loads(output)["baseline"], json.loads(output)["system"]) == (26 / 37, 18 / 34)


def test_a_comparison_by_label_lists_the_confusions(run):
    command = "compare dm.gold.sdp dm.system.sdp dm.gold.sdp --samples 9 --by label"
    figures = json.loads(run(f"{command} --json"))
    first = {"group": "ARG1", "gold": 3, "baseline": 0.8, "system": 1, "difference": 0.2}
    assert {key: figures["breakdowns"]["label"][0][key] for key in first} == pytest.approx(first)
    assert figures["confusions"] == [
        {"gold": "ARG1", "predicted": "ARG2", "baseline": 1, "system": 0}
    ]
    rows = [line.split() for line in run(command).splitlines()]
    assert ["ARG1", "3", "100.00", "66.67", "80.00", *["100.00"] * 3, "+20.00"] in [
        r[:9] for r in rows
    ]
    assert rows[-1] == ["ARG1", "ARG2", "1", "0"]


def test_confusions_come_commonest_first_and_need_the_right_words():
    gold = graph(4, (1, 2, "BV"), (1, 3, "ARG1"), (1, 4, "ARG1"), (2, 3, "loc"))
    system = graph(4, (1, 2, "poss"), (1, 3, "ARG2"), (1, 4, "ARG2"), (3, 2, "mwe"))
    rows = score([gold], [system], confusions=5)["confusions"]
    assert [list(row.values()) for row in rows] == [["ARG1", "ARG2", 2], ["BV", "poss", 1]]
    assert score([gold], [system], confusions=1)["confusions"] == rows[:1]


@pytest.mark.parametrize(
    ("label", "representation", "heading"),
    [
        ("ARG1", None, "scored as DM"),
        ("ACT-arg", None, "scored as PSD"),
        ("Agt", None, "all labels scored alike"),
        ("ACT-arg", "dm", "all labels scored alike"),
        ("AGENT", None, "by the rules of PSD"),
    ],
)
def test_a_table_is_headed_by_a_representation_only_if_it_has_its_labels(
    label, representation, heading
):
    gold = [graph(2, (1, 2, label))]
    assert score(gold, gold, representation=representation).report().startswith(heading)


def test_scores_are_a_dict_that_a_notebook_shows_as_a_table():
    gold = [graph(2, (1, 2, "<script>&"))]
    scores = score(gold, gold, by=["label"])
    assert json.loads(json.dumps(scores)) == scores
    page = pickle.loads(pickle.dumps(scores))._repr_html_()
    assert "<td>100.00</td>" in page
    assert "<td>&lt;script&gt;&amp;</td>" in page
