"""Whatever stops a run, `--resume` ends with the weights of an unbroken one."""

import errno
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
import torch

from sdp_gnn import load
from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.experiments.training.migrations import old_digest
from sdp_gnn.experiments.training.updates import Updater
from tests.training import SDP, dev_sentences, quick_train, train_arguments, weights

TWO_STAGES = {
    "hosdp.first_pass": "noised",
    "train.checkpoint_seconds": 0,
    "train.max_sentences": 20,
    "encoder.dropout": 0.3,
}


def history(folder):
    records = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [(r["stage"], r["step"], r["train/loss"], r["dev/LF"]) for r in records]


def everything(folder):
    return weights(folder), weights(folder / "stages" / "vanilla"), history(folder)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    quick_train(folder, "hosdp-gat", TWO_STAGES)
    return everything(folder)


def test_the_seed_decides_the_weights(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        quick_train(tmp_path / name, "egnn-pruned", {"train.seed": seed})
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_a_crash_before_or_after_any_write(unbroken, tmp_path, monkeypatch):
    """The folder as it stands at each rename is all that kill -9 could leave."""
    folder, snapshots, replace = tmp_path / "run", [], Path.replace

    def snapshot_and_replace(scratch, target):
        snapshots.append(shutil.copytree(folder, tmp_path / str(len(snapshots))))
        return replace(scratch, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", snapshot_and_replace)
        quick_train(folder, "hosdp-gat", TWO_STAGES)
    assert len(snapshots) > 20
    for snapshot in snapshots:
        quick_train(snapshot, "hosdp-gat", TWO_STAGES, resume=True)
        assert everything(snapshot) == unbroken, snapshot.name
        assert not list(snapshot.rglob(".partial-*"))


@pytest.mark.parametrize("n_writes", [4, 18])
def test_a_full_disk(unbroken, tmp_path, monkeypatch, n_writes):
    allowed = iter(range(n_writes))

    def fsync(_):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(SdpError, match="No space left"):
            quick_train(tmp_path, "hosdp-gat", TWO_STAGES)
    quick_train(tmp_path, "hosdp-gat", TWO_STAGES, resume=True)
    assert everything(tmp_path) == unbroken


@pytest.mark.parametrize(
    ("stop", "stage", "status"),
    [(signal.SIGKILL, "stages/vanilla", -signal.SIGKILL), (signal.SIGINT, ".", 130)],
)
def test_a_signal(sdp, tmp_path, stop, stage, status):
    more = ["--parser=hosdp-gcn", "hosdp.first_pass=vanilla", "train.epochs=6", "--device=cpu"]
    arguments = train_arguments(tmp_path / "broken", *more)
    with subprocess.Popen(
        [*SDP, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        checkpoint = tmp_path / "broken" / stage / "checkpoint.safetensors"
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert sdp(*arguments, "--resume").status == 0
    assert sdp(*train_arguments(tmp_path / "whole", *more)).status == 0
    assert everything(tmp_path / "broken") == everything(tmp_path / "whole")


def test_a_non_finite_loss_keeps_the_last_good_model(tmp_path, monkeypatch):
    update, kept = Updater.__call__, []

    def spoil_after_an_epoch(updater, batches, *, step):
        if (tmp_path / "model.json").exists():
            kept.append(weights(tmp_path))
            updater.parameters["heads.main/graph.edges.head_bias.bias"].data.fill_(torch.nan)
        return update(updater, batches, step=step)

    monkeypatch.setattr(Updater, "__call__", spoil_after_an_epoch)
    with pytest.raises(SdpError, match=r"not finite at step.*epoch 1 is kept"):
        quick_train(tmp_path)
    assert [weights(tmp_path)] == kept
    assert all(p.isfinite().all() for p in load(tmp_path).network.parameters())


def test_a_run_is_replaced_only_when_asked(tmp_path):
    result = quick_train(tmp_path)
    before = weights(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SdpError, match=r"--resume.*--force"):
        quick_train(tmp_path)
    with pytest.raises(SdpError, match=r"train\.seed was 1 and is now 2"):
        quick_train(tmp_path, settings={"train.seed": 2}, resume=True)
    with pytest.raises(SdpError, match="the dev data differ"):
        quick_train(tmp_path, dev=dev_sentences()[:5], resume=True)
    assert quick_train(tmp_path, resume=True) == result
    assert weights(tmp_path) == before
    quick_train(tmp_path, settings={"train.seed": 2}, force=True)
    assert weights(tmp_path) != before
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_damaged_checkpoint_is_explained(tmp_path):
    quick_train(tmp_path)
    (tmp_path / "result.json").unlink()
    (tmp_path / "checkpoint.safetensors").write_bytes(b"rubbish")
    with pytest.raises(SdpError, match=r"checkpoint\.safetensors: damaged.*Delete"):
        quick_train(tmp_path, resume=True)


def test_force_spares_what_no_run_wrote(tmp_path):
    mine = [tmp_path / "transformer" / "mine.bin", tmp_path / "other" / ".partial-1-model.json"]
    for path in mine:
        path.parent.mkdir()
        path.write_text("mine")
    with pytest.raises(SdpError, match="transformer, which is part of no run"):
        quick_train(tmp_path, force=True)
    shutil.rmtree(mine[0].parent)
    quick_train(tmp_path, force=True)
    assert mine[1].exists()


def test_weights_that_the_last_update_spoilt_are_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "sdp_gnn.experiments.training.updates.rate_factor", lambda *_, **__: torch.inf
    )
    with pytest.raises(SdpError, match="a weight is not finite"):
        quick_train(tmp_path, settings={"train.max_steps": 1})
    assert not (tmp_path / "model.json").exists()


@pytest.mark.parametrize("has_lemmas", [True, False])
def test_a_ud_run_of_format_2_learned_lemmas_whatever_its_setting_said(tmp_path, has_lemmas):
    gold = [s if has_lemmas else s.with_layer("lemmas", None) for s in dev_sentences()[:12]]
    settings, options = {"outputs.universal": True}, {"train": gold, "dev": gold}
    result = quick_train(tmp_path, settings=settings, **options)
    run = json.loads((tmp_path / "run.json").read_text())
    run["config"]["outputs"]["lemmas"] = False
    run |= {"format": 2, "data": dict.fromkeys(run["data"], old_digest(Split(gold)))}
    (tmp_path / "run.json").write_text(json.dumps(run))
    settings |= {"outputs.lemmas": False}
    assert quick_train(tmp_path, settings=settings, resume=True, **options) == result


def test_a_crash_while_force_replaces_a_run(tmp_path, monkeypatch):
    run, snapshots, replace = tmp_path / "run", [], Path.replace
    quick_train(run, settings={"train.max_steps": 1})
    old, settings = weights(run), {"train.max_steps": 2}

    def snapshot_and_replace(scratch, target):
        if (run / "replacement/result.json").exists():
            snapshots.append(shutil.copytree(run, tmp_path / str(len(snapshots))))
        return replace(scratch, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", snapshot_and_replace)
        quick_train(run, settings=settings, force=True)
    assert len(snapshots) > 5
    for snapshot in snapshots:
        assert load(snapshot).heads and weights(snapshot) in (old, weights(run))
        quick_train(snapshot, settings=settings, resume=True)
        assert {x.name for x in snapshot.iterdir()} == {x.name for x in run.iterdir()}
        assert weights(snapshot) == weights(run) != old
