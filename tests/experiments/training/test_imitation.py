"""The settings train.imitate and train.encoder_dropout."""

import json
from copy import deepcopy

import pytest
import torch

from sdp_gnn import SdpError, load, train
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.experiments.training.migrations import TRAIN_ABSENT
from sdp_gnn.experiments.training.processes import Team
from sdp_gnn.experiments.training.updates import Updater
from sdp_gnn.models.devices import to_device
from sdp_gnn.models.storage.migrations import migrate_config
from tests.training import FORMAT_3, dev_sentences, metrics, quick_train, reversed_graphs, weights

SENTENCES = dev_sentences()[:6]
IN_ENCODER = {"inputs.dropout": 0.3, "encoder.dropout": 0.3}
NO_DROPOUT = {"inputs.dropout": 0, "encoder.dropout": 0, "scorer.dropout": 0}


def updater(settings, *, imitated=None):
    config = build_config({"parser": "biaffine"}, NO_DROPOUT | settings, preset="tiny")
    model = Materials(config.model(), SENTENCES).build(config.model(), seed=0)
    return Updater(model, config.train, n_steps=1, team=Team(), imitated=imitated)


def losses(own):
    found = own.accumulate_gradients([own.model.examples(SENTENCES, with_gold=True)])
    return {name: loss.item() for name, loss in found.items()}


def states(model, encoder):
    """Every word's state, from sentences that are encoded one at a time."""
    batches = (model.featurizer.batch([each]) for each in model.examples(SENTENCES))
    return torch.cat([encoder(to_device(each, model.network.device))[0] for each in batches])


def test_without_encoder_dropout_only_the_heads_drop_anything():
    off, expected = {"train.encoder_dropout": False}, losses(updater({}))
    assert losses(updater(IN_ENCODER | off)) == expected
    assert losses(updater(IN_ENCODER)) != expected
    assert losses(updater({"scorer.dropout": 0.3} | off)) != expected


def test_the_imitation_loss_is_the_squared_error_as_a_share_of_the_squared_size():
    other = deepcopy(updater({}).model.network.encoder).requires_grad_(False).eval()
    assert losses(updater({"train.imitate": 3}, imitated=other))["imitation"] == 0
    for parameter in other.parameters():
        parameter += 0.05 * torch.randn_like(parameter)
    own = updater({"train.imitate": 3}, imitated=other)
    found, wanted = states(own.model, own.model.network.encoder), states(own.model, other)
    share = ((found - wanted).square().sum() / wanted.square().sum()).item()
    share *= len(wanted) / sum(map(len, SENTENCES))  # the roots' states count, but are no words
    assert losses(own) == pytest.approx(losses(updater({})) | {"imitation": 3 * share}, rel=1e-4)


def test_imitation_needs_a_starting_model(tmp_path):
    with pytest.raises(SdpError, match=r"train\.imitate needs a model to start from.*--init"):
        quick_train(tmp_path / "run", settings={"train.imitate": 1})
    assert not (tmp_path / "run").exists()


def fine_tune(start, out, imitate, **options):
    settings = {"train.epochs": 3, "train.batch_tokens": 60, "train.checkpoint_seconds": 0}
    settings |= {"train.imitate": imitate, "train.encoder_dropout": False}
    other = reversed_graphs(dev_sentences()[:20])
    train({"back": other}, {"back": other[:4]}, out, init=start, settings=settings, **options)


@pytest.fixture(scope="module")
def imitating(plain, tmp_path_factory):
    fine_tune(plain, out := tmp_path_factory.mktemp("imitating"), 30, device="cpu")
    return out


def test_imitation_holds_the_encoder_near_its_start(plain, imitating, tmp_path):
    fine_tune(plain, tmp_path, 0, device="cpu")
    models = (load(each, device="cpu", backend="torch") for each in (plain, imitating, tmp_path))
    start, held, free = (states(model, model.network.eval().encoder) for model in models)
    assert 0 < (held - start).square().sum() < 0.3 * (free - start).square().sum()
    logged = ["imitation" in " ".join(metrics(each)[-1]) for each in (imitating, tmp_path)]
    assert logged == [True, False]


def test_a_resumed_run_still_imitates_the_starting_model(plain, imitating, tmp_path, monkeypatch):
    update, steps = Updater.__call__, []

    def stop_once(self, batches, *, step):
        steps.append(step)
        if len(steps) == 6:
            raise RuntimeError("stopped")
        return update(self, batches, step=step)

    monkeypatch.setattr(Updater, "__call__", stop_once)
    with pytest.raises(RuntimeError, match="stopped"):
        fine_tune(plain, tmp_path, 30, device="cpu")
    with pytest.raises(SdpError, match=r"train\.imitate"):
        fine_tune(plain, tmp_path, 1, device="cpu", resume=True)
    fine_tune(plain, tmp_path, 30, device="cpu", resume=True)
    assert steps[6] > 0 and weights(tmp_path) == weights(imitating)


def test_a_run_of_format_3_imitates_nothing_and_keeps_its_dropout():
    stored = json.loads((FORMAT_3 / "interrupted/run.json").read_text())["config"]
    assert {"imitate", "encoder_dropout"}.isdisjoint(stored["train"])
    migrated = migrate_config(stored, 3, TRAIN_ABSENT)
    assert (migrated["train.imitate"], migrated["train.encoder_dropout"]) == (0, True)
