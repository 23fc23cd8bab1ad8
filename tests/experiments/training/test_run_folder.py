"""What a run may replace in its folder, and what it must not."""

import shutil

import pytest

from sdp_gnn import SdpError, load, train, write
from sdp_gnn.data_utils.demo import DEV
from sdp_gnn.models.storage.folder import read_model, write_model
from tests.training import dev_sentences, quick_train, weights

GOLD = dev_sentences()[:12]


def export(folder):
    write_model(folder, read_model(folder)._replace(exported={"graphs.json": b"{}"}))


def test_a_run_never_replaces_what_it_learns_from(plain, tmp_path):
    out = shutil.copytree(plain, tmp_path / "run")
    inner = shutil.copytree(plain, out / "stages/vanilla")
    write(GOLD, parses := out / "stages/teacher.conllu.gz")
    (link := tmp_path / "link").symlink_to(out)
    for options in (
        {"teacher": link, "unlabelled": DEV},
        {"teacher": plain, "unlabelled": parses},
        {"init": inner},
        {"init": shutil.copytree(plain, out / "replacement")},
        {"train": parses},
        {"dev": parses},
    ):
        with pytest.raises(SdpError, match="is an input, and a run in"):
            quick_train(out, force=True, **options)
    assert weights(out) == weights(inner) == weights(plain) and parses.exists()


def test_force_removes_an_export_but_not_the_users_own_onnx_folder(tmp_path):
    (mine := tmp_path / "onnx/mine.onnx").parent.mkdir()
    mine.write_text("mine")
    for force in (False, True):
        quick_train(tmp_path, settings={"train.epochs": 1}, force=force)
        assert mine.read_text() == "mine"
    mine.unlink()
    export(tmp_path)
    quick_train(tmp_path, settings={"train.epochs": 1}, force=True)
    assert not mine.parent.exists()


def test_new_weights_take_the_old_export_away(plain, trained, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "run")
    export(folder)
    (mine := folder / "onnx/mine.onnx").write_text("mine")
    load(trained()).save(folder, force=True)
    assert list(mine.parent.iterdir()) == [mine]


def test_a_run_resumes_after_its_starting_model_is_exported(plain, tmp_path):
    start = shutil.copytree(plain, tmp_path / "start")
    options = {"out": tmp_path / "run", "init": start, "settings": {"train.epochs": 1}}
    result = train(GOLD, GOLD, **options)
    export(start)
    assert train(GOLD, GOLD, resume=True, **options) == result
    load(tmp_path / "run").save(start, compact=True, force=True)
    with pytest.raises(SdpError, match="the starting model's data differ"):
        train(GOLD, GOLD, resume=True, **options)
