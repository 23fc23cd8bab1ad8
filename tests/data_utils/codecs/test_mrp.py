import json
from datetime import date
from operator import itemgetter

import pytest

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from tests.data_utils.formats.samples import MRP, save

triple = itemgetter("source", "target", "label")


def headers(path):
    records = map(json.loads, path.read_text().splitlines())
    return [(record["framework"], record["flavor"], record["time"]) for record in records]


@pytest.mark.parametrize(
    ("content", "time"), [(MRP, "2019-04-09"), ('{"id": 7, "input": "Dogs bark."}', "1970-01-01")]
)
def test_a_parse_gets_the_framework_of_its_own_labels(tmp_path, content, time):
    (sentence,) = read(save(tmp_path, content))
    write([sentence.with_graph([Edge(2, 1, "ARG1")])], tmp_path / "out")
    assert headers(tmp_path / "out") == [("dm", 0, time)]


@pytest.mark.parametrize(
    ("label", "framework"), [("PAT-arg", "psd"), ("verb_ARG1", "pas"), ("obl:in", "ud")]
)
def test_graphs_with_no_edges_follow_the_others(tmp_path, label, framework):
    graphs = [(), (Edge(1, 1, label),), ()]
    write([Sentence((Token("a"),), edges) for edges in graphs], tmp_path / "out.mrp")
    assert [header[0] for header in headers(tmp_path / "out.mrp")] == [framework] * 3


@pytest.mark.parametrize("form", ["\xa0", "\u3000", " "])
def test_a_word_may_be_a_space(tmp_path, form):
    sentence = Sentence((Token("a"), Token(form), Token("b")), (Edge(1, 2, "ARG1"),))
    write([sentence], tmp_path / "out.mrp")
    (found,) = read(tmp_path / "out.mrp")
    assert (found.forms, found.edges) == (sentence.forms, sentence.edges)


@pytest.mark.parametrize("separator", ["\x85", "\u2028", "\u2029"])
def test_a_graph_is_one_line_whatever_separates_its_words(tmp_path, separator):
    sentence = Sentence((Token("Dogs"), Token("bark")), text=f"Dogs{separator}bark")
    write([sentence], path := tmp_path / "out.mrp")
    [line] = path.read_text(encoding="utf-8").splitlines()
    assert json.loads(line)["input"] == sentence.text


@pytest.mark.parametrize("name", ["dm", "psd"])
def test_graphs_have_what_mtool_requires_and_the_mrp_tasks_own_edges(shared, tmp_path, name):
    write(read(shared / "scoring" / f"{name}.gold.sdp"), path := tmp_path / "out.mrp")
    official = (shared / "scoring" / f"{name}.gold.mrp").read_text().splitlines()
    truths = {truth["id"]: truth for truth in map(json.loads, official)}
    for graph in map(json.loads, path.read_text().splitlines()):
        assert (graph["framework"], graph["flavor"], type(graph["flavor"])) == (name, 0, int)
        assert date.fromisoformat(graph["time"]) and isinstance(graph["input"], str)
        ends = [edge[end] for edge in graph["edges"] for end in ("source", "target")]
        assert {*ends, *graph["tops"]} == {node["id"] for node in graph["nodes"]}
        for node in graph["nodes"]:
            [anchor] = node["anchors"]
            assert 0 <= anchor["from"] < anchor["to"] <= len(graph["input"])
            assert (type(node["id"]), type(node["label"])) == (int, str)
            assert len(node["properties"]) == len(node["values"])
        truth = truths.pop(graph["id"])
        assert sorted(map(triple, graph["edges"])) == sorted(map(triple, truth["edges"]))
        assert sorted(graph["tops"]) == sorted(truth.get("tops", []))
    assert not truths


@pytest.mark.parametrize("identifier", [[1], {"n": 1}, True])
def test_an_id_that_is_no_text_or_number_is_refused(tmp_path, identifier):
    path = save(tmp_path, json.dumps({"id": identifier, "input": "Dogs bark"}), "in.mrp")
    with pytest.raises(SdpError, match=r'in\.mrp:1: "id" is .*of the wrong type'):
        list(read(path))
