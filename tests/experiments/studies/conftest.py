import shutil

import pytest
from matplotlib.figure import Figure

from sdp_gnn.experiments.cli import main
from tests.experiments.studies.small import arguments, make_corpus


@pytest.fixture(scope="session")
def _trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    make_corpus(root / "first")
    with pytest.raises(SystemExit) as stop:
        main(arguments("main", root, "--only", "biaffine,hosdp-gcn", "--seeds", 2))
    assert not stop.value.code
    return root


@pytest.fixture
def root(_trained, tmp_path):
    """A corpus, a store with two seeds of biaffine and hosdp-gcn, and their write-up; all moved."""
    return shutil.copytree(_trained, tmp_path / "root")


@pytest.fixture
def no_pictures(monkeypatch):
    """Rendering is most of a small study's time."""
    monkeypatch.setattr("sdp_gnn.experiments.runner.write_up.picture_bytes", lambda *_: b"")
    monkeypatch.setattr("sdp_gnn.experiments.runner.views.errors.case_study", lambda *_: Figure())
