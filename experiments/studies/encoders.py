"""The default parser on a fine-tuned encoder, at sizes that two CPU cores can train."""

from collections.abc import Iterator
from itertools import product

from sdp_gnn.experiments.runner import STUDY_DEFAULTS, Study
from sdp_gnn.experiments.runner.output.exhibits import Cell, Table, named, over_seeds
from sdp_gnn.experiments.runner.results import StudyResults

MEASURES = ("Tokens", "Sentences", "Words", "EULAS", "ELAS")

PRETRAINED = {
    "inputs": {
        "transformer": "FacebookAI/roberta-base",
        "frozen_layers": 4,  # of twelve, which saves a fifth of the time
        "words": False,
        "dropout": 0.1,
    },
    "encoder": {"n_layers": 1, "hidden_width": 256, "dropout": 0.1},
    "scorer": {"edge_width": 256, "label_width": 64},
    "egnn": {"hidden_width": 192, "attention_width": 32, "candidates_per_word": 3.0},
    "outputs": {"hidden_width": 128},
    "train": {
        "epochs": 4,
        "batch_tokens": 700,
        "learning_rate": 1.5e-3,
        "transformer_learning_rate": 1e-4,
        "warmup": 0.04,
    },
}
IWPT = PRETRAINED | {
    # 0 freezes only the embeddings. They are a third of the weights, and most of their rows are
    # never used.
    "inputs.frozen_layers": 0,
    "inputs.tags": False,
    "egnn.candidates_per_word": 4.0,
    "outputs.lemmas": True,
    "train.epochs": 5,
    "train.batch_tokens": 500,
    "train.max_length": 200,
    "train.transformer_learning_rate": 6e-5,
    "train.warmup": 0.05,
    "train.segmenter": "transformer",
}


def from_text(results: StudyResults) -> Iterator[Table]:
    """The scores of parsing raw text, as the IWPT 2021 shared task's official script gives them."""
    rows: list[list[str | Cell]] = []
    n_seeds = results.choices.n_seeds
    for place, variant in product(results.splits(), results.variants):
        seeds = results.figures(variant, place, "from_text")
        cells = (over_seeds([100 * seed[name] for seed in seeds], n_seeds) for name in MEASURES)
        rows.append([named(results, variant), str(place), *cells])
    note = (
        "Each figure is an F1, with words aligned by their characters and the gold's empty nodes "
        "collapsed. Here the model splits the raw text itself. In the other tables it is given "
        "the gold sentences and words."
    )
    header = ["variant", "data", *MEASURES]
    yield Table("from-text", "From raw text", header, rows, note, highest=MEASURES, within="data")


STUDIES = (
    Study(
        name="pretrained",
        question="How good is the default parser on a fine-tuned pretrained encoder?",
        variants={"egnn-pruned": {"parser": "egnn-pruned"}},
        defaults=STUDY_DEFAULTS | PRETRAINED,
    ),
    Study(
        name="iwpt",
        question="How good are enhanced UD graphs from raw text, by the rules of IWPT 2021?",
        variants={"egnn-pruned": {"parser": "egnn-pruned"}},
        defaults=STUDY_DEFAULTS | IWPT,
        views=[from_text],
        from_text=True,
    ),
)
