"""Options that several commands share."""

from typing import Annotated

from typer import Option

Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Backend = Annotated[str, Option(help="What passes the messages: auto, dgl or torch.")]
