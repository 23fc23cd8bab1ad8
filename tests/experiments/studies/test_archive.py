"""A study goes on from its results folder alone."""

import json
import logging
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import assume, given

from sdp_gnn.data_utils.formats import read
from sdp_gnn.experiments.runner.corpora import SplitFile
from sdp_gnn.experiments.runner.record import RunRecord, mistakes
from sdp_gnn.experiments.training.loop import Loop
from tests.data_utils.metrics.graphs import corpora
from tests.experiments.studies.small import arguments, records, states, tables

pytestmark = pytest.mark.usefixtures("no_pictures")

FINISHED = ("--only", "biaffine,hosdp-gcn", "--seeds", 2)


def test_the_tables_and_the_case_need_no_store(sdp, root):
    expected = tables(root)
    shutil.rmtree(root / "store")
    assert sdp(*arguments("main", root, *FINISHED, "--out", root / "beside")).status == 0
    assert tables(root, "beside") == expected
    assert (root / "beside/case-first.png").exists()
    assert not (root / "store").exists()
    assert not (root / "beside/runs").exists()


def test_a_lost_record_is_made_again_from_the_store(sdp, root):
    expected = tables(root)["significance"]
    shutil.rmtree(root / "out")
    assert states(sdp, root, *FINISHED) == ["to parse"] * 4
    result = sdp(*arguments("main", root, *FINISHED, "--report-only"))
    assert (tables(root)["significance"], "epoch 1" in result.err) == (expected, False)


@given(corpora())
def test_the_mistakes_give_back_the_graphs(tmp_path_factory, corpus):
    gold, system = corpus
    assume(gold)
    split, path = (
        SimpleNamespace(key="dev", sentences=gold),
        tmp_path_factory.getbasetemp() / "r.json",
    )
    RunRecord({}, mistakes(split, system)).write(path)
    graphs = RunRecord.read(path).graphs(split)
    assert [set(s.edges) for s in graphs] == [set(s.edges) for s in system]


def test_a_setting_that_a_later_release_adds_orphans_no_run(sdp, root, monkeypatch):
    """The stored runs lack the setting and have other names, as if they were made before it."""
    for path in [*root.glob("out/runs/*.json"), *root.glob("store/*/plan.json")]:
        stored = json.loads(path.read_text())
        del stored["settings"]["train.clip"]
        path.write_text(json.dumps(stored))
    for path in [*root.glob("out/runs/*"), *root.glob("store/*")]:
        path.rename(path.with_stem(path.stem[:-12] + path.stem[:-13:-1]))
    next(root.glob("out/runs/hosdp*.json")).unlink()
    assert sorted(states(sdp, root, *FINISHED)) == ["finished"] * 3 + ["to parse"]

    def migrate(settings, format, absent):
        return {"train.clip": 1.0} | settings

    monkeypatch.setattr("sdp_gnn.experiments.runner.migrations.migrate_config", migrate)
    assert states(sdp, root, *FINISHED) == ["to train"] * 4
    assert states(sdp, root, *FINISHED, "train.clip=1").count("finished") == 3


def test_the_digests_that_stored_runs_name_do_not_drift():
    """If this fails, every stored run is orphaned, and the change needs a migration."""
    dev = SplitFile("dev", Path(__file__).with_name("format-2") / "demo/dev.sdp")
    assert dev.key == "dev-59eec995c985"


def test_the_files_hold_no_text_and_no_path(root):
    words = {form for sentence in read(root / "first/test.id.sdp") for form in sentence.forms}
    kept = sorted((root / "out/runs").glob("*.json"))
    assert [path.stem for path in kept] == sorted(record["run"] for record in records(root))
    for path in kept:
        strings = set(re.findall(r'"([^"]*)"', path.read_text()))
        assert not strings & words and not any("/" in string for string in strings)
        with np.load(path.with_suffix(".npz")) as arrays:
            texts = {text for x in arrays.values() if x.dtype.kind == "U" for text in x.tolist()}
        assert texts <= {e.label for s in read(root / "first/train.sdp") for e in s.edges}


def test_a_run_is_kept_as_soon_as_it_ends(sdp, root, monkeypatch):
    train_epoch = Loop.train_epoch

    def interrupt_the_second(loop, epoch, **options):
        if loop.config.seed == 4:
            raise KeyboardInterrupt
        train_epoch(loop, epoch, **options)

    monkeypatch.setattr(Loop, "train_epoch", interrupt_the_second)
    more = ("--only", "biaffine", "--seeds", 4)
    assert sdp(*arguments("main", root, *more)).status == 130
    shutil.rmtree(root / "store")
    assert states(sdp, root, *more) == ["finished"] * 3 + ["to train"]
    assert states(sdp, root, *more, "--retrain") == ["to train"] * 4


def test_a_lost_vanilla_parser_is_trained_again(sdp, root):
    biaffine, _, hosdp, _ = records(root)
    shutil.rmtree(root / "store")
    (root / "out/runs" / f"{hosdp['run']}.json").unlink()
    result = sdp(*arguments("main", root, *FINISHED))
    assert result.err.count("Run 1 of 1") == result.err.count("First training its vanilla") == 1
    assert records(root)[0] == biaffine
    assert records(root)[2]["dev_curve"] == hosdp["dev_curve"]


def test_views_of_parses_say_when_there_are_none(sdp, root):
    shutil.rmtree(root / "store" / records(root)[0]["run"])
    (root / "mine.py").write_text(
        "from sdp_gnn import STUDY_DEFAULTS as usual, Study\n"
        "def view(results):\n"
        "    yield results.predictions('biaffine', *next(results.splits()))[1]\n"
        "STUDY = Study('mine', 'Why?', {'biaffine': {'parser': 'biaffine'}}, usual, [view])\n"
    )
    result = sdp(*arguments(root / "mine.py", root, "--seeds", 2))
    assert "left out, as the store lacks the parses of biaffine on first" in result.out


@pytest.mark.parametrize("suffix", [".json", ".npz"])
@pytest.mark.parametrize("n_bytes", [0, 300])
def test_a_damaged_file_is_named(sdp, root, suffix, n_bytes):
    path = root / "out/runs" / (records(root)[0]["run"] + suffix)
    path.write_bytes(path.read_bytes()[:n_bytes])
    result = sdp(*arguments("main", root, *FINISHED))
    assert (result.status, f"{path}: damaged" in result.err) == (2, True)


def test_a_record_that_is_not_text_is_not_quoted(sdp, root):
    path = root / "out/runs" / (records(root)[0]["run"] + ".json")
    path.write_bytes(path.read_bytes() + b"\xff")
    error = sdp(*arguments("main", root, *FINISHED)).err
    assert f"{path}: damaged" in error and "dev_curve" not in error


def test_a_wait_for_a_lock_is_announced(sdp, root):
    folder = root / "store" / records(root)[0]["run"]
    shutil.rmtree(folder / "predictions")
    lock = FileLock(folder / ".job.lock")
    lock.acquire()

    def let_go_once_told(record):
        if "Waiting" in record.getMessage():
            lock.release()
        return True

    logger = logging.getLogger("sdp_gnn.experiments.runner.run")
    logger.addFilter(let_go_once_told)
    result = sdp(*arguments("main", root, *FINISHED, "--retrain"))
    logger.removeFilter(let_go_once_told)
    assert f"Waiting for another process, which is working on {folder}" in result.err
    assert len(list((folder / "predictions").iterdir())) == 2


def test_the_error_for_a_joint_first_pass_names_only_what_that_reads(sdp, root):
    only = ("--only", "depth-1", "--seeds", 1, "--out", root / "depth", "train.max_steps=1")
    assert sdp(*arguments("hosdp-depth", root, *only, "hosdp.first_pass=joint")).status == 0
    [path] = root.glob("depth/runs/*.json")
    record = json.loads(path.read_text()) | {"format": 3}
    for name in ("withhold", "labels", "trust", "threshold", "own_seed"):  # format 3 lacks these
        del record["settings"][f"hosdp.{name}"]
    path.write_text(json.dumps(record))
    result = sdp(*arguments("hosdp-depth", root, *only))
    assert (result.status, "add hosdp.first_pass=joint, or else" in result.err) == (2, True)
