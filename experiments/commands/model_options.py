"""Options of the commands that build or load a model."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sdp_gnn.data_utils.documents.segments import Segment
from sdp_gnn.data_utils.files.streams import STANDARD_STREAM
from sdp_gnn.data_utils.formats.reading import Reader, read_all
from sdp_gnn.data_utils.plugins import load_code
from sdp_gnn.data_utils.sentence import Sentence

if TYPE_CHECKING:
    from sdp_gnn.models.pipeline.annotator import Annotator

MAX_JOBS = 256
ALL_LAYERS = "all"

Code = Annotated[
    list[Path] | None,
    Option(metavar="FILE.py", help="Run this file, which registers a parser or head; repeatable."),
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model",
        metavar="MODEL",
        help="A model's folder, hf://OWNER/NAME, or `english` (the default). Repeat it for an "
        "ensemble.",
    ),
]
HeadName = Annotated[
    str | None,
    Option(metavar="NAME", help="Which of the model's graphs to predict; by default its first."),
]
Threshold = Annotated[
    float | None,
    Option(metavar="P", help="Keep edges above this probability; by default the model's own."),
]
Precision = Annotated[str, Option(help="fp32, bf16, or auto for bf16 where the hardware has it.")]
Jobs = Annotated[
    int,
    Option(min=1, max=MAX_JOBS, help="Parse in this many processes. The output keeps its order."),
]
Sources = Annotated[
    list[str],
    Argument(metavar="INPUT...", help="Text files, corpora or folders; - is standard input."),
]
SkipInvalid = Annotated[
    bool, Option("--skip-invalid", help="Carry on past faulty and over-long sentences.")
]


@dataclass(frozen=True)
class ModelChoice:
    """The model options of a command. The model is loaded when `parser` is first used."""

    names: Sequence[str | Path] | None = None
    code: Sequence[Path] | None = None
    head: str | None = None
    threshold: float | None = None
    device: str = "auto"
    backend: str = "auto"
    precision: str = "fp32"
    jobs: int = 1
    # The layers to predict besides the chosen graph and the layers of its corpus. None means all.
    more_layers: Sequence[str] | None = None
    only: bool = False  # whether to predict `more_layers` alone

    @property
    def is_explicit(self) -> bool:
        return bool(self.names) or self.head is not None or self.threshold is not None

    @cached_property
    def parser(self) -> "Annotator":
        """With several jobs, only the workers build the network."""
        from sdp_gnn.models.storage.places import locate

        folders = list(map(locate, self.names)) if self.names else [locate(None)]
        if self.jobs == 1:
            return self._load(folders)
        from sdp_gnn.models.pipeline.parallel import Workers
        from sdp_gnn.models.storage.folder import read_model

        load_code(self.code or ())
        descriptions = [read_model(folder).description for folder in folders]
        # The workers get a copy of the choice, which does not hold this parser.
        workers = Workers(descriptions, partial(replace(self)._load, folders), self.jobs)
        return self._narrowed(workers)

    def split(self, text: str) -> list[Segment]:
        """The choice serves as a segmenter, so that the model is loaded only once there is text."""
        return self.parser.segmenter.split(text)

    @property
    def files(self) -> Iterator[Path]:
        """What the command reads besides its inputs, and so must not write over. Other files may
        go into a model's folder."""
        yield from self.code or ()
        for name in self.names or ():
            from sdp_gnn.models.storage.folder import PARTS

            yield from (Path(name, part) for part in PARTS)

    def reader(self, sources: list[str], *, keep: list[str] | None, **options: Any) -> Reader:
        """The sentences to parse. A faulty one keeps its words, and so its place in the output."""
        return read_all(sources, keep=keep or (), salvage=True, segmenter=self, **options)

    def _load(self, folders: list[Path]) -> "Annotator":
        from sdp_gnn.models.pipeline.loading import load

        load_code(self.code or ())
        model = load(folders, device=self.device, backend=self.backend, precision=self.precision)
        return self._narrowed(model)

    def _narrowed(self, parser: "Annotator") -> "Annotator":
        parser = parser.using(self.head, self.threshold)
        if self.more_layers is None or ALL_LAYERS in self.more_layers:
            return parser
        own = () if self.only else parser.own_layers
        return parser.using(layers=[*own, *self.more_layers])


def counted(
    sentences: Iterable[Sentence], sources: Sequence[str], output: str
) -> Iterator[Sentence]:
    """Pass the sentences on under a progress bar, unless the terminal shows the input or output."""
    is_typed = STANDARD_STREAM in sources and sys.stdin.isatty()
    is_shown = output == STANDARD_STREAM and sys.stdout.isatty()
    if is_typed or is_shown or not sys.stderr.isatty():
        yield from sentences
        return
    from sdp_gnn.experiments.training.progress import progress_bar

    with progress_bar() as bar:
        yield from bar.track(sentences, description="sentences")
