"""format-1/ was written by the first release, with COMMAND. It is never regenerated."""

import re
import shutil
from pathlib import Path

import pytest

from sdp_gnn import load
from sdp_gnn.data_utils.formats import read
from tests.experiments.studies.small import records, tables

pytestmark = pytest.mark.usefixtures("no_pictures")

COMMAND = (
    *("experiment", "main", "--corpus", "demo", "--config", "settings.yaml", "--seeds", 1),
    *("--store", "store", "--out", "out", "--samples", 200),
)
ALL = ("--only", "biaffine,hosdp-gcn,egnn-pruned")


@pytest.fixture
def released(tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "released")
    monkeypatch.chdir(folder)
    return folder


def dry_run(sdp, *more):
    result = sdp(*COMMAND, "--dry-run", *more)
    return [line[:11].strip() for line in result.out.splitlines()[:-1]], result.err


def holds(new, old):
    """Whether every figure of `old` is in `new`, which may have more."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def test_the_write_up_is_as_it_was(sdp, released):
    old_tables, old_records = tables(released), records(released)
    result = sdp(*COMMAND, *ALL, "--report-only")
    assert holds(tables(released), old_tables)
    assert holds(records(released), old_records)
    for text in (result.err, result.out, (released / "out/tables.tex").read_text()):
        assert "Earlier defaults" in text
    for record in old_records:
        folder = released / "store" / record["run"]
        [stored] = (folder / "predictions").glob("test.id-*")
        parses = (load(folder).parse(list(read("demo/test.id.sdp"))), read(stored))
        now, then = ([{edge[:3] for edge in s.edges} for s in each] for each in parses)
        assert now == then


def test_the_same_command_goes_on(sdp, released):
    assert dry_run(sdp, *ALL)[0] == ["finished", "to resume", "finished"]
    result = sdp(*COMMAND, *ALL)
    assert re.findall(r"parser, epoch (\d)", result.err) == ["7", "8"]
    assert [len(record["dev_curve"]) for record in records(released)] == [8, 8, 8]
    shutil.rmtree("store")
    found, log = dry_run(sdp, *ALL)
    assert (found, "Earlier defaults" in log) == (["finished"] * 3, True)


def test_more_variants_keep_the_earlier_defaults_unless_asked(sdp, released):
    _, log = dry_run(sdp, "--only", "mfvi")
    assert "decoding.fit_threshold=false" in log
    asked = re.search(r"today's defaults, add (.*)\.", log)[1].split()
    assert dry_run(sdp, *ALL, *asked) == (["to train"] * 3, "")


def test_earlier_runs_are_not_passed_over_in_silence(sdp, released):
    elsewhere = ["empty" if word == "store" else word for word in COMMAND]
    new = sdp(*elsewhere, "--dry-run").out.splitlines()[:-1]
    for line in new:
        (released / "store" / line[11:].split()[0]).mkdir(exist_ok=True)
        (released / "store" / line[11:].split()[0] / "run.json").touch()
    found, log = dry_run(sdp, *ALL)
    assert (found, "earlier defaults are left out" in log) == (["to resume"] * 3, True)
