from random import Random

import pytest

from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.spans import Span, span_edges
from sdp_gnn.models.events.reading import lemmas
from tests.models.events.graphs import (
    DM,
    assert_consistent,
    graph,
    nonsense,
    predicates,
    with_roles,
)

MEANINGS = {
    "acquire.01": {"ARG0": "acquirer", "ARG1": "thing acquired"},
    "arrive.01": {"ARG1": "comer", "ARG4": "end point"},
    "rise.01": {"ARG1": "thing rising", "ARG4": "end point"},
}


@pytest.fixture(autouse=True)
def lexicon(monkeypatch):
    for sense, meanings in MEANINGS.items():
        monkeypatch.setitem(lemmas.lexicon().meanings, sense, meanings)


TAKEOVER = with_roles(
    graph(
        "Alder/NNP 's/POS acquisition/NN of/IN Birch/NNP may/MD not/RB close/VB",
        "top not, not neg may, may ARG1 close, close ARG1 acquisition, Alder poss acquisition, "
        "acquisition ARG1 Birch",
    ),
    "acquisition acquire.01: ARG0 Alder 's, ARG1 of Birch",
    "close close.01: ARG1 Alder Birch, ARGM-MOD may, ARGM-NEG not",
)


def test_an_event_noun_has_its_doer_its_sense_and_meanings():
    acquisition, close = predicates(TAKEOVER)
    assert (acquisition.sense, acquisition.parent) == ("acquire.01", close.position)
    assert [(x.role, x.text, x.marker, x.label, x.meaning) for x in acquisition.arguments] == [
        ("ARG1", "Alder", None, "ARG0", "acquirer"),
        ("ARG2", "Birch", "of", "ARG1", "thing acquired"),
    ]


def test_roles_alone_give_predicates():
    found = predicates(TAKEOVER.with_graph(()))
    assert list(map(str, found)) == [
        "acquisition(Alder, Birch)",
        "close(Alder 's acquisition of Birch) [may]",
    ]


def test_a_verb_shares_the_modal_that_its_roles_give_it():
    sentence = graph(
        "We/PRP will/MD sing/VB and/CC dance/VB but/CC may/MD rest/VB",
        "top sing, sing ARG1 We _and_c dance, dance ARG1 We _but_c may, may ARG1 rest",
    )
    roles = (f"{verb} {verb}.01: ARG0 We, ARGM-MOD will" for verb in ("sing", "dance", "rest"))
    found = predicates(with_roles(sentence, *roles))
    assert [one.modals for one in found] == [("will",), ("will",), ("may",)]


CASES = {
    "the subject of an unaccusative is ARG1": (
        "Prices/NNS rose/VBD to/TO ten/CD",
        "top rose, rose ARG1 Prices, to ARG1 rose ARG2 ten",
        ["rose rise.01: ARG1 Prices, ARG4 to ten"],
        "rise(Prices) (other: to ten,)",
    ),
    "so is that of its noun": (
        "the/DT arrival/NN of/IN Ana/NNP",
        "top arrival, the BV arrival, arrival ARG1 Ana",
        ["arrival arrive.01: ARG1 of Ana"],
        "arrival(Ana) ()",
    ),
    "a means is no doer": (
        "Tea/NN was/VBD sent/VBN by/IN drone/NN",
        "top sent, sent ARG2 Tea ARG1 drone",
        ["was be.03", "sent send.01: ARG1 Tea, ARGM-MNR by drone"],
        "send(_, Tea) (how: by drone,)",
    ),
    "no list of words overrules a role": (
        "Fields/NNS were/VBD flooded/VBN by/IN the/DT river/NN",
        "top flooded, flooded ARG2 Fields ARG1 river, the BV river",
        ["flooded flood.01: ARG1 Fields, ARG0 by river"],
        "flood(the river, Fields) ()",
    ),
    "the edges fill a gap": (
        "Ana/NNP sold/VBD tea/NN",
        "top sold, sold ARG1 Ana ARG2 tea",
        ["sold sell.01: ARG1 tea"],
        "sell(Ana, tea) ()",
    ),
    "a numbered place": (
        "Ana/NNP flew/VBD to/TO Rome/NNP today/NN",
        "top flew, flew ARG1 Ana, to ARG1 flew ARG2 Rome, today loc flew",
        ["flew fly.01: ARG1 Ana, ARG2 to Rome, ARGM-TMP today"],
        "fly(Ana) (where: to Rome, when: today)",
    ),
    "conjuncts, less the denied": (
        "Ana/NNP and/CC Ben/NNP took/VBD tea/NN ,/, not/RB jam/NN",
        "top took, took ARG1 Ana ARG2 tea, Ana _and_c Ben, tea _as+well+as_c jam",
        ["took take.01: ARG0 Ana Ben, ARG1 tea jam"],
        "take(Ana | Ben, tea) ()",
    ),
    "a choice stays whole": (
        "Ana/NNP or/CC Ben/NNP sang/VBD",
        "top sang, sang ARG1 Ana, Ana _or_c Ben",
        ["sang sing.01: ARG0 Ana Ben"],
        "sing(Ana or Ben) ()",
    ),
    "a raised subject": (
        "It/PRP seems/VBZ/seem to/TO leak/VB",
        "top seems, seems ARG1 leak, leak ARG1 It",
        ["seems seem.01: ARG1 It, C-ARG1 to leak"],
        "seem(It, to leak) ()",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_constructions(name):
    words, edges, propositions, expected = CASES[name]
    first = predicates(with_roles(graph(words, edges), *propositions))[0]
    assert f"{first} {first.modifiers}" == expected


def test_any_roles_give_phrases_that_leave_out_their_predicate():
    random = Random(0)
    labels = "ARG0 ARG1 ARG2 C-ARG1 R-ARG0 ARGM-TMP ARGM-ADV ARGM-MOD ARGM-NEG ARGM-PRR"
    for _ in range(500):
        sentence = nonsense(random, DM.split())
        words = range(1, len(sentence) + 1)
        spans = [
            Span(random.choice(words), *sorted(random.choices(words, k=2)), label)
            for label in random.sample(labels.split(), 4)
        ]
        both = sentence.with_layer("roles", span_edges({span.predicate for span in spans}, spans))
        assert_consistent(both)
        assert_consistent(both.with_graph(()))


def test_real_roles(shared):
    for sentence in list(read(shared / "corpora/propbank-ewt/dev.jsonl.gz"))[::8]:
        assert_consistent(sentence.with_layer("roles", sentence.edges).with_graph(()))


def test_a_phrase_keeps_the_partner_of_each_nested_bracket():
    sentence = graph(
        "Ana/NNP signed/VBD/sign it/PRP (/-LRB- the/DT “/`` Lease/NNP ”/'' )/-RRB- ./.",
        "top signed, signed ARG1 Ana ARG2 it, the BV Lease, Lease appos it",
    )
    [sign] = predicates(with_roles(sentence, "signed sign.02: ARG0 Ana, ARG1 it )"))
    assert sign.text("ARG2") == "it ( the “ Lease ” )"


def test_a_stranded_preposition_is_no_argument_of_its_own():
    sentence = graph(
        "It/PRP was/VBD referred/VBN/refer to/TO before/IN", "top referred, referred ARG2 It"
    )
    roles = "referred refer.01: ARG1 It, C-ARG1 to, ARGM-TMP before"
    [refer] = predicates(with_roles(sentence, roles))
    assert [(x.role, x.text) for x in refer.arguments] == [("ARG2", "It")]
    assert refer.text("when") == "before"
