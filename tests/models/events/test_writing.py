import csv
import gzip
import json
from dataclasses import replace

import pytest

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.events.writing import write_predicates
from tests.models.events.graphs import COMMITTEE, REPORT, graph, predicates


def csv_rows(sentences, tmp_path):
    write_predicates(sentences, tmp_path / "a.CSV")
    assert (tmp_path / "a.CSV").read_bytes().startswith(b"\xef\xbb\xbflemma,status,ARG1,ARG2,")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def with_record(sentence, **fields):
    return replace(sentence, record=fields)


def test_the_table(capsys):
    write_predicates([replace(REPORT, path="a.txt", line=3), graph("Hello", "top Hello")])
    assert capsys.readouterr().out == (
        "a.txt:3: The report was not approved by the board .\n"
        "  predicate  status        ARG1       ARG2\n"
        "  approve    untrue (not)  the board  The report\n"
        "\nHello\n  (no predicates)\n"
    )


def test_a_row_without_a_status_shows_none(capsys, tmp_path):
    write_predicates([unjudged := REPORT.with_layer("statuses", None)])
    assert capsys.readouterr().out.splitlines()[2].split()[:3] == ["approve", "negated", "the"]
    rows = csv_rows([unjudged, REPORT], tmp_path)
    assert [(x["status"], x["status_probability"]) for x in rows] == [("", ""), ("untrue", "0.75")]


def test_text_stays_text_in_a_terminal(capsys):
    write_predicates([graph("[bold]\x1b[2J:smile: sang/VBD", "sang ARG1 [bold]\x1b[2J:smile:")])
    assert capsys.readouterr().out.count("[bold] [2J:smile:") == 2


@pytest.mark.parametrize("format", ["table", "jsonl"])
def test_a_sentence_is_written_before_the_next_is_read(format, capsys):
    def sentences():
        yield REPORT
        assert "approve" in capsys.readouterr().out
        yield COMMITTEE

    write_predicates(sentences(), format=format)
    assert "hire" in capsys.readouterr().out


def test_json_lines_read_back(tmp_path):
    sentence = with_record(replace(COMMITTEE, path="a.txt", line=3, id="7"), year=2020)
    write_predicates([sentence], tmp_path / "a.jsonl.gz")
    rows = list(
        map(json.loads, gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines())
    )
    source = ("file", "line", "sentence_id", "sentence", "offset", "record")
    assert [[row.pop(key) for key in source] for row in rows] == 3 * [
        ["a.txt", 3, "7", " ".join(COMMITTEE.forms), 0, {"year": 2020}]
    ]
    assert rows == [one.to_dict() for one in predicates(COMMITTEE)]


def test_csv_has_a_row_a_predicate_and_every_records_fields(tmp_path):
    rows = csv_rows([COMMITTEE, with_record(REPORT, year=-5, lemma="x", tags=["é"])], tmp_path)
    assert [row["lemma"] for row in rows] == ["want", "hire", "train", "approve"]
    links = [(row["row"], row["parent_row"], row["status"], row["cue"]) for row in rows]
    assert links == [
        ("1", "", "fact", ""),
        ("2", "1", "intended", "wants"),
        ("3", "1", "intended", "wants"),
        ("4", "", "untrue", "not"),
    ]
    names = ("ARG1", "negated", "year", "record.lemma", "tags")
    assert [rows[1][name] for name in names] == ["The committee", "false", "", "", ""]
    assert [rows[3][name] for name in names] == ["the board", "true", "-5", "x", '["é"]']


def test_a_row_of_several_lines_gets_the_columns_that_come_later(tmp_path):
    sentences = [with_record(REPORT, note='a,"b"\r\n'), with_record(REPORT, late=0.5, note=None)]
    rows = csv_rows(sentences, tmp_path)
    assert [(row["note"], row["late"]) for row in rows] == [('a,"b"\r\n', ""), ("", "0.5")]


@pytest.mark.parametrize("word", ["=1+1", "+A1", "-1+1", "-1.2*3", "@SUM(A1)"])
def test_text_stays_text_in_a_spreadsheet(word, tmp_path):
    sentence = with_record(graph(f"{word} sang/VBD", f"sang ARG1 {word}"), **{word: f" {word}"})
    [row] = csv_rows([sentence], tmp_path)
    assert (row["ARG1"], row["sentence"]) == (f"'{word}", f"'{word} sang")
    assert row[f"'{word}"] == f"' {word}"


@pytest.mark.parametrize("number", ["-1,200.50", "-1.200,50", "+1", "-.5", "-$3", "-2e-3", "-4%"])
def test_a_number_is_no_formula(number, tmp_path):
    [row] = csv_rows([with_record(graph("Ben sang/VBD", "sang ARG1 Ben"), sum=number)], tmp_path)
    assert row["sum"] == number


def test_an_unknown_extension_is_refused_before_any_work(tmp_path):
    with pytest.raises(SdpError, match=r"a\.xlsx: end the name with \.csv"):
        write_predicates(map(pytest.fail, ["read"]), tmp_path / "a.xlsx")


def test_a_row_of_json_is_one_line_for_every_reader(tmp_path):
    record = {"note": "é\x85a\u2028b\u2029c"}
    write_predicates([replace(REPORT, record=record)], tmp_path / "a.jsonl")
    lines = (tmp_path / "a.jsonl").read_text(encoding="utf-8").splitlines()
    assert lines
    assert [json.loads(line)["record"] for line in lines] == [record] * len(lines)
