import gzip
import json
from dataclasses import replace

import pytest

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import output_format, read, write
from sdp_gnn.data_utils.formats.writing import OUTPUT_FORMATS
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from tests.data_utils.formats.samples import (
    ANNOTATED,
    CONLLU,
    MRP,
    SDP,
    SDP_2014,
    graphs,
    save,
    table,
)


@pytest.mark.parametrize("format", ANNOTATED)
def test_own_format_comes_back_byte_for_byte(tmp_path, format, caplog):
    write(read(save(tmp_path, ANNOTATED[format])), tmp_path / "out.gz")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == ANNOTATED[format]
    assert not caplog.text


@pytest.mark.parametrize("format", ["sdp", "sdp2014", "conllu", "conll2016"])
def test_copies_are_rendered_as_they_were_read(tmp_path, format):
    copies = [replace(sentence) for sentence in read(save(tmp_path, ANNOTATED[format]))]
    assert not any(sentence.extras.source for sentence in copies)
    write(copies, tmp_path / "out")
    assert (tmp_path / "out").read_text() == ANNOTATED[format]


@pytest.mark.parametrize(
    "name", ["redwoods-dm", "ud-english-ewt", "ud-finnish-tdt", "ud-tamil-ttb"]
)
def test_real_corpora_are_rendered_as_they_were_read(shared, tmp_path, name):
    (path,) = (shared / "corpora" / name).glob("*dev*.gz")
    write(map(replace, read(path)), tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == gzip.decompress(path.read_bytes())


@pytest.mark.parametrize("content", [SDP, SDP_2014, "#SDP 2015\n"])
def test_sdp_survives_conllu(tmp_path, content, caplog):
    write(read(save(tmp_path, content)), tmp_path / "out.conllu")
    write(read(tmp_path / "out.conllu"), tmp_path / "out.sdp")
    assert (tmp_path / "out.sdp").read_text() == content
    assert not caplog.text


def test_conllu_is_as_supar_reads_it(tmp_path):
    write(list(read(save(tmp_path, SDP)))[2:], tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == table("""
        # sent_id = 20000003
        1 tea tea _ NN _ _ _ 0:root Frame=n:x
        2 milk milk _ NN _ _ _ 1:_and_c Frame=n:x
    """)


def test_mrp_has_the_nodes_and_edges_of_the_official_conversion(shared, tmp_path):
    for name in ("dm", "psd"):
        write(read(shared / "scoring" / f"{name}.gold.sdp"), tmp_path / "out.mrp")
        official = (shared / "scoring" / f"{name}.gold.mrp").read_text().splitlines()
        for lines in zip((tmp_path / "out.mrp").read_text().splitlines(), official, strict=True):
            ours, theirs = (
                (
                    [record[key] for key in ("id", "flavor", "framework")],
                    record.get("tops", []),
                    [{**node, "anchors": None} for node in record["nodes"]],
                    sorted(tuple(edge.values()) for edge in record["edges"]),
                )
                for record in map(json.loads, lines)
            )
            assert ours == theirs


def test_a_parse_replaces_the_graph_and_keeps_the_rest(tmp_path):
    sentence = next(read(save(tmp_path, CONLLU)))
    write([sentence.with_graph([Edge(0, 1, "root"), Edge(1, 6, "new")])], tmp_path / "out")
    before, after = (
        [line.split("\t") for line in text.split("\n\n")[0].splitlines()]
        for text in (CONLLU, (tmp_path / "out").read_text())
    )
    assert [row[:8] + row[9:] for row in after] == [row[:8] + row[9:] for row in before]
    deps = {row[0]: row[8] for row in after[3:] if row[8] != "_"}
    assert deps == {"1": "0:root", "6": "1:new", "6.1": "3:conj"}


def test_pred_follows_the_new_edges(tmp_path):
    sentence = list(read(save(tmp_path, SDP)))[1]
    write(
        [sentence.with_graph([Edge(2, 1, "x")]).with_layer("frames", [None, "f"])], tmp_path / "out"
    )
    assert (tmp_path / "out").read_text() == table(
        "#SDP 2015\n#20000002\n1 Rain rain VB - - _ x\n2 ! _ . - + f _"
    )


def test_a_parse_keeps_mrp_keys_and_properties(tmp_path):
    (sentence,) = read(save(tmp_path, MRP))
    write([sentence.with_graph([Edge(2, 3, "x")])], tmp_path / "out")
    record = json.loads((tmp_path / "out").read_text())
    assert (record["framework"], record["time"]) == ("psd", "2019-04-09")
    assert (record["input"], record["tops"]) == (sentence.text, [])
    assert record["nodes"][0]["properties"] == ["pos", "carg"]
    assert record["nodes"][1]["anchors"] == [{"from": 5, "to": 9}]


@pytest.mark.parametrize("format", ANNOTATED)
@pytest.mark.parametrize("wanted", [True, False])
def test_probabilities_on_request(tmp_path, format, wanted):
    edges = [Edge(0, 2, "root", 0.75), Edge(2, 1, "x", 0.5), Edge(3, 1, "y", 0.625)]
    sentence = Sentence((Token("a"), Token("b"), Token("c")), tuple(edges))
    write([sentence], tmp_path / "out", format=format, probabilities=wanted)
    (found,) = read(tmp_path / "out")
    assert sorted(found.edges) == [edge if wanted else Edge(*edge[:3]) for edge in edges]
    write([found.with_graph([])], tmp_path / "again", probabilities=True)
    assert "0.5" not in (tmp_path / "again").read_text()


def test_losses_are_named(tmp_path, caplog):
    write(read(save(tmp_path, CONLLU)), tmp_path / "out.sdp")
    for name in ("parallel edges", "multiword", "empty nodes", "UPOS (2 sentences)", "FEATS"):
        assert name in caplog.text
    assert "frames" not in caplog.text
    assert graphs(read(tmp_path / "out.sdp"))[0][2].count(Edge(3, 4, "obj")) == 1


@pytest.mark.parametrize(
    ("path", "read_format", "expected"),
    [
        ("-", "mrp", "mrp"),
        ("-", "text", "conllu"),
        ("a.txt", "conll2016", "conll2016"),
        ("a.conllu", "conll2016", "conllu"),
        ("a.SDP.gz", "conllu", "sdp"),
        ("a.sdp", "sdp2014", "sdp2014"),
    ],
)
def test_output_format(path, read_format, expected):
    assert output_format(path, read_format) == expected


@pytest.mark.parametrize("form", ["a\tb", "a\nb", ""])
def test_what_cannot_be_read_back_is_refused_and_the_old_file_stays(tmp_path, form):
    path = save(tmp_path, SDP, "out.sdp")
    with pytest.raises(SdpError, match="tab or a line break"):
        write([Sentence((Token("fine"),)), Sentence((Token(form),))], path)
    assert path.read_text() == SDP
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("label", ["_", " _", ""])
@pytest.mark.parametrize("format", [*ANNOTATED, "jsonl"])
def test_no_label_vanishes(tmp_path, format, label):
    sentence = Sentence((Token("a"), Token("b")), (Edge(1, 2, label),))
    if format == "jsonl" or (label and format in ("conllu", "mrp")):
        write([sentence], tmp_path / "out", format=format)
        assert next(read(tmp_path / "out")).edges == sentence.edges
    else:
        with pytest.raises(SdpError, match="means no edge"):
            write([sentence], tmp_path / "out", format=format)


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_a_sentence_with_no_words_reads_back_or_is_refused(tmp_path, format):
    if format in ("jsonl", "propbank"):
        write([Sentence(())], tmp_path / "out", format=format)
        assert [sentence.forms for sentence in read(tmp_path / "out")] == [[]]
    else:
        with pytest.raises(SdpError, match="a sentence with no words"):
            write([Sentence(())], tmp_path / "out", format=format)
