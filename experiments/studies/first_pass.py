"""HOSDP's paper does not say where the first-pass graphs of the training sentences come from."""

from functools import partial
from typing import Any

from sdp_gnn import STUDY_DEFAULTS, Study
from sdp_gnn.experiments.runner.views.scores import against_ensemble, scores, significance
from sdp_gnn.experiments.settings.presets import PLAIN_FIRST_PASS


def hosdp(**changes: Any) -> dict[str, Any]:
    """A variant states all its settings of the first pass, so that no change of a default moves it.

    Those under "defaults" are the ones that the user's settings may override.
    """
    defaults = {"threshold": None, "own_seed": True}
    plain = {key: value for key, value in PLAIN_FIRST_PASS.items() if key not in defaults}
    return {"hosdp": plain | changes, "defaults": {"hosdp": defaults}}


SEPARATE = {
    "vanilla": {"hosdp": PLAIN_FIRST_PASS},
    "withheld": hosdp(withhold=0.8, trust=0.5),
    "noised": hosdp(first_pass="noised"),
    "jackknife": hosdp(first_pass="jackknife"),
    "labels": hosdp(withhold=0.8, labels=True, trust=0.5),  # the default
}
RIVALS = dict.fromkeys(SEPARATE, "biaffine-ensemble")

STUDY = Study(
    name="first-pass",
    question="Which first-pass graphs should HOSDP's GNN be trained on?",
    defaults=STUDY_DEFAULTS | {"parser": "hosdp-gcn"},
    variants={
        "biaffine": {"parser": "biaffine"},
        "biaffine-ensemble": {"ensemble_of": "biaffine"},
        **SEPARATE,
        "joint": hosdp(first_pass="joint"),
        "gold": hosdp(first_pass="file"),  # a study gives the gold graphs as that file
    },
    views=[scores, significance, partial(against_ensemble, rivals=RIVALS)],
)

if __name__ == "__main__":
    STUDY.main()
