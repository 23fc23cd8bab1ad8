"""A study goes on from its results folder alone."""

import json
import logging
import re
import shutil

import numpy as np
import pytest
from filelock import FileLock

from sdp_gnn.data_utils.formats import read
from sdp_gnn.experiments.training.loop import Loop
from tests.experiments.studies.small import arguments, records, states, tables

pytestmark = pytest.mark.usefixtures("no_pictures")

FINISHED = ("--only", "biaffine,hosdp-gcn", "--seeds", 2)


@pytest.mark.parametrize("study", ["sentence-length", "edge-length"])
def test_the_tables_need_no_store(sdp, root, study):
    sdp(*arguments(study, root, *FINISHED))
    expected = tables(root)
    shutil.rmtree(root / "store")
    result = sdp(*arguments(study, root, *FINISHED, "--out", root / "beside"))
    assert "lacks the parses of 4 finished run(s)" in result.out
    assert tables(root, "beside") == expected
    assert (root / "beside/curves-first.png").exists()
    assert not (root / "store").exists()
    assert not (root / "beside/runs").exists()


def test_the_files_hold_no_text_and_no_path(root):
    words = {form for sentence in read(root / "first/test.id.sdp") for form in sentence.forms}
    kept = sorted((root / "out/runs").glob("*.json"))
    assert [path.stem for path in kept] == sorted(record["run"] for record in records(root))
    for path in kept:
        strings = set(re.findall(r'"([^"]*)"', path.read_text()))
        assert not strings & words and not any("/" in string for string in strings)
        with np.load(path.with_suffix(".npz")) as counts:
            assert {array.dtype.kind for array in counts.values()} == {"u"}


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
    result = sdp(*arguments("orphans", root, *FINISHED))
    assert re.search(r"\| biaffine \|.*no parses", result.out)
    assert tables(root)["orphans"][1]["LF"]["mean"] > 0
    (root / "mine.py").write_text(
        "from sdp_gnn.experiments.runner import Study\n"
        "def view(results):\n"
        "    yield results.predictions('biaffine', *next(results.splits()))[1]\n"
        "STUDY = Study('mine', 'Why?', {'biaffine': {'parser': 'biaffine'}}, views=[view])\n"
    )
    result = sdp(*arguments(root / "mine.py", root, "--seeds", 2))
    assert "left out, as the store lacks the parses of biaffine on first" in result.out


def test_the_stores_own_run_replaces_one_from_elsewhere(sdp, root):
    expected = records(root)
    path = root / "out/runs" / f"{expected[0]['run']}.json"
    other = json.loads(path.read_text())
    for split in other["splits"].values():
        split["LF"] = 1.0
    path.write_text(json.dumps(other))
    sdp(*arguments("main", root, *FINISHED))
    assert records(root) == expected


@pytest.mark.parametrize("suffix", [".json", ".npz"])
@pytest.mark.parametrize("n_bytes", [0, 300])
def test_a_damaged_file_is_named(sdp, root, suffix, n_bytes):
    path = root / "out/runs" / (records(root)[0]["run"] + suffix)
    path.write_bytes(path.read_bytes()[:n_bytes])
    result = sdp(*arguments("main", root, *FINISHED))
    assert (result.status, f"{path}: damaged" in result.err) == (2, True)


def test_a_wait_for_a_lock_is_announced(sdp, root):
    folder = root / "store" / records(root)[0]["run"]
    shutil.rmtree(folder / "predictions")
    lock = FileLock(folder / ".job.lock")
    lock.acquire()

    def let_go_once_told(record):
        if "Waiting" in record.getMessage():
            lock.release()
        return True

    logger = logging.getLogger("sdp_gnn.experiments.runner.job")
    logger.addFilter(let_go_once_told)
    result = sdp(*arguments("main", root, *FINISHED, "--retrain"))
    logger.removeFilter(let_go_once_told)
    assert f"Waiting for another process, which is working on {folder}" in result.err
    assert len(list((folder / "predictions").iterdir())) == 2
