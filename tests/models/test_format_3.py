"""What release 0.3 stored keeps its first pass and its attention, whatever the defaults are now."""

import json
import shutil
from dataclasses import dataclass, field

import pytest

from sdp_gnn import load, read
from sdp_gnn.data_utils.demo import DEV, TRAIN
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.models.config import HosdpConfig, ModelConfig
from tests.training import FORMAT_3, metrics, triples

RELEASED = {"withhold": 0, "labels": False, "trust": 1, "threshold": 0.5, "own_seed": False}


@pytest.fixture(autouse=True)
def other_defaults(monkeypatch):
    """Give every setting of the first pass another default than the release behaved by."""

    @dataclass
    class Hosdp(HosdpConfig):
        first_pass: str = "noised"
        withhold: float = 0.5
        labels: bool = True
        trust: float = 0.5
        threshold: float | None = None
        own_seed: bool = True

    for schema, user in [
        (ModelConfig, "models.description"),
        (RunConfig, "experiments.settings.presets"),
    ]:
        own = {"__annotations__": {"hosdp": Hosdp}, "hosdp": field(default_factory=Hosdp)}
        changed = dataclass(type(schema.__name__, (schema,), own))
        monkeypatch.setattr(f"sdp_gnn.{user}.{schema.__name__}", changed)


@pytest.mark.parametrize("name", ["hosdp-gcn", "egnn-paper"])
def test_a_model_gives_the_parses_that_it_gave(name):
    expected = list(read(FORMAT_3 / name / "parsed.jsonl"))
    model = load(FORMAT_3 / name, device="cpu")
    assert vars(model.config.hosdp).items() >= RELEASED.items()
    parsed = model.parse([sentence.forms for sentence in expected])
    assert list(map(triples, parsed)) == list(map(triples, expected))
    ours, theirs = ([e.probability for s in own for e in s.edges] for own in (parsed, expected))
    assert ours == pytest.approx(theirs, abs=1e-4)


def test_a_run_resumes_by_its_first_command_to_the_unbroken_result(sdp, tmp_path):
    """It stopped in the vanilla stage, so the whole second stage is trained here."""
    run = shutil.copytree(FORMAT_3 / "interrupted", tmp_path / "run")
    files = ("--config", run / "settings.yaml", "--train", TRAIN, "--dev", DEV, "--out", run)
    assert sdp("train", *files, "--device", "cpu", "--resume").status == 0
    released = json.loads((run / "unbroken.json").read_text())
    assert metrics(run)[-1]["train/loss"] == pytest.approx(released["train/loss"], rel=1e-3)
    model = load(run)
    assert vars(model.config.hosdp).items() >= RELEASED.items()
    assert load(run / "stages/vanilla").description.graphs["main"].threshold != 0.5
    assert model.description.graphs["main"].first_pass_threshold == 0.5
