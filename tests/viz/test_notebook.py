from xml.etree import ElementTree

from sdp_gnn.viz.graphs import sentence_svg
from tests.viz.inspection import sentence_of


def test_words_stay_text_in_the_page():
    svg = sentence_svg(sentence_of("<script> bark", (2, 1, "ARG1")))
    assert svg.startswith("<svg")
    assert {"<script>", "bark", "ARG1"} <= set(ElementTree.fromstring(svg).itertext())


def test_too_many_words_or_edges_leave_the_repr_to_be_shown():
    assert sentence_svg(sentence_of(["word"] * 501)) is None
    edges = [(head, word, "ARG1") for head in range(1, 34) for word in range(1, 34)]
    assert sentence_svg(sentence_of(["word"] * 33, *edges)) is None


def test_a_sentence_shows_itself():
    sentence = sentence_of("dogs bark", (2, 1, "ARG1"))
    assert "ARG1" in set(ElementTree.fromstring(sentence._repr_svg_()).itertext())
