"""The three blocks of HOSDP's Table 1. The variants with BERT download it."""

from experiments.runner import Study
from experiments.training.presets import INPUTS

STUDY = Study(
    name="hosdp-inputs",
    question="Does HOSDP's gain last as the inputs grow richer?",
    variants={
        f"{parser}/{inputs}": {"parser": parser, "inputs": INPUTS[inputs]}
        for inputs in ("basic", "char-lemma", "char-lemma-bert")
        for parser in ("biaffine", "hosdp-gcn", "hosdp-gat")
    },
)

if __name__ == "__main__":
    STUDY.main()
