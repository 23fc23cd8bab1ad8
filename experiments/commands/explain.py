"""`sdp explain`: what a DM label or frame means."""

from typing import Annotated

import typer

from sdp_gnn.data_utils.formats.streams import write_chunks
from sdp_gnn.models import predicates


def register(app: typer.Typer) -> None:
    app.command()(explain)


def explain(
    label: Annotated[
        str | None,
        typer.Argument(metavar="[LABEL]", help="Such as ARG1, top or v:e-i-p. Default: list all."),
    ] = None,
) -> None:
    """Say what a DM label or frame means, with an example."""
    write_chunks([predicates.explain(label), "\n"], "-")
