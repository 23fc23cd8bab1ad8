"""`sdp parse`"""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.streams import STANDARD_STREAM, write_chunks
from sdp_gnn.data_utils.formalisms import known_representation
from sdp_gnn.data_utils.formats import check_output, output_format, read, write
from sdp_gnn.data_utils.formats.detection import TEXT_FORMATS
from sdp_gnn.data_utils.formats.losses import PROPBANK_FORMATS
from sdp_gnn.data_utils.sentence import GRAPH, Edge, Sentence
from sdp_gnn.data_utils.spans import ROLES
from sdp_gnn.experiments.commands import model_options, options
from sdp_gnn.experiments.commands.model_options import ModelChoice, counted

if TYPE_CHECKING:
    from sdp_gnn.models.pipeline.annotator import Annotator


def parse(
    sources: model_options.Sources,
    model: model_options.Models = None,
    output: Annotated[
        str,
        Option("--output", "-o", help="A .sdp, .conllu, .mrp or .jsonl file; add .gz to pack it."),
    ] = STANDARD_STREAM,
    format: options.InputFormat = None,
    field: options.Field = None,
    keep: options.Keep = None,
    to: options.OutputFormat = None,
    head: model_options.HeadName = None,
    layer: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Predict this layer too, such as roles, or `all`; repeatable."),
    ] = None,
    only: Annotated[
        bool, Option("--only", help="Predict only the layers that --layer names.")
    ] = False,
    threshold: model_options.Threshold = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Write each edge's probability.")
    ] = False,
    first_pass: Annotated[
        Path | None, Option(metavar="FILE", help="First-pass graphs for a HOSDP model to refine.")
    ] = None,
    by_line: options.ByLine = False,
    skip_invalid: model_options.SkipInvalid = False,
    force: options.Force = False,
    code: model_options.Code = None,
    jobs: model_options.Jobs = 1,
    device: options.Device = "auto",
    backend: options.Backend = "auto",
    precision: model_options.Precision = "fp32",
) -> None:
    """Parse text or files, and write them back with the predicted graphs."""
    if only and not layer:
        raise SdpError("--only needs a layer. Name one, as in --layer statuses.")
    choice = ModelChoice(
        model, code, head, threshold, device, backend, precision, jobs, layer or (), only
    )
    check_output(output, *sources, *choice.files, *filter(None, [first_pass]), force=force)
    reader = choice.reader(
        sources, format=format, field=field, keep=keep, by_line=by_line, skip_invalid=skip_invalid
    )
    if reader.format == "props":
        raise SdpError(f"{sources[0]}: a props file has no words to parse. Give the text instead.")
    graphs = read(first_pass, skip_invalid=skip_invalid, salvage=True) if first_pass else None
    to_screen = output == STANDARD_STREAM and sys.stdout.isatty()
    as_arrows = to_screen and to is None and reader.format in TEXT_FORMATS
    to = to or output_format(output, reader.format)
    if head is None and to in PROPBANK_FORMATS and ROLES in choice.parser.heads:
        reader.segmenter = choice = replace(choice, head=ROLES)  # these formats hold no other graph
    parser = choice.parser
    parsed = parser.stream(
        reader, first_pass=graphs, skip_invalid=skip_invalid, by_line=reader.by_line
    )
    if as_arrows:
        from sdp_gnn.viz.terminal import render

        write_chunks((render(sentence, probabilities) + "\n\n" for sentence in parsed), output)
    else:
        if to in ("mrp", "jsonl"):
            parsed = _with_framework(parsed, parser, everywhere=to == "mrp")
        parsed = counted(parsed, sources, output)
        write(parsed, output, format=to, probabilities=probabilities, overwrite=force)
    reader.report()


def _with_framework(
    sentences: Iterable[Sentence], parser: "Annotator", *, everywhere: bool
) -> Iterator[Sentence]:
    """Set MRP's `framework` from the model's labels, since a small graph may not reveal it.

    Without `everywhere`, only the sentences that already have an MRP header get it.
    """
    labels = getattr(parser.by_layer().get(GRAPH), "word_labels", [])
    commonest = (Edge(1, 1, label) for label in labels[:10])
    framework = known_representation([Sentence((), tuple(commonest))])
    for sentence in sentences:
        if framework and (everywhere or sentence.extras.metadata):
            header = json.loads(sentence.extras.metadata or "{}")
            header |= {"flavor": 0, "framework": framework}
            sentence = sentence.with_extras(metadata=json.dumps(header))
        yield sentence
