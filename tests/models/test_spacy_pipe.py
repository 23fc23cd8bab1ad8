"""Nothing here imports the component: spaCy has to find it by its entry point."""

import json
import multiprocessing
import os
import pickle
import shutil
import tomllib
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdp_gnn import Model, load
from sdp_gnn.data_utils.sentence import is_graph
from sdp_gnn.models.events.results import Predicate
from sdp_gnn.models.storage.places import BUNDLED
from tests.training import quick_train

spacy = pytest.importorskip("spacy")
Doc = spacy.tokens.Doc

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
TEXT = " Chen slept.\n\nThe  baker wants to\nrepair a boat. "
HARD = "They didnt approve it. She double-checked the well-known figures, and said that he left."


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    (info := tmp_path_factory.mktemp("site") / "trial-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: trial\nVersion: 1\n")
    [(name, target)] = PROJECT["entry-points"]["spacy_factories"].items()
    (info / "entry_points.txt").write_text(f"[spacy_factories]\n{name} = {target}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(info.parent)
        patch.setattr("catalogue.AVAILABLE_ENTRY_POINTS", entry_points())
        yield


def pipeline(model, *before, **config):
    nlp = spacy.blank("en")
    for name in before:
        nlp.add_pipe(name)
    nlp.add_pipe("sdp_gnn", config={"model": model} | config)
    return nlp


@pytest.fixture(scope="module")
def nlp(installed):
    return pipeline("english", "sentencizer")


@pytest.fixture(scope="module")
def english():
    return load()


def results(doc):
    return doc._.sdp_edges, doc._.predicates, doc._.sdp_layers


def in_words(doc):
    """The results, free of their place in the document."""
    edges = [(doc[h].text, doc[d].text, label) for h, d, label, _ in doc._.sdp_edges]
    phrases = [one for each in doc._.predicates for one in (each, *each.arguments)]
    return edges, [(doc[one.position].text, doc.text[slice(*one.span)]) for one in phrases]


@pytest.mark.parametrize("before", [["sentencizer"], []])
def test_edges_are_the_models_over_spacys_tokens(english, before):
    doc = pipeline("english", *before)(TEXT)
    assert any(token.is_space for token in doc)
    assert [(doc[h].text, doc[d].text, label) for h, d, label, _ in doc._.sdp_edges] == [
        (sentence.forms[(h or d) - 1], sentence.forms[d - 1], label)
        for sentence in english.parse(TEXT)
        for h, d, label, _ in sentence.edges
    ]


@pytest.mark.parametrize(
    "text", [TEXT, HARD, "\ufeffIt’s a re-\r\nopened\xa0café 😀. We won't go."]
)
def test_predicates_are_the_models_in_every_field_whatever_spacys_cuts(nlp, english, text):
    def placeless(fields):
        places = ("position", "parent", "predicate", "probability", "status_probability")
        if isinstance(fields, dict):
            return {key: placeless(value) for key, value in fields.items() if key not in places}
        return list(map(placeless, fields)) if isinstance(fields, list) else fields

    doc = nlp(text)
    expected = [one.to_dict() for sentence in english.parse(text) for one in sentence.predicates()]
    assert placeless([one.to_dict() for one in doc._.predicates]) == placeless(expected) != []
    positions = {None, *(one.position for one in doc._.predicates)}
    for predicate in doc._.predicates:
        assert isinstance(predicate, Predicate) and predicate.parent in positions
        for one in (predicate, *predicate.arguments, *predicate.modifiers):
            assert doc[one.position].text.lstrip("\ufeff") in one.word
        assert {one.predicate for one in predicate.arguments} <= positions


def test_another_models_parses_are_completed_together_and_stored(plain, monkeypatch):
    from sdp_gnn.models.pipeline.model import Model

    nlp, texts, sizes = spacy.blank("en"), ["Chen repaired a boat.", "Ana did not sing."], []
    nlp.add_pipe("sdp_gnn", config={"model": str(plain)})
    expected = [[x.sense for x in one.predicates()] for one in load(plain).parse(" ".join(texts))]
    parse = Model.parse_chunk
    monkeypatch.setattr(Model, "parse_chunk", lambda *x: sizes.append(len(x[1])) or parse(*x))
    docs = list(nlp.pipe(texts))
    assert [[x.sense for x in doc._.predicates] for doc in docs] == expected
    assert (expected[0], sizes) == (["repair.01"], [2, 2])
    assert "roles" not in docs[0]._.sdp_layers


def test_a_word_that_spacy_cuts_is_one_word(nlp):
    doc = nlp(HARD)
    found = {one.word: one for one in doc._.predicates}
    assert found["approve"].negated
    assert "double" not in found and doc[found["double-checked"].position].text == "checked"


def test_every_layer_is_carried(nlp, english):
    doc, [sentence] = nlp(text := "She said that he bought a boat."), english.parse(text)
    assert set(doc._.sdp_layers) == set(english.layers) > {"graph"}
    for name, layer in doc._.sdp_layers.items():
        expected = sentence.layer(name)
        if is_graph(expected):
            expected = [
                e._replace(head=(e.head or e.dependent) - 1, dependent=e.dependent - 1)
                for e in expected
            ]
        assert layer == list(expected), name


@settings(max_examples=10)
@given(st.permutations(range(4)), st.integers(1, 4))
def test_sentences_keep_their_results_when_cut_out_and_joined_in_any_order(nlp, order, n_kept):
    doc = nlp("Ann slept. Bob cried. Joe did not leave. Ann slept. ")  # equal lengths collide
    parts = [sentence.as_doc(copy_user_data=True) for sentence in doc.sents]
    alone = [in_words(nlp(part.text)) for part in parts]
    assert list(map(in_words, parts)) == alone
    joined = Doc.from_docs([parts[n] for n in order[:n_kept]])
    assert in_words(joined) == tuple(
        [item for n in order[:n_kept] for item in alone[n][kind]] for kind in (0, 1)
    )


def test_a_part_of_a_sentence_keeps_what_lies_within_it(nlp):
    part = nlp("Chen slept. They did not approve the plan.")[6:9].as_doc(copy_user_data=True)
    assert set(in_words(part)[0]) >= {("approve", "plan", "ARG2"), ("the", "plan", "BV")}
    [approve] = part._.predicates
    assert (approve.position, approve.negated) == (0, True)
    assert [(one.position, one.span) for one in approve.arguments] == [(2, (8, 16))]


def test_two_components_keep_their_own_results(nlp):
    both = pipeline("english", "sentencizer")
    both.add_pipe("sdp_gnn", name="eager", config={"threshold": 1e-6})
    doc = both(TEXT)
    eager = doc._.sdp_components["eager"].edges
    assert doc._.sdp_edges == nlp(TEXT)._.sdp_edges and len(eager) > len(doc._.sdp_edges)
    assert results(both(doc)) == results(nlp(TEXT))  # a second pass replaces the first


def test_results_go_to_json_and_back(nlp):
    doc = nlp(HARD)
    names = ["sdp_edges", "predicates", "sdp_layers", "sdp_parses"]
    saved = json.loads(json.dumps(doc.to_json(underscore=names)))
    assert saved["_"]["predicates"] == [one.to_dict() for one in doc._.predicates] != []
    assert results(Doc(nlp.vocab).from_json(saved)) == results(doc)
    assert pickle.loads(pickle.dumps(doc._.predicates)) == doc._.predicates


def test_a_document_that_the_first_release_stored_opens(nlp):
    doc = nlp.make_doc("So, dogs bark")
    tokens = [{"form": "dogs", "span": [4, 8]}, {"form": "bark", "span": [9, 13]}]
    edges = [{"head": 2, "dependent": 1, "label": "ARG1"}]
    sentence = {"text": "dogs bark", "offset": 4, "tokens": tokens, "edges": edges}
    doc.user_data["sdp_gnn"] = json.dumps([sentence])
    assert doc._.sdp_edges == [(3, 2, "ARG1", None)]


def test_a_model_that_reads_tags_gets_spacys(tmp_path):
    quick_train(tmp_path, settings={"inputs.tags": True, "train.max_steps": 1})
    nlp = pipeline(str(tmp_path))
    doc = nlp(Doc(nlp.vocab, ["Chen", "slept"], tags=["NNP", "VBD"]))
    assert doc._.sdp_layers["tags"] == ["NNP", "VBD"]


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="patches do not travel")
def test_a_loaded_pipeline_has_its_licences_and_leaves_the_device_to_each_process(
    nlp, tmp_path, monkeypatch
):
    expected = results(nlp(TEXT))
    nlp.to_disk(tmp_path / "saved")
    for licence in (BUNDLED / "licences").iterdir():
        copy = tmp_path / "saved" / "sdp_gnn" / "model-1" / "licences" / licence.name
        assert copy.read_bytes() == licence.read_bytes()
    restore, asked = Model.restore, tmp_path / "asked"
    asked.mkdir()
    monkeypatch.setattr(
        Model, "restore", lambda *a, **k: (asked / str(os.getpid())).touch() or restore(*a, **k)
    )
    loaded = spacy.load(tmp_path / "saved")
    shutil.rmtree(tmp_path / "saved")
    docs = list(loaded.pipe([TEXT, TEXT], n_process=2, batch_size=1))
    assert list(map(results, docs)) == [expected] * 2
    assert len(list(asked.iterdir())) == 2 and not (asked / str(os.getpid())).exists()


def test_the_sentences_are_spacys(nlp):
    starts = [True, False, False, True, False]
    doc = nlp(Doc(nlp.vocab, ["The", "baker", "repaired", "a", "boat"], sent_starts=starts))
    assert {(edge.head < 3, edge.dependent < 3) for edge in doc._.sdp_edges} == {(1, 1), (0, 0)}


def test_pipe_batches_and_takes_empty_and_over_long_texts(nlp, monkeypatch):
    texts = ["", TEXT, " \n", "a " * 1025, "Chen slept."]
    calls, score = [], Model.score
    monkeypatch.setattr(Model, "score", lambda *given: calls.append(given) or score(*given))
    docs = list(nlp.pipe(texts))
    assert (len(calls), [bool(doc._.sdp_edges) for doc in docs]) == (1, [0, 1, 0, 1, 1])
    for doc in docs:
        assert [e[:3] for e in doc._.sdp_edges] == [e[:3] for e in nlp(doc.text)._.sdp_edges]


def test_results_survive_a_docbin(nlp):
    doc = nlp(TEXT)
    saved = spacy.tokens.DocBin(docs=[doc], store_user_data=True).to_bytes()
    [copy] = spacy.tokens.DocBin().from_bytes(saved).get_docs(spacy.blank("en").vocab)
    assert results(copy) == results(doc) != ([], [], {})


def test_results_follow_merged_tokens(nlp):
    doc = nlp("The baker repaired a boat.")
    before = [(doc[h].text, doc[d].text) for h, d, *_ in doc._.sdp_edges if min(h, d) > 1]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert [(doc[h].text, doc[d].text) for h, d, *_ in doc._.sdp_edges if min(h, d)] == before != []
    assert (0, 0, "BV") not in [edge[:3] for edge in doc._.sdp_edges]


@pytest.mark.parametrize("before", [["tok2vec"], []])  # tok2vec inspects the later components
def test_a_saved_pipeline_holds_its_models(plain, tmp_path, before):
    shutil.copytree(plain, tmp_path / "run")
    nlp = pipeline([str(tmp_path / "run"), str(plain)], *before, threshold=0.1)
    nlp.initialize()
    expected = results(nlp(TEXT))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "run")
    assert results(spacy.load((tmp_path / "saved").rename(tmp_path / "moved"))(TEXT)) == expected
    assert (
        pickle.loads(pickle.dumps(nlp.get_pipe("sdp_gnn")))(nlp.make_doc(TEXT))._.sdp_edges
        == expected[0]
    )


def test_items_get_their_lead_in(nlp):
    doc = nlp(
        "The lodger shall not:\n(a) keep pets. Ann agreed.\n(b) paint the walls.\n\nBen left."
    )
    found = [(doc[x.position].text, x.negated, x.text("ARG1")) for x in doc._.predicates]
    assert found == [
        ("keep", True, "The lodger"),
        ("agreed", False, "Ann"),
        ("paint", True, "The lodger"),
        ("left", False, "Ben"),
    ]
    assert len({edge[:3] for edge in doc._.sdp_edges}) == len(doc._.sdp_edges)
