"""A sentence keeps its layers, and gets from the bundled model those that it lacks."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from sdp_gnn import load, read
from sdp_gnn.data_utils.sentence import Sentence, Token
from sdp_gnn.experiments.commands.extract import _Choice
from sdp_gnn.models.events.completion import Completion
from sdp_gnn.models.segmenter.language import not_english
from tests.models.events.graphs import graph, predicates, with_roles, with_statuses

TEXT = (
    "Analysts said that Cedar did not buy the new mill. Hello!\n\n"
    "Der Ausschuss hat den Bericht gestern genehmigt.\n\n"
    "3.1 The lodger shall not:\n(a) keep pets; or\n(b) paint the walls.\n\n"
    "3.2 The lodger shall pay the rent.\n"
)
# No parser would make the boats the repairer, or call this event forbidden.
WORDS = "Chen/NNP/Chen repaired/VBD/repair boats/NNS/boat"
ODD_DM = graph(WORDS, "top repaired, repaired ARG1 boats ARG2 Chen")
ODD_UD = graph(WORDS, "top repaired, repaired nsubj boats obj Chen")
ODD_ROLES = with_roles(ODD_DM, "repaired repair.09: ARG0 boats, ARG1 Chen")
FINNISH = graph(
    "komitea/NOUN hyväksyi/VERB/hyväksyä eilen/ADV mietinnön/NOUN",
    "top hyväksyi, hyväksyi nsubj komitea obj mietinnön advmod eilen",
)


@pytest.fixture(scope="module")
def english():
    return load()


@pytest.fixture
def complete(english):
    return Completion(lambda: english)


def words(sentence):
    return Sentence(tuple(map(Token, sentence.forms)))


def plain(row):
    """Without probabilities, which vary with the batch in their last digits."""
    if isinstance(row, dict):
        return {key: plain(value) for key, value in row.items() if "probability" not in key}
    return list(map(plain, row)) if isinstance(row, list) else row


def rows(sentences):
    return [plain(one.to_dict()) for each in sentences for one in each.predicates(all=True)]


@pytest.mark.parametrize(
    "choice",
    [
        *({"layers": [name]} for name in ("graph", "tags", "roles", "senses", "statuses")),
        {"head": "roles"},
        {"head": "roles", "layers": ["graph", "senses"]},
    ],
    ids=str,
)
def test_any_choice_of_layers_gives_the_same_rows(english, choice):
    assert rows(english.parse(TEXT, **choice)) == rows(english.parse(TEXT)) != []


def test_a_complete_sentence_needs_no_model(english):
    sentences = english.parse(TEXT)
    assert Completion(lambda: pytest.fail("loaded"))(sentences) == sentences


@pytest.mark.parametrize("sentence", [ODD_DM, ODD_UD], ids=["dm", "ud"])
def test_a_graph_is_kept(complete, english, sentence):
    [whole], [parsed] = complete([sentence]), english.parse([words(sentence)])
    assert whole.edges == sentence.edges
    assert predicates(whole)[0].sense == "repair.01"
    for name in ("roles", "statuses"):
        assert [x[:3] for x in whole.layer(name)] == [x[:3] for x in parsed.layer(name)]


def test_roles_are_kept_and_used(complete):
    as_file = ODD_ROLES.with_graph(ODD_ROLES.layer("roles")).with_layer("roles", None)
    for whole in complete([ODD_ROLES, as_file]):
        [repair] = predicates(whole)
        assert (repair.text("ARG1"), repair.sense) == ("boats", "repair.09")
        assert repair.status


def test_statuses_are_kept_and_used(complete):
    [whole] = complete([with_statuses(words(ODD_DM), "repaired forbidden")])
    assert list(map(str, predicates(whole))) == ["repair(Chen, boats) [forbidden]"]


@pytest.mark.parametrize("label", ["ACT-arg", "verb_ARG1", "Agt"])
def test_another_formalism_gives_way_to_dm(complete, label):
    other = graph(WORDS, f"top repaired, repaired {label} boats")
    parsed, beside = complete([other, other.with_layer("dm", ODD_DM.edges)])
    assert (predicates(parsed)[0].text("ARG1"), beside.edges) == ("Chen", ODD_DM.edges)


def test_another_language_keeps_its_predicates_without_a_status(complete, caplog):
    psd = FINNISH.with_graph(edge._replace(label="ACT-arg") for edge in FINNISH.edges)
    finnish, other, english = complete([FINNISH, psd, ODD_UD])
    [approve] = predicates(finnish)
    assert (str(approve), approve.status) == ("hyväksyä(komitea, mietinnön)", None)
    assert predicates(other) == [] and predicates(english)[0].status
    complete([FINNISH])
    assert caplog.text.count("is not English") == 1


def test_another_language_has_only_the_statuses_that_are_its_own(complete):
    own = with_statuses(FINNISH, "hyväksyi fact")
    as_dm = graph(" ".join(FINNISH.forms), "top hyväksyi, hyväksyi ARG1 komitea")
    guessed = replace(as_dm, tokens=own.tokens, layers=own.layers)
    found = [
        [x.status for x in predicates(s)] for s in complete([own, guessed, own.with_graph(())])
    ]
    assert found == [["fact"], [None], []]


def test_a_foreign_file_is_judged_as_a_whole(complete):
    short = graph("Blake/PROPN sai/VERB", "top sai, sai nsubj Blake")
    quoted = graph("They/PRON repaired/VERB boats/NOUN", "top repaired, repaired nsubj They")
    file = [replace(one, path="fi.conllu") for one in (*[FINNISH] * 8, short, quoted)]
    assert ["statuses" in one.layers for one in complete(file)] == [False] * 9 + [True]


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("finnish-tdt/fi_tdt", 1362, 1364),
        ("tamil-ttb/ta_ttb", 80, 80),
        ("english-ewt/en_ewt", 1, 6),
    ],
)
def test_the_language_of_real_treebanks(shared, name, least, most):
    sentences = list(read(shared / f"corpora/ud-{name}-ud-dev.conllu.gz"))
    assert least <= len(not_english(sentences, suspected=range(len(sentences)))) <= most


def test_a_sentence_that_is_too_long_keeps_its_graph(complete):
    long = replace(ODD_DM, tokens=ODD_DM.tokens + (Token("."),) * 1100)
    [repair] = predicates(*complete([long]))
    assert (repair.text("ARG1"), repair.status) == ("boats", None)


@pytest.fixture
def extract(sdp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)

    def run(*arguments):
        status, out, error = sdp("extract", *arguments, "--to=jsonl")
        assert (status, error.count("not English")) == (0, 1)
        return [plain(json.loads(line)) | {"file": None, "line": None} for line in out.splitlines()]

    return run


@pytest.mark.parametrize(
    ("name", "options"),
    [("p.jsonl", ["--all"]), ("p.conllu", []), ("p.mrp", []), ("p.conllu", ["--jobs=2"])],
)
def test_a_parsed_file_gives_the_rows_of_its_text(sdp, extract, name, options):
    sdp("parse", "a.txt", "-o", name)
    assert extract(name, *options) == extract("a.txt", *options[: "--all" in options]) != []


def test_a_file_without_text_gives_the_same_events_line_by_line(sdp, extract):
    Path("a.txt").write_text(TEXT.partition("3.1")[0])
    sdp("parse", "a.txt", "-o", "p.sdp")
    found = extract("p.sdp"), extract("a.txt", "--by-line"), extract("a.txt")
    each = [[(x["lemma"], x["status"], x["sense"]) for x in own] for own in found]
    assert each[0] == each[1] == each[2] != []


def test_a_model_that_was_taught_only_statuses(sdp, extract, english):
    Path("b.txt").write_text("Cedar sold the mill. Ben may leave.")
    sdp("parse", "b.txt", "--layer=statuses", "--only", "-o", "b.conllu")
    assert [(s.edges, [*s.layers]) for s in read("b.conllu")] == [((), ["statuses"])] * 2
    train = ("train", "--init=english", "--train=b.conllu", "--dev=b.conllu", "--epochs=1")
    assert sdp(*train, "--out=m").status == 0
    assert load("m").layers == ["statuses"]
    taught, bundled = (
        {x["word"]: x["sense"] for x in extract("a.txt", *more)} for more in (["--model=m"], [])
    )
    assert taught["buy"] == bundled["buy"] == "buy.01"
    assert "hat" not in taught and "genehmigt" not in taught


def test_extract_predicts_only_what_events_need():
    asked = _Choice(["english"]).parser.model.asked
    assert set(asked) == {"graph", "frames", "tags", "lemmas", "roles", "senses", "statuses"}
