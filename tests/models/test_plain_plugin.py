"""A parser written from nothing, with settings of the kinds that people declare."""

import pickle
from dataclasses import dataclass, field, make_dataclass
from enum import Enum
from pathlib import Path

import pytest
import torch

from sdp_gnn import EdgeScores, Parser, SdpError, load, register_parser, train
from sdp_gnn.data_utils.metrics import labelled_f1
from sdp_gnn.models.parsers.base import edge_loss, label_loss
from tests.training import dev_sentences, quick_train, triples

GOLD = dev_sentences()[:12]
Mode = Enum("Mode", "fast exact")


@dataclass(frozen=True)
class Inner:
    width: int = 2


@dataclass(frozen=True)
class Settings:
    inner: Inner = Inner()
    sizes: list[int] = field(default_factory=list)
    shape: tuple[int, ...] = (1, 2)
    mode: Mode = Mode.fast
    table: Path | None = None


class Unfinished(Parser):
    def __init__(self, config, *, input_width, n_labels):
        super().__init__(config, input_width=input_width, n_labels=n_labels)
        self.heads = torch.nn.Linear(input_width, input_width)
        self.labels = torch.nn.Parameter(torch.zeros(input_width, n_labels))

    def forward(self, words):
        logits = self.heads(words.states) @ words.states.mT
        if not self.training:
            logits = logits.masked_fill(~words.edge_mask(), -torch.inf)
        return EdgeScores(logits, lambda at: words.states[at[:, 0], at[:, 2]] @ self.labels)

    def loss(self, words, gold):
        logits, labels, _ = self(words)
        return {
            "edge": edge_loss(logits, words, gold),
            "label": label_loss(labels(gold.pairs), gold),
        }


class Plain(Unfinished):
    def cost(self, n_words):
        return n_words**2


@pytest.fixture(autouse=True)
def registered(no_plugins):
    register_parser("plain", settings=Settings)(Plain)


def test_it_trains_resumes_and_pickles_with_its_settings(tmp_path):
    own = {"inner": {"width": 5}, "sizes": [3], "shape": [4], "mode": "exact", "table": "a/b"}
    result = quick_train(tmp_path / "run", "plain", {"plugin": own})
    assert quick_train(tmp_path / "run", "plain", {"plugin": own}, resume=True) == result
    model = pickle.loads(pickle.dumps(load(tmp_path / "run")))
    assert labelled_f1(GOLD, model.parse(GOLD)) == result["dev"]["LF"] > 0
    found = model.network.parsers["main/graph"].settings
    assert found == Settings(Inner(5), [3], type(found.shape)([4]), Mode.exact, Path("a/b"))
    quick_train(tmp_path / "other", "biaffine", {"plugin": own, "train.epochs": 1})
    assert load(tmp_path / "other").config.plugin == {}


def test_fine_tuning_grows_its_labels_along_any_axis(tmp_path):
    quick_train(tmp_path / "old", "plain")
    novel = [GOLD[0].with_graph([*GOLD[0].edges[1:], GOLD[0].edges[0]._replace(label="new")])]
    settings = {"train.epochs": 1, "train.learning_rate": 0}
    train(novel, GOLD, tmp_path / "new", init=tmp_path / "old", settings=settings)
    old, new = load(tmp_path / "old"), load(tmp_path / "new")
    assert (
        new.network.parsers["main/graph"].n_labels == old.network.parsers["main/graph"].n_labels + 1
    )
    before, after = (map(triples, model.parse(GOLD, threshold=0.1)) for model in (old, new))
    assert list(after) == list(before)


def test_what_cannot_work_is_refused_as_it_is_registered():
    with pytest.raises(SdpError, match=r"lacks a method\. Write cost"):
        register_parser("unfinished")(Unfinished)
    mapping = ("weights", dict[str, int], field(default_factory=lambda: {"a": 1}))
    for settings in (int, Settings(), *(make_dataclass("S", [f]) for f in (("n", int), mapping))):
        with pytest.raises(SdpError, match="Give a dataclass with defaults"):
            register_parser("odd", settings=settings)


def test_an_error_without_words_in_the_settings_is_named():
    def refuse(self):
        raise ValueError

    settings = make_dataclass("S", [("n", int, 0)], namespace={"__post_init__": refuse})
    with pytest.raises(SdpError, match=r"cannot be stored \(ValueError\(\)\)"):
        register_parser("odd", settings=settings)
