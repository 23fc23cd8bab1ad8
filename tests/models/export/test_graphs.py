"""The exported graphs, against torch and against plain arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from sdp_gnn import Model, load
from sdp_gnn.data_utils.batching.batch import EdgeScores
from sdp_gnn.data_utils.batching.vocabulary import Vocabularies
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.description import Description
from sdp_gnn.models.encoder.pretrained import fetch
from sdp_gnn.models.export.checking import sample_batch
from sdp_gnn.models.export.editing import finish, trace
from sdp_gnn.models.export.exporter import export
from sdp_gnn.models.export.integers import find_factors, use_integers
from sdp_gnn.models.heads.columns import FrameHead, TagHead
from sdp_gnn.models.heads.graph import GraphHead
from sdp_gnn.models.heads.lemmas import LemmaHead
from sdp_gnn.models.heads.tree import TreeHead
from sdp_gnn.models.layers.output import WordClassifier
from sdp_gnn.models.network import Network
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.runtimes.exported import Session, _subword_states
from sdp_gnn.models.settings import fill
from sdp_gnn.models.storage import quantisation
from sdp_gnn.models.storage.files import Stored
from sdp_gnn.models.storage.quantisation import compress, expand
from tests.models import test_pretrained
from tests.training import dev_sentences

SMALL = {"encoder.hidden_width": 16, "egnn.hidden_width": 16, "egnn.attention_width": 8}
WORD_HEADS = {"a/frames": FrameHead, "a/tags": TagHead, "a/lemmas": LemmaHead}


def untrained(settings, heads=None, transformer=None, outline=None):
    config, corpus = fill(ModelConfig, SMALL | settings), dev_sentences()
    kinds = {"a/graph": GraphHead} | (heads or {})
    words = ["the", "cat"] if config.inputs.vectors else []
    vocabularies = Vocabularies.fit(corpus, min_count=1, vector_words=words)
    fitted = {name: kind.fit(config, corpus, None) for name, kind in kinds.items()}
    tasks = {name[0]: [own for own in fitted if own[0] == name[0]] for name in fitted}
    description = Description(config, vocabularies, fitted, tasks, outline)
    torch.manual_seed(0)
    vectors = torch.randn(len(vocabularies.vectors), 7) if words else None
    weights = Network(description, vectors=vectors, transformer=transformer).state_dict()
    noisy = {name: (w + 0.1 * torch.randn_like(w)).numpy() for name, w in weights.items()}
    return Stored(description, noisy, {})


def both(stored):
    exported = export(stored, place="it")
    return [
        Model.restore(exported, Placement("cpu", backend), place="it")
        for backend in ("onnx", "torch")
    ]


@pytest.mark.parametrize(
    ("settings", "heads"),
    [
        ({"inputs.lemmas": True, "inputs.vectors": "some"}, WORD_HEADS),
        ({"egnn.update": "paper", "egnn.include_self": True, "inputs.chars": "lstm"}, {}),
        ({"egnn.messages": False, "inputs.chars": "none", "encoder.n_layers": 1}, {}),
        ({"parser": "biaffine", "encoder.kind": "convolution"}, {"b/graph": GraphHead}),
    ],
)
def test_the_graphs_score_as_torch_does(settings, heads):
    ours, theirs = both(untrained(settings, heads))
    pairs = np.array([[0, 0, 1], *([0, head, 3] for head in range(4, 17)), [2, 0, 1]])
    batch = sample_batch(ours, [17, 4, 1])
    for names in ours.description.tasks.values():
        found, expected = (model.runtime.predict(batch, names) for model in (ours, theirs))
        assert found.keys() == expected.keys()
        for name, scores in found.items():
            if isinstance(scores, EdgeScores):
                assert np.allclose(scores.logits, expected[name].logits, atol=1e-3)
                assert np.allclose(scores.labels(pairs), expected[name].labels(pairs), atol=1e-3)
                assert np.array_equal(scores.candidates, expected[name].candidates)
            else:
                assert np.allclose(scores, expected[name], atol=1e-3)


@pytest.mark.parametrize("make", [test_pretrained.make_bert, test_pretrained.make_roberta])
def test_with_integer_products_scores_are_close_and_free_of_batch_mates(
    make, tmp_path, monkeypatch
):
    sizes = {"hidden_size": 64, "intermediate_size": 64, "initializer_range": 0.02}
    monkeypatch.setattr(test_pretrained, "SIZES", test_pretrained.SIZES | sizes)
    make(tmp_path).save_pretrained(tmp_path)
    transformer, outline = fetch(str(tmp_path), n_layers=1)
    settings = {"inputs.transformer": "it", "parser": "biaffine", "encoder.n_layers": 1}
    settings |= {"encoder.hidden_width": 128}
    ours, theirs = both(untrained(settings, None, transformer, outline))
    graphs = ours.stored().exported
    assert graphs["transformer.onnx"].count(b"MatMulIntegerToFloat") == 6
    assert graphs["head-0.onnx"].count(b"MatMulIntegerToFloat") == 2

    def logits(model, sentences):
        batch = model.featurizer.batch(model.examples(sentences))
        return model.runtime.predict(batch, ["a/graph"])["a/graph"].logits

    long = Sentence(tuple(token for each in dev_sentences()[:8] for token in each.tokens))
    sentences = [*dev_sentences()[:20], long]  # which takes several windows
    for sentence, among_others in zip(sentences, logits(ours, sentences), strict=True):
        [alone] = logits(ours, [sentence])
        assert np.allclose(alone, among_others[: len(alone), : len(alone)], atol=2e-5)

    def subword_states(sentences):
        subwords = ours.featurizer.batch(ours.examples(sentences)).subwords
        found = _subword_states(ours.runtime._transformer, subwords)
        return found["subword_states"][0, found["sources"]]

    alone = np.concatenate([subword_states([sentence]) for sentence in sentences])
    assert np.array_equal(alone, subword_states(sentences))
    assert (b"Loop" in graphs["transformer.onnx"]) == (make is test_pretrained.make_bert)
    expected = logits(theirs, [long])
    assert np.abs(logits(ours, [long]) - expected).mean() < 0.03 * expected.std()


def as_session(module, sample, rounded=None):
    graph = trace(module, lambda inputs: {"y": module(inputs["x"])}, {"x": sample})
    weights = {name: weight.numpy() for name, weight in module.state_dict().items()}
    factors = find_factors(graph, weights)
    weights = compress(compress(weights) if rounded else weights, factors=factors)
    use_integers(graph, weights, factors)
    return Session(*finish(graph, weights), weights), expand(weights)["weight"]


def test_nothing_is_rounded_after_a_sum_over_padded_words():
    layers = torch.nn.ModuleList(torch.nn.Linear(256, 256) for _ in range(3))

    def attend(inputs):
        states = layers[1](layers[0](inputs["x"]).tanh())
        return {"y": layers[2]((states @ states.transpose(1, 2)).softmax(-1) @ states)}

    graph = trace(layers, attend, {"x": np.zeros((1, 2, 256), dtype=np.float32)})
    weights = {name: weight.numpy() for name, weight in layers.state_dict().items()}
    assert find_factors(graph, weights, is_padded=True) == {"0.weight", "1.weight"}


@pytest.mark.parametrize("rounded", [False, True])
def test_the_largest_products_do_not_saturate(rounded):
    linear = torch.nn.Linear(64, 64, bias=False)
    linear.weight.data = torch.tensor([1.0, -1.0]).repeat(32)[:, None].expand(64, 64).clone()
    rows = np.array([1, -1, 0, 1e-4, 1e4], dtype=np.float32)[None, :, None].repeat(64, 2)
    session, _ = as_session(linear, rows, rounded)
    assert np.allclose(session({"x": rows})["y"], linear(torch.tensor(rows)).detach(), rtol=2e-3)


@pytest.mark.parametrize("nibbles_from", [1, 2**22])
def test_a_rounded_table_gives_its_expanded_rows(nibbles_from, monkeypatch):
    monkeypatch.setattr(quantisation, "MIN_NIBBLE_SIZE", nibbles_from)
    session, table = as_session(torch.nn.Embedding(200, 32), np.array([[1, 2]]))
    ids = np.arange(200).reshape(40, 5)
    assert np.array_equal(session({"x": ids})["y"], table[ids])


def test_any_head_that_scores_edges_is_exported(monkeypatch):
    monkeypatch.setattr(TreeHead, "fit", lambda *_: TreeHead(["root", "nsubj", "obj"]))
    settings = {"parser": "biaffine", "encoder.n_layers": 1}
    ours, theirs = (
        m.parse(dev_sentences()[:9]) for m in both(untrained(settings, {"a/tree": TreeHead}))
    )
    assert [each.tokens for each in ours] == [each.tokens for each in theirs]
    assert ours[0].tokens != dev_sentences()[0].tokens


def test_a_size_that_the_trace_kept_is_caught(monkeypatch):
    def predict(self, words):
        return self(words) * int(words.states.shape[1])

    monkeypatch.setattr(WordClassifier, "predict", predict)
    with pytest.raises(SdpError, match=r"fails its check.*a/tags"):
        export(untrained({"parser": "biaffine"}, {"a/tags": TagHead}), place="it")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"parser": "lbp"}, "parser lbp cannot"), ({"egnn.candidates_per_word": 9}, "up to 8")],
)
def test_other_models_are_refused_by_name(settings, message):
    stored = untrained({})
    description = replace(stored.description, config=fill(ModelConfig, settings))
    with pytest.raises(SdpError, match=message):
        export(stored._replace(description=description), place="it")


def test_the_longest_sentence_parses(exported):
    tokens = [token for each in dev_sentences() * 4 for token in each.tokens][:1024]
    assert len(tokens) == 1024
    ours, theirs = (
        {
            edge[:3]
            for edge in load(exported, backend=name).parse([Sentence(tuple(tokens))])[0].edges
        }
        for name in ("onnx", "torch")
    )
    assert len(ours & theirs) > 0.99 * len(ours | theirs)
