import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from sdp_gnn.data_utils.graphs.edge_graph import PLUGIN_RELATIONS
from sdp_gnn.experiments.cli import main
from sdp_gnn.models.heads.registry import PLUGIN_HEADS
from sdp_gnn.models.parsers.registry import PLUGIN_PARSERS
from tests.training import quick_train

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whichever modules are loaded, which no seed fixes.
providers._get_local_constants = lambda: providers._local_constants

os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_modifyitems(config, items):
    """Without a GPU, deselect the tests for CUDA, whose skips would bury all the others."""
    if on_cuda := [item for item in items if item.get_closest_marker("cuda")]:
        import torch

        if not torch.cuda.is_available():
            config.hook.pytest_deselected(items=on_cuda)
            items[:] = [item for item in items if not item.get_closest_marker("cuda")]


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def private_wandb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wandb")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CACHE", "DATA", "CONFIG", "ARTIFACT"):
            patch.setenv(f"WANDB_{name}_DIR", str(folder / name.lower()))
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        patch.setenv("NETRC", str(folder / "netrc"))
        patch.delenv("WANDB_API_KEY", raising=False)
        patch.setenv("WANDB_MODE", "disabled")
        yield


@pytest.fixture(scope="session")
def shared(pytestconfig):
    """The folder of reference corpora, which the project does not hold."""
    if not (name := os.environ.get("SDP_GNN_REFERENCE")):
        pytest.skip("SDP_GNN_REFERENCE names no folder of reference corpora")
    folder = pytestconfig.invocation_params.dir / Path(name).expanduser()
    if not (folder / "corpora").is_dir():
        pytest.fail(f"SDP_GNN_REFERENCE is {folder}, which holds no corpora/. Mend or unset it.")
    return folder.resolve()


@pytest.fixture
def no_plugins(monkeypatch):
    """Start with no plug-in registered, and forget those that the test registers."""
    for registry in (PLUGIN_HEADS, PLUGIN_PARSERS, PLUGIN_RELATIONS):
        monkeypatch.setattr(registry, "plugins", {})


@pytest.fixture
def sdp(capsys):
    """Run the command in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of a small model that finds most edges of the demo corpus. Do not change it."""

    @cache
    def folder(parser="egnn-pruned"):
        out = tmp_path_factory.mktemp(parser)
        settings = {"train.epochs": 8, "train.max_sentences": 120}
        if parser.startswith("hosdp"):
            settings["hosdp.first_pass"] = "vanilla" if parser == "hosdp-gcn" else "joint"
        quick_train(out, parser, settings)
        return out

    return folder


@pytest.fixture(scope="session")
def plain(trained):
    """A model that reads words alone, and so raw text."""
    return trained()


@pytest.fixture(scope="session")
def tagged(tmp_path_factory):
    """A model that reads tags, and has hardly learned."""
    quick_train(out := tmp_path_factory.mktemp("tagged"), settings={"inputs.tags": True})
    return out
