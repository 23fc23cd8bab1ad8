"""The study `main`, which is Table 1 of both papers with a control for each GNN, and the studies
that show its runs in other ways."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sdp_gnn.data_utils.formalisms import with_orphans, without_orphans
from sdp_gnn.data_utils.metrics.official import labelled_totals
from sdp_gnn.experiments.runner import STUDY_DEFAULTS, Study
from sdp_gnn.experiments.runner.output.exhibits import (
    Cell,
    Picture,
    Table,
    f1_over_seeds,
    named,
    over_seeds,
)
from sdp_gnn.experiments.runner.results import HOSDP, StudyResults
from sdp_gnn.experiments.runner.study import Settings
from sdp_gnn.experiments.runner.views import lengths
from sdp_gnn.experiments.runner.views.scores import against_ensemble, scores, significance
from sdp_gnn.experiments.settings.presets import PLAIN_FIRST_PASS
from sdp_gnn.experiments.studies import hosdp_inputs

EGNN = ("egnn", "egnn-pruned")
VANILLA = tuple(f"{parser}-vanilla" for parser in HOSDP)

VARIANTS: dict[str, Settings] = {
    **{parser: {"parser": parser} for parser in ("biaffine", "mfvi", "lbp", *HOSDP, *EGNN)},
    **{f"{p}-vanilla": {"parser": p, "hosdp": PLAIN_FIRST_PASS} for p in HOSDP},
    "hosdp-no-layers": {"parser": "hosdp-gcn", "hosdp.first_pass": "joint", "hosdp.n_layers": 0},
    **{f"{p}-no-messages": {"parser": p, "egnn.messages": False} for p in EGNN},
}
# With a separate first pass HOSDP costs two models, as this control does.
ENSEMBLE: dict[str, Settings] = {"biaffine-ensemble": {"ensemble_of": "biaffine"}}
# The order of training: the variants of each paper's own comparison, our default parser, the rest.
PRIORITY = (
    *("biaffine", "hosdp-gcn", "lbp", "egnn", "egnn-no-messages"),
    *("egnn-pruned", "egnn-pruned-no-messages", "mfvi", "hosdp-gat"),
)
RIVALS = dict.fromkeys(HOSDP + VANILLA, "mfvi") | dict.fromkeys(EGNN, "lbp")
BY_INPUTS = {f"hosdp-gcn/{block}": f"biaffine/{block}" for block in hosdp_inputs.BLOCKS}

second_order = partial(
    significance, name="second-order", rivals=RIVALS, against="each paper's second-order baseline"
)
against_lbp = partial(significance, rivals=dict.fromkeys(EGNN, "lbp"), against="lbp")


def controls(results: StudyResults) -> Iterator[Table]:
    """Test each GNN against the same parser without messages.

    When HOSDP refines a separately trained parser, that control is the parser itself, `biaffine`.
    Such a HOSDP is also tested against an ensemble of two of those parsers.
    """
    rivals = {
        variant: "hosdp-no-layers" if results.is_joint(variant) else "biaffine"
        for variant in HOSDP + VANILLA
        if variant in results.variants
    } | {parser: f"{parser}-no-messages" for parser in EGNN}
    against = "the same parser without messages"
    yield from significance(results, name="controls", rivals=rivals, against=against)
    separate = (v for v in HOSDP + VANILLA if rivals.get(v) == "biaffine")
    if rivals := dict.fromkeys(separate, "biaffine-ensemble"):
        yield from against_ensemble(results, rivals=rivals)


def sentence_lengths(results: StudyResults) -> Iterator[Table | Picture]:
    """The variants of `main`, and then HOSDP's Figure 3, which has the three blocks of inputs."""
    if (own := results.part(set(results.variants) - set(hosdp_inputs.VARIANTS))).runs:
        yield from lengths.sentence_lengths(own)
    if (own := results.part(hosdp_inputs.VARIANTS)).runs:
        exhibits = lengths.sentence_lengths(own, BY_INPUTS, "biaffine with the same inputs")
        yield from (replace(each, name=f"inputs {each.name}") for each in exhibits)


def orphans(results: StudyResults) -> Iterator[Table]:
    """Score the runs as if the converter `semstr` had rewritten both their graphs and the gold."""
    rows: list[list[str | Cell]] = []
    for corpus, split in results.splits(final=True):
        converted = [with_orphans(sentence) for sentence in split.sentences]
        real = [without_orphans(sentence) for sentence in split.sentences]
        share = 1 - sum(len(s.edges) for s in real) / sum(len(s.edges) for s in converted)
        for variant in results.variants:
            place, n_seeds = f"{corpus.name} {split.name}", results.choices.n_seeds
            row: list[str | Cell] = [named(results, variant), place, Cell(f"{share:.1%}", share)]
            if not results.has_graphs(variant, corpus):
                rows.append([*row, *[Cell("no graphs", None)] * 4])
                continue
            runs = list(results.graphs(variant, corpus, split))
            official = [labelled_totals(split.sentences, run) for run in runs]
            topless = [labelled_totals(real, map(without_orphans, run)) for run in runs]
            inflated = [labelled_totals(converted, map(with_orphans, run)) for run in runs]
            for column in (official, topless, inflated):
                row.append(f1_over_seeds([[counts] for counts in column], n_seeds))
            changes = [100 * (b.f1 - a.f1) for a, b in zip(official, inflated, strict=True)]
            rows.append([*row, over_seeds(changes, n_seeds)])
    header = ["variant", "data", "invented", "LF", "without tops", "with orphans", "change"]
    note = (
        "The converter semstr drops the tops, makes the first word without a head the root, and "
        "attaches every other such word to it by an orphan edge. The third column is the share of "
        "these invented edges in the converted gold. No parser was trained on them."
    )
    title = "The same parses with and without orphan edges"
    yield Table("orphans", title, header, rows, note, highest=header[3:6], within="data")


MAIN = Study(
    name="main",
    question="On one encoder, do the higher-order parsers beat biaffine, and their own controls?",
    defaults=STUDY_DEFAULTS,
    variants=VARIANTS | ENSEMBLE,
    views=[scores, controls, significance, second_order],
    priority=PRIORITY,
)


def part_of_main(*variants: str, **changes: Any) -> Study:
    """A study of some of `main`'s variants, by default of all but the ensemble."""
    return replace(
        MAIN, variants={name: MAIN.variants[name] for name in variants or VARIANTS}, **changes
    )


STUDIES = (
    MAIN,
    part_of_main(
        *HOSDP,
        name="hosdp-layer",
        question="Does attention over a word's neighbours (GAT) beat plain convolution (GCN)?",
        views=[],
    ),
    replace(
        MAIN,
        name="sentence-length",
        question="Do the higher-order parsers gain most on long sentences?",
        variants=VARIANTS
        | {v: hosdp_inputs.VARIANTS[v] for pair in BY_INPUTS.items() for v in pair[::-1]},
        views=[sentence_lengths],
    ),
    part_of_main(  # E-GNN's Figure 2
        name="edge-length",
        question="Do the higher-order parsers gain most on long edges?",
        views=[
            partial(lengths.by_length, by="edge-length", axis="Distance from head to dependent"),
            partial(significance, name="long-edges", part=lengths.LONG_EDGES),
            partial(against_lbp, name="short-edges-lbp", part=lengths.SHORT_EDGES),
            partial(against_lbp, name="long-edges-lbp", part=lengths.VERY_LONG_EDGES),
        ],
    ),
    part_of_main(
        name="orphans",
        question="How much do a converter's invented orphan edges change LF?",
        views=[orphans],
    ),
)
