import json
import logging
import shutil
from dataclasses import replace

import pytest
import torch

from sdp_gnn import SdpError, load, read, train, write
from sdp_gnn.data_utils.demo import DEV, TRAIN
from sdp_gnn.data_utils.metrics import labelled_f1
from sdp_gnn.experiments.settings.presets import PLAIN_FIRST_PASS
from sdp_gnn.experiments.training.request import Request
from sdp_gnn.models.config import HosdpConfig
from tests.training import FORMAT_3, dev_sentences, metrics, quick_train, reversed_graphs, triples

NEW, GOLD = list(read(TRAIN))[-60:], dev_sentences()[:20]
FROZEN = {"train.epochs": 1, "train.learning_rate": 0, "decoding.fit_threshold": False}


def with_novelties(sentences):
    """A label, a frame, a word and a character that the starting model never saw."""

    def token(old):
        frame = "novel:x" if old.frame == "n:x" else old.frame
        return old._replace(form="þe" if old.form == "the" else old.form, frame=frame)

    def edge(old):
        return old._replace(label="DET") if old.label == "BV" else old

    return [
        replace(s, tokens=tuple(map(token, s.tokens)), edges=tuple(map(edge, s.edges)))
        for s in sentences
    ]


@pytest.mark.parametrize("parser", ["egnn-pruned", "biaffine"])
def test_grown_vocabularies_leave_the_parses_as_they_were(trained, tmp_path, parser):
    train(with_novelties(NEW), GOLD, tmp_path, init=trained(parser), settings=FROZEN)
    old, new = load(trained(parser)), load(tmp_path)
    before, after = (model.description.heads["main/graph"].labels for model in (old, new))
    assert after == [*before, "DET"]
    assert "þ" in new.description.vocabularies.chars.ids
    for sentences in (GOLD, with_novelties(GOLD)):
        expected, found = old.parse(sentences), new.parse(sentences)
        assert labelled_f1(expected, found) > 0.995
        assert [s.tokens for s in found] == [s.tokens for s in expected]


def test_new_labels_and_frames_are_learned(trained, tmp_path, caplog):
    caplog.set_level(logging.INFO, "sdp_gnn")
    settings = {"train.epochs": 8, "train.batch_tokens": 100, "train.learning_rate": 4e-3}
    gold = with_novelties(GOLD)
    result = train(with_novelties(NEW), gold, tmp_path, init=trained(), settings=settings)
    assert "and its graph head 'main'" in caplog.text
    assert result["dev"]["LF"] > metrics(tmp_path)[0]["dev/LF"] + 0.1
    parsed = load(tmp_path).parse(gold)
    assert "DET" in {edge.label for sentence in parsed for edge in sentence.edges}
    assert "novel:x" in {token.frame for sentence in parsed for token in sentence.tokens}


@pytest.mark.parametrize("parser", ["egnn-pruned", "hosdp-gcn"])
def test_the_starting_model_is_kept_unless_an_epoch_beats_it(trained, tmp_path, caplog, parser):
    settings = {"train.epochs": 1, "train.learning_rate": 0.5, "train.batch_tokens": 200}
    result = train(NEW, GOLD, tmp_path, init=trained(parser), settings=settings)
    assert result["best_epoch"] == 0
    assert "parser: no epoch beat the starting model" in caplog.text
    start = labelled_f1(GOLD, load(trained(parser)).parse(GOLD))
    assert labelled_f1(GOLD, load(tmp_path).parse(GOLD)) == result["dev"]["LF"] >= start


@pytest.mark.parametrize(
    ("change", "parser", "reason"),
    [(reversed_graphs, None, "knows 0% of these labels"), (list, "mfvi", "parser differs")],
)
def test_another_formalism_or_parser_keeps_only_the_encoder(
    trained, tmp_path, caplog, change, parser, reason
):
    caplog.set_level(logging.INFO, "sdp_gnn")
    train(change(NEW), change(GOLD), tmp_path, parser=parser, init=trained(), settings=FROZEN)
    assert f"fresh graph head, as {'it ' * (not parser)}{reason}" in caplog.text
    old, new = load(trained()), load(tmp_path)
    torch.testing.assert_close(*(m.network.encoder.lstm.state_dict() for m in (old, new)))
    wanted = {label for sentence in change(NEW) for *_, label in triples(sentence)}
    assert set(new.description.heads["main/graph"].labels) == wanted


def test_misuse_is_explained(trained, tmp_path, sdp):
    with pytest.raises(SdpError, match=r"encoder\.hidden_width=64, and --init keeps"):
        train(NEW, GOLD, tmp_path / "a", init=trained(), settings={"encoder.hidden_width": 9})
    copy = shutil.copytree(trained(), tmp_path / "copy")
    with pytest.raises(SdpError, match="is an input, and a run in"):
        train(NEW, GOLD, copy, init=copy, force=True)
    load(copy).save(tmp_path / "model")
    with pytest.raises(SdpError, match=r"no run to resume.*--init"):
        train(NEW, GOLD, tmp_path / "model", resume=True)


def test_the_bundled_model_can_be_fine_tuned(tmp_path):
    settings = {"train.epochs": 1, "inputs.fine_tune": True}
    result = train(NEW[:4], GOLD[:4], tmp_path, init="english", settings=settings)
    assert result["dev"]["LF"] > 0.7
    assert json.loads((tmp_path / "run.json").read_text())["config"]["train"]["warmup"] == 0.1
    model = load(tmp_path)
    assert model.parse("Dogs bark.")[0].edges
    assert any(
        isinstance(module, torch.nn.Dropout) and module.p
        for module in model.network.encoder.transformer.modules()
    )


def test_columns_that_the_starting_model_lacks_are_learned_and_others_are_kept(tmp_path, sdp):
    def without(column):
        write((s.with_layer(column, None) for s in GOLD), path := tmp_path / f"{column}.jsonl")
        return path

    quick_train(start := tmp_path / "start", train=without("lemmas"))
    (config := tmp_path / "all.yaml").write_text("egnn: {n_layers: 3}\n")
    files = ("--train", without("tags"), "--dev", DEV, "--config", config)
    assert sdp("train", "--init", start, *files, "--out", tmp_path / "run", "--epochs=1")[0] == 0
    assert load(start).layers == ["graph", "frames", "tags"]
    assert load(tmp_path / "run").layers == ["graph", "frames", "tags", "lemmas"]


def test_a_new_label_of_the_first_pass_starts_as_the_unknown_one(tmp_path):
    settings = {"hosdp.labels": True, "train.epochs": 3, "decoding.fit_threshold": False}
    quick_train(start := tmp_path / "old", "hosdp-gcn", settings, first_pass=(TRAIN, GOLD[:12]))
    new, gold = with_novelties(NEW), with_novelties(GOLD)
    settings = FROZEN | {"hosdp.withhold": 0.3}
    train(new, gold, tmp_path / "new", init=start, settings=settings, first_pass=(new, gold))
    models = load(start), load(tmp_path / "new")
    old, grown = (m.network.heads["main/graph"].layers[0].labels["heads"] for m in models)
    assert old[:-1].mean(0).any()
    torch.testing.assert_close(grown, torch.cat([old, old[-1:]]))
    before, after = (model.parse(gold, first_pass=gold) for model in models)
    assert list(map(triples, before)) == list(map(triples, after))
    assert 'first_pass=sdp_gnn.read("GRAPHS")' in (start / "README.md").read_text()


def test_settings_that_the_starting_model_never_read_are_not_inherited(tmp_path):
    start = FORMAT_3 / "interrupted/stages/vanilla"  # biaffine, with hosdp.hidden_width=12
    config = Request(out=tmp_path, init=start).configure({"parser": "hosdp-gcn"})
    assert (config.hosdp, config.encoder.hidden_width) == (HosdpConfig(), 12)


def test_hosdp_keeps_a_first_pass_that_is_not_the_default(tmp_path):
    quick_train(start := tmp_path / "old", "hosdp-gcn", FROZEN | {"hosdp.first_pass": "joint"})
    joint = Request(out=tmp_path, init=start)
    assert joint.configure().hosdp.first_pass == "joint"
    vanilla = Request(out=tmp_path, init=FORMAT_3 / "hosdp-gcn")
    assert vars(vanilla.configure().hosdp).items() >= PLAIN_FIRST_PASS.items()
