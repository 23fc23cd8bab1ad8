"""Table 1 of both papers."""

from experiments.runner import Study

PARSERS = ("biaffine", "mfvi", "lbp", "hosdp-gcn", "hosdp-gat", "egnn", "egnn-pruned")

STUDY = Study(
    name="main",
    question="On one encoder, do the higher-order parsers beat the biaffine parser?",
    variants={parser: {"parser": parser} for parser in PARSERS},
)

if __name__ == "__main__":
    STUDY.main()
