"""The lower half of E-GNN's Table 2. With no layer, it is a first-order parser."""

from experiments.runner import Study

STUDY = Study(
    name="egnn-depth",
    question="How many GNN layers does E-GNN need?",
    defaults={"parser": "egnn"},
    variants={f"depth-{depth}": {"egnn.n_layers": depth} for depth in (0, 1, 2, 3)},
)

if __name__ == "__main__":
    STUDY.main()
