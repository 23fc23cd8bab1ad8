import json

import pytest

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from tests.data_utils.formats.samples import ALL, ANNOTATED, MRP, save


def test_a_dict_is_plain_and_short():
    tokens = (Token("Dogs", "dog", span=(0, 4)), Token("bark"))
    sentence = Sentence(tokens, (Edge(2, 1, "ARG1", 0.5),), "7", record={"n": [1]})
    assert sentence.to_dict() == {
        "id": "7",
        "record": {"n": [1]},
        "tokens": [{"form": "Dogs", "lemma": "dog", "span": [0, 4]}, {"form": "bark"}],
        "edges": [{"head": 2, "dependent": 1, "label": "ARG1", "probability": 0.5}],
    }
    assert {Sentence.from_dict(sentence.to_dict())} == {sentence}
    assert repr(sentence) == "<Sentence 7: 'Dogs bark', words=2, edges=1>"
    assert len(repr(Sentence(tokens * 500))) < 100


@pytest.mark.parametrize("format", ALL)
def test_nothing_is_lost(tmp_path, format, caplog):
    sentences = list(read(save(tmp_path, ALL[format])))
    write(sentences, tmp_path / "out", format="jsonl")
    reader = read(tmp_path / "out")
    assert (reader.format, list(reader)) == ("jsonl", sentences)
    assert "no place" not in caplog.text
    if format in ANNOTATED and format != "mrp":
        write(read(tmp_path / "out"), tmp_path / "back", format=format)
        assert (tmp_path / "back").read_text() == ALL[format]


def test_mrp_stays_mrp_under_this_extension(tmp_path):
    write(read(save(tmp_path, MRP, "a.jsonl")), tmp_path / "b.jsonl")
    assert (tmp_path / "b.jsonl").read_text() == MRP


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tokens": None}, '"tokens" is missing'),
        ({"tokens": ["a"]}, "an item of \"tokens\" is 'a', but should be an object"),
        ({"tokens": [{"lemma": "a"}]}, '"form" is missing'),
        ({"tokens": [{"form": "a", "span": [1]}]}, '"span" is .* a list of 2'),
        ({"edges": [{"head": 2, "dependent": 1, "label": "x"}]}, "an edge joins 2 to 1"),
        ({"edges": [{"head": True, "dependent": 1, "label": "x"}]}, '"head" is True'),
        ({"comments": ["no mark"]}, '"comments" does not fit'),
        ({"layers": {"tags": ["NN", "VB"]}}, ".* the layer 'tags' has 2 labels for 1 words"),
    ],
)
def test_a_bad_line_is_named(tmp_path, change, message):
    good = {"tokens": [{"form": "a"}]}
    with pytest.raises(SdpError, match=f"input:2: {message}"):
        list(read(save(tmp_path, f"{json.dumps(good)}\n{json.dumps(good | change)}\n")))


@pytest.mark.parametrize("content", ['[\n {\n  "a": 1\n }\n]', '```\n{"tokens": []}\n```'])
def test_other_json_is_not_taken_for_text(tmp_path, content):
    with pytest.raises(SdpError, match=":1: not valid JSON"):
        list(read(save(tmp_path, content, "a.jsonl")))
