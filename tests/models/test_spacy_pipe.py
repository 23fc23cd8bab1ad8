"""Nothing here imports the component: spaCy has to find it by its entry point."""

import pickle
import shutil
import tomllib
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from sdp_gnn import Model, load
from sdp_gnn.models.predicates import find_predicates

spacy = pytest.importorskip("spacy")

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
TEXT = " Chen slept.\n\nThe  baker wants to\nrepair a boat. "
WORDS = [["Chen", "slept", "."], ["The", "baker", "wants", "to", "repair", "a", "boat", "."]]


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
def nlp(installed, plain):
    return pipeline(str(plain), "sentencizer")


def results(doc):
    return doc._.sdp_edges, doc._.predicates


@pytest.mark.parametrize("before", [["sentencizer"], []])
def test_edges_are_the_models_over_spacys_words(plain, before):
    doc = pipeline(str(plain), *before)(TEXT)
    assert any(token.is_space for token in doc)
    assert [(doc[h].text, doc[d].text, *rest) for h, d, *rest in doc._.sdp_edges] == [
        (sentence.forms[(h or d) - 1], sentence.forms[d - 1], *rest)
        for sentence in load(plain).parse(WORDS)
        for h, d, *rest in sentence.edges
    ]


def test_predicates_point_into_the_doc(nlp, plain):
    doc = nlp(TEXT)
    expected = [p.word for s in load(plain).parse(WORDS) for p in find_predicates(s)]
    assert [doc[predicate.position].text for predicate in doc._.predicates] == expected != []
    for argument in (one for predicate in doc._.predicates for one in predicate.arguments):
        assert doc[argument.position].text == argument.word
        assert doc.text[slice(*argument.span)].split() == argument.text.split()
        assert argument.predicate in (None, *(p.position for p in doc._.predicates))


def test_the_sentences_are_spacys(nlp):
    starts = [True, False, False, True, False]
    doc = nlp(
        spacy.tokens.Doc(
            nlp.vocab, ["The", "baker", "repaired", "a", "boat"], None, sent_starts=starts
        )
    )
    assert {(edge.head < 3, edge.dependent < 3) for edge in doc._.sdp_edges} == {(1, 1), (0, 0)}


def test_pipe_batches_and_passes_empty_and_over_long_texts(nlp, monkeypatch, caplog):
    texts = ["", TEXT, " \n", "a " * 1025, "Chen slept."]
    calls, score = [], Model.score
    monkeypatch.setattr(Model, "score", lambda *given: calls.append(given) or score(*given))
    docs = list(nlp.pipe(texts))
    assert (len(calls), [bool(doc._.sdp_edges) for doc in docs]) == (1, [0, 1, 0, 0, 1])
    assert "passed through without edges" in caplog.text
    for doc in docs:
        assert [e[:3] for e in doc._.sdp_edges] == [e[:3] for e in nlp(doc.text)._.sdp_edges]


def test_results_survive_a_docbin(nlp):
    doc = nlp(TEXT)
    saved = spacy.tokens.DocBin(docs=[doc], store_user_data=True).to_bytes()
    [copy] = spacy.tokens.DocBin().from_bytes(saved).get_docs(spacy.blank("en").vocab)
    assert results(copy) == results(doc) != ([], [])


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
