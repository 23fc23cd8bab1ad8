"""`sdp extract`: who did what to whom, and whether it happened."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sdp_gnn.data_utils.files.streams import STANDARD_STREAM
from sdp_gnn.data_utils.formats import check_output
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.commands import model_options, options
from sdp_gnn.experiments.commands.model_options import ModelChoice, counted

if TYPE_CHECKING:
    from sdp_gnn.models.pipeline.annotator import Annotator

logger = logging.getLogger(__name__)


class _Choice(ModelChoice):
    """Its parser also adds the layers that events need, so the processes of --jobs share that."""

    def _load(self, folders: list[Path]) -> "Annotator":
        from sdp_gnn.models.events.completion import Completer, Completion
        from sdp_gnn.models.pipeline.loading import load

        model = super()._load(folders)
        bundled = partial(load, device=self.device, backend=self.backend, precision=self.precision)
        completion = Completion(bundled if self.is_explicit else lambda: model)
        return Completer(model, completion, parses=self.is_explicit)


def extract(
    sources: model_options.Sources,
    model: model_options.Models = None,
    output: Annotated[
        str, Option("--output", "-o", help="A .csv or .jsonl file, or .txt for a plain table.")
    ] = STANDARD_STREAM,
    format: options.InputFormat = None,
    field: options.Field = None,
    keep: options.Keep = None,
    to: Annotated[str | None, Option(help="table, csv or jsonl, whatever the extension.")] = None,
    status: Annotated[
        list[str] | None,
        Option(help="Keep only the rows with this status, such as fact. Join several by commas."),
    ] = None,
    all: Annotated[
        bool, Option("--all", help='Also list descriptions, such as "new" in "new staff".')
    ] = False,
    head: model_options.HeadName = None,
    threshold: model_options.Threshold = None,
    by_line: options.ByLine = False,
    skip_invalid: model_options.SkipInvalid = False,
    force: options.Force = False,
    code: model_options.Code = None,
    jobs: model_options.Jobs = 1,
    device: options.Device = "auto",
    backend: options.Backend = "auto",
    precision: model_options.Precision = "fp32",
) -> None:
    """List who did what, and whether it happened.

    Text is parsed first. A file that has graphs keeps them, unless you name a model.
    """
    from sdp_gnn.models.events.writing import predicates_format, statuses, write_predicates
    from sdp_gnn.models.segmenter.lists import whole_items

    choice = _Choice(model, code, head, threshold, device, backend, precision, jobs)
    check_output(output, *sources, *choice.files, force=force)
    to, wanted = predicates_format(output, to), statuses(status or ())
    reader = choice.reader(
        sources, format=format, field=field, keep=keep, by_line=by_line, skip_invalid=skip_invalid
    )
    is_afresh = choice.is_explicit and choice.parser.heads
    sentences = (each.with_graph(()) for each in reader) if is_afresh else _announced(reader)
    parts = ([sentence] for sentence in sentences) if reader.by_line else [sentences]
    items = chain.from_iterable(map(whole_items, parts))
    parsed = choice.parser.stream(items, skip_invalid=skip_invalid, by_line=reader.by_line)
    parsed = counted(parsed, sources, output)
    n_with_rows = write_predicates(
        parsed, output, format=to, all=all, status=wanted, overwrite=force
    )
    n_with_text = reader.n_records - reader.n_empty_records - reader.n_bad_records
    reader.report(f", {n_with_text - n_with_rows:,} without a predicate")


def _announced(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Say at the first graph that the input's graphs are used."""
    for sentence in (rest := iter(sentences)):
        if sentence.edges:
            message = "%s: using the input's own graphs. Give --model english to parse it afresh."
            logger.info(message, sentence.place)
        yield from chain([sentence], rest if sentence.edges else ())
