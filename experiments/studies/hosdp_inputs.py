"""The three blocks of HOSDP's Table 1. As in the paper, HOSDP refines a separate parser."""

from functools import partial
from typing import Any

from sdp_gnn import STUDY_DEFAULTS, Study
from sdp_gnn.experiments.runner.results import HOSDP
from sdp_gnn.experiments.runner.views.scores import scores, significance
from sdp_gnn.experiments.settings.presets import INPUTS

BLOCKS = ("basic", "char-lemma", "char-lemma-bert")


def variant(parser: str, block: str) -> dict[str, Any]:
    """BERT's name is only a default, so that the user may give another."""
    inputs = dict(INPUTS[block])
    defaults = {"inputs.transformer": inputs.pop("transformer")} if inputs["transformer"] else {}
    return {"parser": parser, "inputs": inputs, "defaults": defaults}


def against(control: str, description: str, name: str) -> Any:
    rivals = {f"{parser}/{block}": f"{control}/{block}" for block in BLOCKS for parser in HOSDP}
    return partial(significance, name=name, rivals=rivals, against=description)


VARIANTS: dict[str, dict[str, Any]] = {}
for block in BLOCKS:
    VARIANTS |= {f"{parser}/{block}": variant(parser, block) for parser in ("biaffine", *HOSDP)}
    VARIANTS[f"biaffine-ensemble/{block}"] = {"ensemble_of": f"biaffine/{block}"}

STUDY = Study(
    name="hosdp-inputs",
    question="Does HOSDP's gain last as the inputs grow richer?",
    defaults=STUDY_DEFAULTS,
    variants=VARIANTS,
    views=[
        scores,
        against("biaffine", "biaffine with the same inputs", "same-inputs"),
        against("biaffine-ensemble", "an ensemble of two such parsers", "ensemble"),
    ],
)

if __name__ == "__main__":
    STUDY.main()
