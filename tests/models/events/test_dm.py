import json
import pickle
from dataclasses import asdict, replace
from random import Random

import pytest

from sdp_gnn.data_utils.formats import read, sentences_from_text
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from tests.models.events.graphs import (
    COMMITTEE,
    DM,
    REPORT,
    UD,
    assert_consistent,
    graph,
    nonsense,
    predicates,
)

CASES = {
    "relative": (
        "The/DT man/NN who/WP left/VBD/leave sold/VBD/sell it/PRP",
        "top sold, The BV man, left ARG1 man, sold ARG1 man ARG2 it",
        "leave(The man); sell(The man who left, it)",
    ),
    "control in a relative": (
        "men/NNS who/WP want/VBP to/TO go/VB wait/VBP",
        "top wait, wait ARG1 men, want ARG1 men ARG2 go, go ARG1 men",
        "want(men, to go); go(men); wait(men who want to go)",
    ),
    "whose": (
        "I/PRP know/VBP girls/NNS whose/WP$ kites/NNS fly/VBP",
        "top know, know ARG1 I ARG2 girls, girls poss kites, fly ARG1 kites",
        "know(I, girls whose kites fly); fly(whose kites)",
    ),
    "raising to object": (
        "We/PRP expect/VBP Ana/NNP to/TO win/VB",
        "top expect, expect ARG1 We ARG2 win, win ARG1 Ana",
        "expect(We, Ana to win); win(Ana)",
    ),
    "object control": (
        "We/PRP urge/VBP Ana/NNP to/TO run/VB",
        "top urge, urge ARG1 We ARG2 Ana ARG3 run, run ARG1 Ana",
        "urge(We, Ana, to run); run(Ana)",
    ),
    "a clause under operators": (
        "Ana/NNP says/VBZ/say that/IN Ben/NNP ca/MD n’t/RB swim/VB",
        "top says, says ARG1 Ana ARG2 n’t, n’t neg ca, ca ARG1 swim, swim ARG1 Ben",
        "say(Ana, Ben ca n’t swim); swim(Ben) [negated, can]",
    ),
    "a list": (
        "Buy/VB tea/NN ,/, milk/NN and/CC red/JJ jam/NN",
        "top Buy, Buy ARG2 tea, tea conj milk, milk _and_c jam, red ARG1 jam",
        "buy(_, tea | milk | red jam); red(jam)",
    ),
    "an adjective of the first conjunct": (
        "Buy/VB red/JJ wine/NN and/CC bread/NN",
        "top Buy, Buy ARG2 wine, red ARG1 wine, wine _and_c bread",
        "buy(_, red wine | bread); red(wine)",
    ),
    "a denied conjunct": (
        "Buy/VB tea/NN rather/RB than/IN jam/NN",
        "top Buy, Buy ARG2 tea, tea _rather+than_c jam",
        "buy(_, tea)",
    ),
    "neither": (
        "Neither/DT Ana/NNP nor/CC Ben/NNP sang/VBD/sing",
        "top sang, sang ARG1 Ana, Ana _nor_c Ben",
        "sing(Ana | Ben)",
    ),
    "a firm's name": (
        "Holt/NNP &/CC Sons/NNP grew/VBD/grow",
        "top grew, grew ARG1 Holt, Holt _and_c Sons",
        "grow(Holt & Sons)",
    ),
    "auxiliaries that are not shared": (
        "We/PRP did/VBD not/RB sing/VB but/CC danced/VBD/dance",
        "top not, not neg sing, sing ARG1 We _but_c danced, danced ARG1 We",
        "sing(We) [negated]; dance(We)",
    ),
    "will in a question": (
        "Will/MD the/DT staff/NN hired/VBN/hire stay/VB ?/.",
        "top stay, the BV staff, hired ARG2 staff, stay ARG1 staff",
        "hire(_, the staff); stay(the staff hired) [will]",
    ),
    "never and a quasi-modal": (
        "Ana/NNP never/RB has/VBZ/have/v_qmodal:e-h to/TO pay/VB",
        "top never, never ARG1 has, has ARG1 pay, pay ARG1 Ana",
        "pay(Ana) [have to]",
    ),
    "a particle": (
        "Ana/NNP gave/VBD/give/v_up:e-i-i it/PRP up/IN",
        "top gave, gave ARG1 Ana ARG2 it",
        "give up(Ana, it)",
    ),
    "a prefix": (
        "Ana/NNP overreacted/VBD/react",
        "top overreacted, overreacted ARG1 Ana",
        "overreact(Ana)",
    ),
    "a copula, an apposition and a possessive": (
        "Ana/NNP (/( our/PRP$ cook/NN )/) is/VBZ/is/v_id:e-p-i Ben/NNP 's/POS aunt/NN",
        "top is, cook appos Ana, our poss cook, is ARG1 Ana ARG2 aunt, Ben poss aunt",
        "be(Ana ( our cook ), Ben 's aunt)",
    ),
    "a preposition after be": (
        "Keys/NNS of/IN brass/NN are/VBP not/RB in/IN cars/NNS",
        "top in, of ARG1 Keys ARG2 brass, in ARG1 Keys ARG2 cars, not neg in",
        "in(Keys of brass, cars) [negated]",
    ),
    "a place after be": ("Ana/NNP is/VBZ here/RB", "top here, here loc Ana", "here(Ana)"),
    "a noun that names no event": (
        "Photos/NNS/photo of/IN tea/NN fell/VBD/fall",
        "top fell, Photos ARG1 tea, fell ARG1 Photos",
        "photo(tea); fall(Photos of tea)",
    ),
    "a gerund's doer": (
        "We/PRP fined/VBD/fine Ana/NNP for/IN lying/VBG",
        "top fined, fined ARG1 We ARG2 Ana, for ARG1 fined ARG2 lying",
        "fine(We, Ana); lie(Ana)",
    ),
    "the purpose of an active": (
        "We/PRP cut/VBD costs/NNS to/TO//x:e-h-h survive/VB",
        "top to, to ARG1 cut ARG2 survive, cut ARG1 We ARG2 costs",
        "cut(We, costs); survive(We)",
    ),
    "the purpose of a passive has no known doer": (
        "Costs/NNS were/VBD cut/VBN to/TO//x:e-h-h survive/VB",
        "top to, to ARG1 cut ARG2 survive, cut ARG2 Costs",
        "cut(_, Costs); survive()",
    ),
    "nor has an infinitive after be": (
        "The/DT aim/NN is/VBZ/is/v_nv:e-i-h to/TO win/VB",
        "top is, The BV aim, is ARG1 aim ARG2 win",
        "be(The aim, to win); win()",
    ),
    "a choice": (
        "Ana/NNP or/CC Ben/NNP sang/VBD",
        "top sang, sang ARG1 Ana, Ana _or_c Ben",
        "sing(Ana or Ben)",
    ),
    "an apposition": (
        "Our/PRP$ cook/NN ,/, Ana/NNP",
        "top cook, Our poss cook, Ana appos cook",
        "be(Ana, Our cook)",
    ),
    "a word that the grammar lacks": (
        "Ana/NNP is/VBZ zany/JJ/_generic_jj_ and/CC blog/VBP/_generic_vbp_",
        "top zany, zany ARG1 Ana _and_c blog, blog ARG1 Ana",
        "zany(Ana); blog(Ana)",
    ),
    "no arguments": ("Run/VB !/.", "top Run", "run()"),
}


def summary(sentence):
    return "; ".join(map(str, predicates(sentence, all=True)))


@pytest.mark.parametrize("name", CASES)
def test_constructions(name):
    words, edges, expected = CASES[name]
    assert summary(graph(words, edges)) == expected


def test_shared_arguments_and_the_clauses_that_they_point_to():
    want, hire, train = predicates(COMMITTEE)
    assert str(hire) == "hire(The committee, new staff) [intended]"
    assert str(train) == "train(The committee, new staff) [intended]"
    assert [one.predicate for one in want.arguments] == [None, hire.position, train.position]
    assert (want.word, want.lemma, want.frame, want.kind) == ("wants", "want", "v:e-i-h", "verb")


def test_a_passive_reads_as_its_active():
    [approve] = predicates(REPORT)
    assert str(approve) == "approve(the board, The report) [negated]"
    assert [(one.word, one.marker) for one in approve.arguments] == [
        ("board", "by"),
        ("report", None),
    ]


def test_an_outer_clauses_word_is_no_marker():
    sentence = graph(
        "I/PRP hear/VBP that/IN Ana/NNP left/VBD", "top hear, hear ARG1 I ARG2 left, left ARG1 Ana"
    )
    hear, leave = predicates(sentence)
    assert (hear.arguments[1].marker, leave.arguments[0].marker) == ("that", None)


def test_modifiers_are_told_apart():
    sentence = graph(
        "Today/NN Ana/NNP cut/VBD it/PRP neatly/RB with/IN knives/NNS in/IN Rome/NNP at/IN noon/NN "
        "for/IN Ben/NNP because/IN of/IN rain/NN if/IN we/PRP asked/VBD",
        "top if, Today loc cut, cut ARG1 Ana ARG2 it, neatly ARG1 cut, with ARG1 cut ARG2 knives, "
        "in ARG1 cut ARG2 Rome, at ARG1 cut ARG2 noon, for ARG1 cut ARG2 Ben, asked ARG1 we, "
        "of mwe because ARG1 cut ARG2 rain, if ARG1 cut ARG2 asked",
    )
    cut, ask = predicates(sentence)
    assert str(cut.modifiers) == (
        "(when: Today, how: neatly, with: with knives, where: in Rome, when: at noon, "
        "other: for Ben, why: because of rain, if: if we asked)"
    )
    assert (cut.modifiers[-2].word, cut.modifiers[-2].marker) == ("rain", "because of")
    assert cut.modifiers[-1].predicate == ask.position


def test_an_adverb_over_the_clause_is_not_the_clause():
    sentence = graph("Ana/NNP also/RB//a:e-h sang/VBD", "top also, also ARG1 sang, sang ARG1 Ana")
    assert predicates(sentence)[0].text("other") == "also"


def test_spans_count_in_the_document():
    document = "It rained.  The report was not approved by the  board."
    _, words = sentences_from_text(document)
    parsed = replace(words, edges=REPORT.edges, layers=REPORT.layers)
    board, report = predicates(parsed.with_layer("tags", REPORT.layer("tags")))[0].arguments
    assert (board.text, board.span, report.span) == ("the board", (43, 53), (12, 22))


@pytest.mark.parametrize(
    ("text", "span"),
    [(None, (31, 40)), ("The  report was not approved by the board.", (32, 41)), ("Other", None)],
)
def test_spans_of_words_that_have_none(text, span):
    board, _ = predicates(replace(REPORT, text=text))[0].arguments
    assert (board.text, board.span) == ("the board", span)


def test_a_conjunct_has_the_probability_of_its_path():
    edges = [edge._replace(probability=0.5) for edge in COMMITTEE.edges]
    want = predicates(COMMITTEE.with_graph(edges))[0]
    assert [one.probability for one in want.arguments] == [0.5, 0.5, 0.25]


def test_results_are_plain_values():
    found = predicates(COMMITTEE)
    assert pickle.loads(pickle.dumps(found)) == found
    dicts = [predicate.to_dict() for predicate in found]
    assert json.loads(json.dumps(dicts)) == dicts
    assert dicts == json.loads(json.dumps(list(map(asdict, found))))


@pytest.mark.parametrize("labels", [DM, UD], ids=["dm", "ud"])
def test_any_graph_gives_phrases_that_leave_out_their_predicate(labels):
    random = Random(0)
    for _ in range(700):
        assert_consistent(nonsense(random, labels.split()))


def test_a_long_chain_needs_no_recursion():
    edges = [Edge(1, 2, "ARG2"), *(Edge(word, word + 1, "conj") for word in range(2, 1100))]
    sentence = Sentence((Token("buy", tag="VB"), *[Token("tea", tag="NN")] * 1099), tuple(edges))
    assert len(predicates(sentence)[0].arguments) == 1099


@pytest.mark.parametrize("name", ["dm.gold.sdp", "dm.system.sdp", "ewt.system.conllu"])
def test_real_graphs(shared, name):
    for sentence in read(shared / "scoring" / name):
        assert_consistent(sentence)


def test_a_footnotes_mark_is_no_part_of_a_lemma():
    sentence = graph("Ana/NNP approved²/VBD/approved²", "top approved², approved² ARG1 Ana")
    assert [one.lemma for one in predicates(sentence)] == ["approve"]
