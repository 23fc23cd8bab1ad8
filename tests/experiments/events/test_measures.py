from dataclasses import replace

import pytest

from sdp_gnn.data_utils.formats import write
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.data_utils.spans import Span, span_edges
from sdp_gnn.experiments.events.__main__ import measure
from sdp_gnn.experiments.events.measures import score_genres, score_phrases, score_status
from tests.models.events.graphs import COMMITTEE, REPORT, graph, predicates, with_statuses


@pytest.fixture(autouse=True)
def only_the_given_layers(monkeypatch):
    monkeypatch.setattr(Sentence, "predicates", predicates)


def rated(sentence, **ratings):
    return sentence.with_layer("factuality", map(ratings.get, sentence.forms))


def test_the_status():
    gold = [rated(COMMITTEE, wants=-1, hire=0, train=3, new=3), rated(REPORT, approved=-3)]
    figures = score_status(gold, [COMMITTEE, REPORT])
    assert list(figures.values())[:3] == pytest.approx([4 / 5, 1 / 3, 0])


def test_phrases_are_joined_and_lose_their_prepositions():
    parsed = graph(
        "Ana/NNP and/CC Ben/NNP spoke/VBD to/TO us/PRP today/NN",
        "top spoke, spoke ARG1 Ana ARG2 us, Ana _and_c Ben",
    )
    upos = ["PROPN", "CCONJ", "PROPN", "VERB", "ADP", "PRON", "NOUN"]
    spans = [Span(4, 1, 3, "ARG0"), Span(4, 5, 6, "ARG2"), Span(4, 7, 7, "ARGM-TMP")]
    gold = parsed.with_graph(span_edges([4], spans)).with_layer("upos", upos)
    assert score_phrases([gold], [parsed]) == {
        "verbs' phrases": 0.8,
        "when": 0,
        "nouns' phrases": 0,
    }


GOLD = [replace(COMMITTEE, id="clinic-notes-1"), replace(REPORT, id="news-1")]


def test_statuses_are_scored_by_genre_and_only_where_they_give_a_row():
    gold = [GOLD[0], with_statuses(GOLD[1], "approved untrue", ". fact")]
    parsed = [with_statuses(COMMITTEE, "wants fact", "hire fact", "train intended"), gold[1]]
    figures = score_genres(gold, parsed)
    assert {k: (x["events"], x["accuracy"], x["false_facts"]) for k, x in figures.items()} == {
        "all": (5, 3 / 5, 1 / 3),
        "clinic-notes": (3, 2 / 3, 1 / 2),
        "news": (2, 1 / 2, 0),
    }


def test_the_command_prints_a_line_for_each_genre(tmp_path, capsys):
    write(GOLD, tmp_path / "dev.jsonl")
    measure("statuses", tmp_path)
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()] == [
        *(["genre", "events"], ["all", "4"], ["clinic-notes", "3"], ["news", "1"])
    ]
