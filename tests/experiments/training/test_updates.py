"""However an update is split, it is the same update."""

import json
import sys

import pytest
import torch
from safetensors.torch import load_file

from sdp_gnn.experiments.settings.config import TrainConfig
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.experiments.training.processes import Team
from sdp_gnn.experiments.training.updates import Updater, rate_factor
from tests.training import PARSERS, dev_sentences, run, train_arguments

NO_DROPOUT = {f"{part}.dropout": 0 for part in ("inputs", "encoder", "scorer", "hosdp", "egnn")}


def gradients(parser, cuts, **train):
    settings = {"parser": parser, "hosdp.first_pass": "joint", "train": train}
    config, sentences = build_config(NO_DROPOUT, settings, preset="tiny"), dev_sentences()[:6]
    model = Materials(config.model(), sentences).build(config.model(), seed=0)
    examples = model.examples(sentences, with_gold=True)
    updater = Updater(model, config.train, n_steps=1, team=Team())
    for parameter in updater.parameters.values():
        parameter.data += 0.05 * torch.randn_like(parameter)  # no ties among the candidates
    updater.accumulate_gradients([examples[cut] for cut in cuts])
    return {name: parameter.grad for name, parameter in updater.parameters.items()}


@pytest.mark.parametrize("loss_mean", ["words", "items"])
@pytest.mark.parametrize("parser", PARSERS)
def test_accumulated_and_budgeted_batches_equal_one(parser, loss_mean):
    whole = gradients(parser, [slice(6)], loss_mean=loss_mean)
    accumulated = gradients(parser, [slice(1), slice(1, 6)], loss_mean=loss_mean)
    budgeted = gradients(parser, [slice(6)], loss_mean=loss_mean, batch_megabytes=1)
    torch.testing.assert_close(accumulated, whole, atol=1e-5, rtol=1e-3)
    torch.testing.assert_close(budgeted, whole, atol=1e-5, rtol=1e-3)


def test_schedules():
    def factors(steps, **settings):
        return [rate_factor(step, n_steps=8, config=TrainConfig(**settings)) for step in steps]

    assert factors(range(8), warmup=0.5) == [0.25, 0.5, 0.75, 1, 1, 0.75, 0.5, 0.25]
    assert factors([0, 7], warmup=1) == [0.125, 1]
    assert factors([0, 5000, 10_000], warmup=0, schedule="exponential") == [1, 0.75, 0.5625]


def test_two_processes_make_the_update_of_one_with_one_writer(sdp, tmp_path, monkeypatch):
    # With a large epsilon Adam is close to plain descent, so a wrongly scaled gradient would show.
    settings = [f"{key}={value}" for key, value in NO_DROPOUT.items()]
    settings += ["train.epsilon=0.1", "train.max_steps=4", "train.accumulate=2", "train.clip=0"]
    settings += ["--parser=hosdp-gcn", "hosdp.first_pass=vanilla", "hosdp.withhold=0"]
    settings += ["--device=cpu"]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    arguments = train_arguments(tmp_path / "two", *settings, "wandb.mode=offline")
    done = run(*torchrun, "-m", "sdp_gnn", *arguments)
    assert sdp(*train_arguments(tmp_path / "one", *settings)).status == 0

    one, two = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    torch.testing.assert_close(two, one, atol=2e-6, rtol=0)
    one, two = (
        [json.loads(line)["train/loss"] for line in (tmp_path / name / "metrics.jsonl").open()]
        for name in ("one", "two")
    )
    assert two == pytest.approx(one, rel=1e-5)
    assert json.loads(done.stdout)["parser"] == "hosdp-gcn"
    assert len(list((tmp_path / "two").rglob("*.wandb"))) == 1
