"""The papers' own tables: each parser as its paper trains it, and the sizes of the corpora."""

from collections.abc import Iterator
from itertools import product

from sdp_gnn.data_utils.metrics.statistics import Statistics
from sdp_gnn.experiments.runner import Study
from sdp_gnn.experiments.runner.output.exhibits import Cell, Table, count, named
from sdp_gnn.experiments.runner.results import StudyResults
from sdp_gnn.experiments.runner.views.scores import labelled_f1
from sdp_gnn.experiments.studies import comparison

COLUMNS = [(name, test) for name in ("dm", "pas", "psd") for test in ("test.id", "test.ood")]
# Published LF, in the order of COLUMNS. `lbp` and `egnn`, which read BERT, are from Table 1 of
# E-GNN's paper, and the others from Table 1 of HOSDP's. The inputs are those of the preset `paper`.
LF = {
    "biaffine": (93.7, 88.9, 93.9, 90.6, 81.0, 79.4),
    "mfvi": (94.0, 89.7, 94.1, 91.3, 81.4, 79.6),
    "lbp": (94.9, 91.7, 95.2, 93.5, 82.6, 82.3),
    "hosdp-gcn": (94.2, 90.1, 94.9, 91.4, 86.4, 84.9),
    "hosdp-gat": (94.4, 89.9, 95.0, 91.8, 86.2, 84.6),
    "egnn": (95.0, 92.0, 95.5, 93.9, 82.9, 82.4),
}
SIZES = ("sentences", "words", "edges", "labels", "frames", "unattached words")
_OF_SPANS = {"edges": "spans", "labels": "roles", "frames": "senses"}


def published(variant: str, representation: str, split: str) -> float | None:
    figures = LF.get(variant.removesuffix("-vanilla"), ())
    return dict(zip(COLUMNS, figures, strict=False)).get((representation, split))


def headline(results: StudyResults) -> Iterator[Table]:
    rows: list[list[str | Cell]] = []
    for place, variant in product(results.splits(final=True), results.variants):
        ours = labelled_f1(results, variant, place)
        theirs = published(variant, place.corpus.representation, place.split.name)
        rows.append([named(results, variant), str(place), ours, Cell(str(theirs or ""), theirs)])
    note = (
        "Published figures are for the SemEval 2015 files. With the preset paper, lbp and the "
        "E-GNNs read BERT and the others do not. HOSDP's published figures appear to count a "
        "converter's invented edges, and ours do not: see the study orphans."
    )
    header = ["variant", "data", "LF", "published"]
    title = "Ours beside the published LF"
    yield Table("published", title, header, rows, note, highest=["LF"], within="data")


def sizes(results: StudyResults) -> Iterator[Table]:
    """The sizes of the corpora, as in HOSDP's Table 2, with a few more columns."""
    rows: list[list[str | Cell]] = []
    for corpus in results.corpora:
        for split in corpus.splits.values():
            statistics = Statistics()
            for sentence in split.sentences:
                statistics.add(sentence)
            summary = statistics.summary()
            keys = (name if name in summary else _OF_SPANS.get(name, "") for name in SIZES)
            cells = (count(summary[key]) if key in summary else Cell("", None) for key in keys)
            rows.append([corpus.name, split.name, *cells])
    note = (
        "Each distinct label and frame is counted once. Tops count as neither edges nor labels. "
        "For PropBank, the edges, labels and frames are its spans, roles and senses."
    )
    yield Table("statistics", "The corpora", ["corpus", "split", *SIZES], rows, note)


STUDIES = (
    comparison.part_of_main(
        *("biaffine", "mfvi", "lbp", *comparison.VANILLA, *comparison.EGNN),
        name="published",
        question="With the papers' settings and data, do we reach their figures?",
        views=[headline],
        preset="paper",
        adds_transformer=False,
    ),
    Study(
        name="corpus-statistics",
        question="How large are the corpora, and how many labels and frames do they have?",
        views=[sizes],
    ),
)
