import csv
import json
from pathlib import Path

import pytest

from sdp_gnn import load
from sdp_gnn.data_utils.formats import write
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from sdp_gnn.models.events.finding import find_predicates
from tests.models.events.graphs import COMMITTEE, REPORT, with_roles

TEXT = "The baker repaired a boat. Chen slept."
# No parser would make the boat the repairer.
ODD = Sentence(
    (
        Token("Chen", "Chen", "NNP"),
        Token("repaired", "repair", "VBD"),
        Token("boats", "boat", "NNS"),
    ),
    (Edge(0, 2, "root"), Edge(2, 3, "ARG1"), Edge(2, 1, "ARG2")),
    id="1",
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text(TEXT)
    write([ODD, Sentence(ODD.tokens, id="2")], "gold.sdp")


def rows(result):
    assert result.status == 0, result.err
    return list(map(json.loads, result.out.splitlines()))


def test_text_is_parsed(sdp, plain):
    expected = [p for sentence in load(plain).parse(TEXT) for p in find_predicates(sentence)]
    assert sdp("extract", "notes.txt", "--model", plain, "-o", "out.csv").status == 0
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        found = [(row["file"], row["word"], row["ARG1"]) for row in csv.DictReader(file)]
    assert found == [("notes.txt", p.word, p.text("ARG1")) for p in expected] != []


def test_a_files_own_graphs_are_used(sdp):
    odd = with_roles(ODD, "repaired repair.01: ARG0 boats, ARG1 Chen")
    write([odd, odd, Sentence(ODD.tokens, id="2")], "gold.conllu")
    result = sdp("extract", "gold.conllu", "--to", "jsonl")
    assert [row["arguments"][0]["text"] for row in rows(result)] == ["boats", "boats", "Chen"]
    assert result.err.count("using the input's own graphs. Give --model") == 1


@pytest.mark.parametrize("option", [("--model", "english"), ("--threshold", 0.4)])
def test_a_choice_of_model_parses_them_afresh(sdp, option):
    result = sdp("extract", "gold.sdp", "--to", "jsonl", *option)
    assert {row["sentence_id"] for row in rows(result)} == {"1", "2"}
    assert "own graphs" not in result.err


def test_a_records_fields_come_through(sdp):
    Path("news.csv").write_text(f"source,text\nwire,{TEXT}\n")
    found = rows(sdp("extract", "news.csv", "--field", "text", "--to", "jsonl"))
    assert {json.dumps(row["record"]) for row in found} == {'{"source": "wire"}'}


def test_a_wrong_output_is_refused_first(sdp):
    assert (
        "end the name with .csv" in sdp("extract", "notes.txt", "-o", "a.xlsx", "--model", "x").err
    )
    assert "is also the input" in sdp("extract", "notes.txt", "-o", "notes.txt", "--force").err


def test_a_choice_of_rows(sdp):
    write([COMMITTEE, REPORT], "two.jsonl")

    def lemmas(*options):
        return [
            row["lemma"] for row in rows(sdp("extract", "two.jsonl", "--to", "jsonl", *options))
        ]

    assert lemmas() == ["want", "hire", "train", "approve"]
    assert lemmas("--all") == ["want", "hire", "train", "new", "approve"]
    assert lemmas("--status", "fact") == ["want"]
    assert lemmas("--status", "Untrue, fact") == lemmas("--status", "fact", "--status", "untrue")
    assert "report" not in sdp("extract", "two.jsonl", "--status", "fact").out
    assert "Choose from: fact, untrue" in sdp("extract", "two.jsonl", "--status", "true").err
