"""Releases wrote format-1/ and format-2/ with COMMAND and ALL. They are never regenerated."""

import json
import re
import shutil
from pathlib import Path

import pytest

from sdp_gnn import load
from sdp_gnn.data_utils.formats import read, write
from tests.experiments.studies.small import records, tables

pytestmark = pytest.mark.usefixtures("no_pictures")

COMMAND = (
    *("--corpus", "demo", "--config", "settings.yaml", "--seeds", 1),
    *("--store", "store", "--out", "out", "--samples", 200),
)
ALL = ("--only", "biaffine,hosdp-gcn,egnn-pruned")
BOTH = pytest.mark.parametrize("format", [1, 2])
OWN_STUDY = """
from sdp_gnn import Study
STUDY = Study("mine", "Why?", {x: {"parser": x} for x in ("biaffine", "hosdp-gcn", "egnn-pruned")})
"""


@pytest.fixture
def released(tmp_path, monkeypatch, format):
    folder = shutil.copytree(Path(__file__).with_name(f"format-{format}"), tmp_path / "released")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def study(sdp, released, format):
    def run(*more, name="main"):
        result = sdp("experiment", name, *COMMAND, *["train.epochs=8"] * (format == 2), *more)
        assert result.status == 0, result.err
        return result

    return run


def dry_run(study, *more, **options):
    result = study("--dry-run", *more, **options)
    return sorted(line[:11].strip() for line in result.out.splitlines()[:-1]), result.err


def holds(new, old):
    """Whether every figure of `old` is in `new`, which may have more."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old) if isinstance(old, float) else old)


@BOTH
def test_the_write_up_is_as_it_was(study, released, format):
    old_tables, old_records = tables(released), records(released)
    result = study(*ALL, "--report-only")
    assert holds(tables(released), old_tables)
    for record in old_records:
        del record["digest"], record["data"]
    assert holds(records(released), old_records)
    for text in (result.err, result.out, (released / "out/tables.tex").read_text()):
        assert ("Earlier defaults" in text) == (format == 1)
    assert "construction" in {
        row["by"] for row in tables(released)["errors hosdp-gcn demo test.id"]
    }
    for record in old_records:
        folder = released / "store" / record["run"]
        [stored] = (folder / "predictions").glob("test.id-*")
        parses = (load(folder).parse(list(read("demo/test.id.sdp"))), read(stored))
        now, then = ([{edge[:3] for edge in s.edges} for s in each] for each in parses)
        assert now == then


@BOTH
def test_the_same_command_goes_on(study, released, format):
    assert dry_run(study, *ALL)[0] == ["finished", "finished", "to resume"]
    epochs = re.findall(r"parser, epoch (\d)", study(*ALL).err)
    assert "1" not in epochs and epochs[-1] == "8"
    assert [len(record["dev_curve"]) for record in records(released)] == [8, 8, 8]
    shutil.rmtree("store")
    found, log = dry_run(study, *ALL)
    assert (found, "Earlier defaults" in log) == (["finished"] * 3, format == 1)


@pytest.mark.parametrize("format", [2])
def test_records_without_a_store_give_the_tables_that_they_allow(study, released):
    old_tables = tables(released)
    study(*ALL, "--report-only")
    full = tables(released)["errors hosdp-gcn demo test.id"]
    shutil.rmtree("store")
    assert "not broken down by label or construction" in study(*ALL, "--report-only").out
    assert holds(tables(released), old_tables)
    rows = tables(released)["errors hosdp-gcn demo test.id"]
    assert rows[:2] == [row for row in full if row["by"] == "sentence length"]
    assert [(row["group"], row["gold"]) for row in rows[2:]] == [("1-5", 70), ("6-10", 3)]


@BOTH
def test_a_study_keeps_its_earlier_defaults_unless_asked(study, released):
    Path("mine.py").write_text(OWN_STUDY)
    found, log = dry_run(study, "--only", "hosdp-gcn,mfvi", name="mine.py")
    assert (found, "began with inputs.tags=true" in log) == (["finished", "to train"], True)
    asked = re.search(r"today's defaults, add (.*)\.", log)[1].split()
    assert dry_run(study, *asked, name="mine.py") == (["to train"] * 3, "")


@pytest.mark.parametrize("format", [1])
def test_earlier_runs_are_not_passed_over_in_silence(study):
    asked = re.search(r"today's defaults, add (.*)\.", dry_run(study, *ALL)[1])[1].split()
    shutil.rmtree(next(Path("store").glob("hosdp*")))
    shutil.rmtree(next(Path("store").glob("egnn*")))
    study("--only", "biaffine", *asked, "train.epochs=8")
    found, log = dry_run(study, "--only", "biaffine", "train.epochs=8")
    assert found == ["finished"]
    assert re.search("other defaults are left out.*fit_threshold=false", log)


@pytest.mark.parametrize("format", [2])
def test_an_old_run_is_known_by_what_it_read_and_learned_from(study):
    assert dry_run(study, "--only", "biaffine", "egnn.n_layers=3")[0] == ["finished"]
    assert dry_run(study, *ALL, "encoder.dropout=0.3")[0] == ["to train"] * 3
    run = next(Path("store").glob("egnn*/run.json"))
    fitted = json.loads(run.read_text())
    fitted["config"]["outputs"]["frames"] = False  # as training does where a corpus has none
    run.write_text(json.dumps(fitted))
    assert dry_run(study, "--only", "egnn-pruned")[0] == ["to resume"]
    write(list(read("demo/train.sdp"))[1:], "demo/train.sdp")
    assert dry_run(study, *ALL)[0] == ["to train"] * 3
