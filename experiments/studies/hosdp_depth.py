"""With k layers, a word sees its neighbours up to k edges away."""

from experiments.runner import Study

STUDY = Study(
    name="hosdp-depth",
    question="How many GNN layers does HOSDP need?",
    defaults={"parser": "hosdp-gcn"},
    variants={
        "biaffine": {"parser": "biaffine"},
        **{f"depth-{depth}": {"hosdp.n_layers": depth} for depth in (1, 2, 3, 4)},
    },
)

if __name__ == "__main__":
    STUDY.main()
