"""Models by name. The Hub is a cache folder of our own, in offline mode."""

import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants

from sdp_gnn import load
from sdp_gnn.data_utils.demo import DEV
from sdp_gnn.models.storage.places import BUNDLED, locate

NEW, OLD, OTHER = "a" * 40, "b" * 40, "c" * 40


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch, plain, tagged):
    """As the library lays it out: a snapshot for each commit, whose files are links."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / "models--someone--parser"
    (repository / "refs").mkdir(parents=True)
    for name, commit, run in (("main", NEW, plain), ("v1", OLD, tagged), ("empty", OTHER, None)):
        (repository / "refs" / name).write_text(commit)
        (snapshot := repository / "snapshots" / commit).mkdir(parents=True)
        for file in run.glob("model.*") if run else ():
            (snapshot / file.name).symlink_to(file)


@pytest.mark.parametrize(
    ("name", "parser"),
    [
        ("hf://someone/parser", "egnn-pruned"),
        ("HF://someone/parser/", "egnn-pruned"),
        (Path("hf://someone/parser"), "egnn-pruned"),
        ("hf://someone/parser@v1", "biaffine"),
        (f"hf://someone/parser@{OLD}", "biaffine"),
    ],
)
def test_a_revision_comes_from_the_cache(name, parser):
    assert load(name).config.parser == parser


def test_a_command_takes_the_name(sdp, plain):
    found = sdp("parse", "--model", "hf://someone/parser", DEV)
    assert (found.status, found) == (0, sdp("parse", "--model", plain, DEV))


def test_a_case_study_takes_names(sdp, plain, tagged, monkeypatch):
    monkeypatch.setattr("sdp_gnn.models.storage.places.BUNDLED", plain)
    found = sdp("case-study", DEV, "english", "hf://someone/parser@v1")
    assert (found.status, found) == (0, sdp("case-study", DEV, plain, tagged))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hf://someone/absent", "HF_HUB_OFFLINE forbids downloads"),
        ("hf://someone/parser@v2", "is not in the cache"),
        ("hf://someone/parser@empty", "holds no model of sdp-gnn"),
        ("hf://someone/two words", "cannot get the model"),
        ("hf://parser", "Write hf://OWNER/NAME"),
        ("https://example.org/someone/parser", "Write hf://OWNER/NAME"),
    ],
)
def test_a_missing_model_is_named(sdp, name, message):
    status, _, error = sdp("parse", "--model", name, DEV)
    assert (status, error.count("\n")) == (2, 1)
    assert error.startswith(f"error: {name}") and message in error


def test_english_is_the_bundled_model_unless_a_folder_of_that_name_holds_one(
    plain, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("english").mkdir()
    assert locate("english") == locate(None) == BUNDLED
    shutil.copy(plain / "model.json", "english")
    assert locate("english") == Path("english")


def test_a_download_that_breaks_off_is_one_message(sdp, monkeypatch):
    def break_off(*_, **__):
        raise Exception("peer closed connection")  # the HTTP client's errors are no OSError

    monkeypatch.setattr("huggingface_hub.snapshot_download", break_off)
    status, _, error = sdp("parse", "--model", "hf://someone/parser", DEV)
    assert (status, error.count("\n"), "(peer closed connection)" in error) == (2, 1, True)
