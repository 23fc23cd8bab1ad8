"""HOSDP's paper does not say where the first-pass graphs of the training sentences come from."""

from functools import partial
from typing import Any

from sdp_gnn import STUDY_DEFAULTS, Study
from sdp_gnn.experiments.runner.views.scores import scores, significance
from sdp_gnn.experiments.settings.presets import PLAIN_FIRST_PASS


def hosdp(first_pass: str, **changes: Any) -> dict[str, Any]:
    """A variant states all its settings of the first pass, so that no change of a default moves it.

    Those under "defaults" are the ones that the user's settings may override.
    """
    own = {"first_pass": first_pass, "withhold": 0.0, "labels": False, "trust": 1.0}
    return {"hosdp": own | changes, "defaults": {"hosdp.threshold": None, "hosdp.own_seed": True}}


SEPARATE = {
    "vanilla": {"hosdp": PLAIN_FIRST_PASS},
    "withheld": hosdp("vanilla", withhold=0.8, trust=0.5),
    "noised": hosdp("noised"),
    "jackknife": hosdp("jackknife"),
    "labels": hosdp("vanilla", withhold=0.8, labels=True, trust=0.5),  # the default
}
against_ensemble = partial(
    significance,
    name="ensemble",
    rivals=dict.fromkeys(SEPARATE, "biaffine-ensemble"),
    against="an ensemble of two biaffine parsers",
)

STUDY = Study(
    name="first-pass",
    question="Which first-pass graphs should HOSDP's GNN be trained on?",
    defaults=STUDY_DEFAULTS | {"parser": "hosdp-gcn"},
    variants={
        "biaffine": {"parser": "biaffine"},
        "biaffine-ensemble": {"ensemble_of": "biaffine"},
        **SEPARATE,
        "joint": hosdp("joint"),
        "gold": hosdp("file"),  # a study gives the gold graphs as that file
    },
    views=[scores, significance, against_ensemble],
)

if __name__ == "__main__":
    STUDY.main()
