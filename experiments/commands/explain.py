"""`sdp explain`: what a label, a frame or a sense means."""

from typing import Annotated

from typer import Argument

from sdp_gnn.data_utils.files.streams import write_chunks
from sdp_gnn.models.events import glossary


def explain(
    label: Annotated[
        str | None,
        Argument(
            metavar="[LABEL]",
            help="Such as ARG1, ACT-arg, v:e-i-p or buy.01. Give dm, pas, psd or propbank to list "
            "the labels of that formalism.",
        ),
    ] = None,
) -> None:
    """Say what a label of DM, PAS, PSD or PropBank means, or a frame, or a sense."""
    write_chunks([glossary.explain(label), "\n"], "-")
