from sdp_gnn.data_utils.formalisms import (
    has_converter_orphans,
    known_representation,
    shown_representation,
    with_orphans,
    without_orphans,
)
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.models.events.glossary.labels import LABELS
from tests.data_utils.formats.samples import CONLLU, SDP, save
from tests.data_utils.metrics.graphs import graph


def test_headless_words_hang_on_the_first_of_them(tmp_path):
    sentence = next(read(save(tmp_path, SDP)))
    real = {edge for edge in sentence.edges if edge.head}
    converted = with_orphans(sentence)
    assert set(converted.edges) == real | {Edge(0, 2, "root"), Edge(2, 3, "orphan")}
    assert has_converter_orphans(converted)
    assert set(without_orphans(converted).edges) == real


def test_reading_warns_once(tmp_path, caplog):
    write(map(with_orphans, read(save(tmp_path, SDP))), tmp_path / "out.conllu")
    assert sum(map(has_converter_orphans, read(tmp_path / "out.conllu"))) == 2
    assert caplog.text.count("--without-orphans") == 1


def test_uds_own_relation_is_left_alone(tmp_path, caplog):
    sentence = next(read(save(tmp_path, CONLLU)))
    assert Edge(6, 7, "orphan") in without_orphans(sentence).edges
    assert not caplog.text


def test_no_label_of_dm_is_taken_for_another_formalisms():
    shown = {shown_representation(graph(2, (1, 2, label))) for label in LABELS}
    assert shown == {"dm", None}


def test_every_label_of_dm_is_known():
    labels = {*LABELS, "_as+well+as_c", "_together-with_c"} - {"top"}
    assert {known_representation([graph(2, (1, 2, label))]) for label in labels} == {"dm"}


def test_a_complementisers_label_shows_pas_and_a_comparisons_shows_dm():
    truth = {"comp_ARG1": "pas", "comp_MOD": "pas", "comp_so": "dm", "comp_not+too": "dm"}
    for label, name in truth.items():
        sentence = graph(2, (1, 2, label))
        assert shown_representation(sentence) == known_representation([sentence]) == name
