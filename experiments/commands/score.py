"""`sdp score`: the official figures for a system's output."""

from pathlib import Path
from typing import Annotated

import typer

from sdp_gnn.experiments.options import AsJson, ScoreInvalid, WithoutOrphans

Breakdowns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="label|edge-length|sentence-length|construction",
        help="Add a breakdown; repeatable.",
    ),
]
Confusions = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="List the N commonest label errors; 10 with --by label."),
]
Collapse = Annotated[
    bool | None,
    typer.Option(
        "--collapse/--no-collapse",
        help="Score each path through UD's empty nodes as one edge, as IWPT 2021 did. By default "
        "this is done only when words are aligned by their characters.",
    ),
]


def register(app: typer.Typer) -> None:
    app.command()(score)


def score(
    gold: Annotated[Path, typer.Argument(help="The gold graphs, in any format.")],
    system: Annotated[Path, typer.Argument(help="The same text parsed; - is standard input.")],
    representation: Annotated[
        str | None,
        typer.Option(
            metavar="dm|pas|psd|ud|propbank", help="By default, inferred from the gold labels."
        ),
    ] = None,
    by: Breakdowns = None,
    confusions: Confusions = None,
    by_span: Annotated[
        bool,
        typer.Option(
            "--by-span", help="Align words by their characters even if both files have the same."
        ),
    ] = False,
    collapse: Collapse = None,
    without_orphans: WithoutOrphans = False,
    skip_invalid: ScoreInvalid = False,
    as_json: AsJson = False,
) -> None:
    """Score graphs as the official SemEval, UD, IWPT and CoNLL 2005 scorers do."""
    from sdp_gnn.data_utils import metrics
    from sdp_gnn.data_utils.metrics.official import read_for_scoring

    expected, found = read_for_scoring(
        [gold, system], without_orphans=without_orphans, skip_invalid=skip_invalid
    )
    scores = metrics.score(
        expected,
        found,
        representation=representation and representation.lower(),
        by=by or (),
        confusions=confusions,
        by_span=by_span,
        collapse=collapse,
    )
    print(scores.report(as_json=as_json))
