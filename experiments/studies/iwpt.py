"""The IWPT 2021 shared task: from raw text to enhanced UD, scored as its official script does."""

from collections.abc import Iterator

from sdp_gnn.experiments.runner import Study
from sdp_gnn.experiments.runner.output.exhibits import Cell, Table, named, over_seeds
from sdp_gnn.experiments.runner.results import Results

MEASURES = ("Tokens", "Sentences", "Words", "EULAS", "ELAS")

DEFAULTS = {
    "inputs": {
        "transformer": "FacebookAI/roberta-base",
        # The embeddings are a third of its weights, and most of their rows never occur.
        "frozen_layers": 0,
        "words": False,
        "tags": False,
        "dropout": 0.1,
    },
    "encoder": {"n_layers": 1, "hidden_width": 256, "dropout": 0.1},
    "scorer": {"edge_width": 256, "label_width": 64},
    "egnn": {"hidden_width": 192, "attention_width": 32, "candidates_per_word": 4.0},
    "outputs": {"hidden_width": 128},
    "train": {
        "epochs": 5,
        "batch_tokens": 500,
        "max_length": 200,
        "learning_rate": 1.5e-3,
        "transformer_learning_rate": 6e-5,
        "warmup": 0.05,
        "segmenter": "transformer",
    },
}


def from_text(results: Results) -> Iterator[Table]:
    rows: list[list[str | Cell]] = []
    for corpus, split in results.splits():
        for variant in results.variants:
            seeds = [record["splits"][split.name] for record in results.records(variant, corpus)]
            columns = [[seed["from_text"][name] for seed in seeds] for name in MEASURES]
            cells = (
                over_seeds([100 * value for value in column], results.choices.n_seeds)
                for column in columns
            )
            rows.append([named(results, variant), f"{corpus.name} {split.name}", *cells])
    note = (
        "F1, aligned by span, with the gold's empty nodes collapsed. The model's own segmenter "
        "splits the text. The other tables give it the gold sentences and words."
    )
    header = ["variant", "data", *MEASURES]
    yield Table("from-text", "From raw text", header, rows, note, highest=MEASURES, within="data")


STUDY = Study(
    name="iwpt",
    question="How good are enhanced UD graphs from raw text, by the IWPT 2021 shared task's rules?",
    variants={"egnn-pruned": {"parser": "egnn-pruned"}},
    defaults=DEFAULTS,
    views=[from_text],
    from_text=True,
)

if __name__ == "__main__":
    STUDY.main()
