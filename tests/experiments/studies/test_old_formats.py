"""Releases wrote the folders format-N/ with COMMAND and ALL. They are never regenerated."""

import json
import re
import shlex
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
EACH = pytest.mark.parametrize("format", [1, 2, 3])
# Format 1 was written without these, which were its defaults.
FORMAT_1 = ("outputs.relative_weight=false", "decoding.fit_threshold=false", "train.epochs=8")
# The first pass that all three had by default, and that the error names.
PLAIN = (
    *("hosdp.withhold=0.0", "hosdp.labels=false", "hosdp.trust=1.0"),
    *("hosdp.threshold=0.5", "hosdp.own_seed=false"),
)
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
    def run(*more, name="main", settings=None, status=0):
        usual = [*PLAIN, *(FORMAT_1 if format == 1 else ["train.epochs=8"])]
        result = sdp(
            "experiment", name, *COMMAND, *usual * (settings is None), *settings or (), *more
        )
        assert result.status == status, result.err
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


@EACH
def test_the_write_up_is_as_it_was(study, released, format):
    old_tables, old_records = tables(released), records(released)
    study(*ALL, "--report-only")
    assert holds(tables(released), old_tables)
    for record in old_records:
        record.pop("digest", None)
        del record["data"]
    assert holds(records(released), old_records)
    assert "construction" in {
        row["by"] for row in tables(released)["errors hosdp-gcn demo test.id"]
    }
    for record in old_records:
        folder = released / "store" / record["run"]
        [stored] = (folder / "predictions").glob("test.id-*")
        parses = (load(folder).parse(list(read("demo/test.id.sdp"))), read(stored))
        now, then = ([{edge[:3] for edge in s.edges} for s in each] for each in parses)
        assert now == then


@EACH
def test_a_case_study_finds_the_variants_by_name(sdp, released):
    folders = [next(Path("store").glob(f"{name}-*")) for name in ("biaffine", "hosdp-gcn")]
    by_name = ("biaffine", "hosdp-gcn", "--study", "out", "--store", "store")
    expected = sdp("case-study", "demo/dev.sdp", *folders).out
    assert sdp("case-study", "demo/dev.sdp", *by_name).out == expected != ""


@EACH
def test_the_same_command_goes_on(study, released, format):
    assert dry_run(study, *ALL)[0] == ["finished", "finished", "to resume"]
    epochs = re.findall(r"parser, epoch (\d)", study(*ALL).err)
    assert "1" not in epochs and epochs[-1] == "8"
    assert [len(record["dev_curve"]) for record in records(released)] == [8, 8, 8]
    shutil.rmtree("store")
    assert dry_run(study, *ALL)[0] == ["finished"] * 3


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


@pytest.mark.parametrize(
    ("format", "name", "differs"),
    [
        (1, "main", "decoding.fit_threshold=false"),
        (2, "mine.py", "inputs.tags=true"),
        (3, "main", "train.epochs=8"),
    ],
)
def test_other_defaults_start_nothing_and_the_error_names_the_settings(study, name, differs):
    Path("mine.py").write_text(OWN_STUDY)
    before = sorted(Path().rglob("*"))
    error = study(*ALL, name=name, settings=[], status=2).err
    assert sorted(Path().rglob("*")) == before
    named = shlex.split(re.search("add (.*), or else --force", error)[1])
    assert {differs, *PLAIN} <= set(named)
    found, log = dry_run(study, *ALL, name=name, settings=named)
    assert (found, "other settings" in log) == (["finished", "finished", "to resume"], False)


@pytest.mark.parametrize("format", [3])
def test_earlier_runs_do_not_stop_another_study_or_a_stated_setting(study):
    one = ("--only", "biaffine")
    assert "add train.epochs=8." in dry_run(study, *one, "--out", "new", settings=[])[1]
    assert "other settings" not in study(*one, settings=["train.epochs=1"]).err


@pytest.mark.parametrize("format", [3])
def test_files_of_unknown_origin_are_kept_when_they_are_replaced(study):
    for name in ("tables.tex", "notes.png", "curves-demo.pdf"):
        Path("out", name).write_text("mine")
    figure = Path("out/scores-demo-test-id.png").read_bytes()
    study(*ALL, "--report-only")
    study(*ALL, "--report-only", "--pdf")
    assert Path("out/replaced/1/scores-demo-test-id.png").read_bytes() == figure
    for name in ("replaced/1/tables.tex", "replaced/2/curves-demo.pdf", "notes.png"):
        assert Path("out", name).read_text() == "mine"
    assert Path("out/tables.tex").read_text().startswith(r"\begin{table*}")


@EACH
def test_the_tables_are_not_replaced_by_nothing(study):
    before = Path("out/tables.md").read_bytes()
    error = study(*ALL, "--report-only", "encoder.dropout=0.3", status=2).err
    assert ("would now be missing" in error, Path("out/tables.md").read_bytes()) == (True, before)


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
