"""`sdp evaluate`: parse the words of gold files, and score the result."""

import json
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.streams import STANDARD_STREAM, display_name, write_chunks
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.formats.folders import list_files
from sdp_gnn.data_utils.sentence import GRAPH, Sentence, Token
from sdp_gnn.experiments.commands import model_options, options
from sdp_gnn.experiments.commands.model_options import ModelChoice
from sdp_gnn.experiments.commands.score import paired_files

if TYPE_CHECKING:
    from sdp_gnn.models.pipeline.annotator import Annotator


def evaluate(
    gold: Annotated[list[str], Argument(metavar="GOLD...", help="Gold files or folders.")],
    model: model_options.Models = None,
    head: model_options.HeadName = None,
    threshold: model_options.Threshold = None,
    first_pass: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Graphs for a HOSDP model to refine; one for each GOLD."),
    ] = None,
    skip_invalid: model_options.SkipInvalid = False,
    as_json: options.AsJson = False,
    code: model_options.Code = None,
    device: options.Device = "auto",
    backend: options.Backend = "auto",
    precision: model_options.Precision = "fp32",
) -> None:
    """Parse the words of gold files, and report each file's scores and the parsing speed."""
    from sdp_gnn.data_utils import metrics
    from sdp_gnn.models.pipeline.inputs import blind

    sentences = partial(read, skip_invalid=skip_invalid, salvage=True)
    given = _first_passes(gold, first_pass) if first_pass else {}
    corpora = {path: list(sentences(path)) for path in given or list_files(gold, graphs=True)}
    parser = ModelChoice(model, code, head, threshold, device, backend, precision).parser
    # A first parse imports what parsing needs, which must not be timed.
    warm_up = [Sentence((Token("Go"), Token(".")))]
    parser.parse_chunk(warm_up, warm_up if given else None)

    parsers = {x: _suited(parser, display_name(x), corpora[x], head) for x in corpora}
    results = {}
    for path, own in parsers.items():
        name, expected, heads = display_name(path), corpora[path], own.by_layer(own.asked)
        words = [blind(sentence, own.descriptions) for sentence in expected]
        graphs = list(sentences(given[path])) if given else None
        start = time.perf_counter()
        parsed = list(own.stream(words, first_pass=graphs, skip_invalid=skip_invalid))
        seconds, n_words = time.perf_counter() - start, sum(map(len, words))
        scores = metrics.score(expected, parsed) if GRAPH in heads else None
        others = {
            layer: each.score(expected, parsed)
            for layer, each in heads.items()
            # One member of an ensemble may be given the tags that another predicts.
            if each.kind != GRAPH and each.is_in(expected) and not each.is_in(words)
        }
        speed = n_words / seconds
        results[name] = {
            **(scores or {}),
            "layers": others,
            "n_sentences": len(words),
            "n_words": n_words,
            "words_per_second": speed,
        }
        if not as_json:
            title = f"{name}: {len(words):,} sentences, {n_words:,} words, {speed:,.0f} a second"
            title += f", by the head {own.task}" * bool(scores and own.heads[1:])
            lines = [""] * (len(results) > 1) + [title] + ([scores.report()] if scores else [])
            for layer, figures in others.items():
                lines.append(f"{layer}: " + ", ".join(f"{k} {x:.4f}" for k, x in figures.items()))
            write_chunks((f"{line}\n" for line in lines), STANDARD_STREAM)
    if as_json:
        print(json.dumps(results, indent=1))


def _first_passes(gold: list[str], first_pass: list[Path]) -> dict[str, str]:
    """Each gold file, with the file of its first-pass graphs."""
    if len(first_pass) != len(gold):
        raise SdpError(f"Give --first-pass once for each of the {len(gold)} gold files, in order.")
    given: dict[str, str] = {}
    for pair in zip(gold, first_pass, strict=True):
        files, graphs = paired_files(pair)
        if len(files) != len(graphs):
            raise SdpError(f"Of {pair[0]} and {pair[1]}, one is a folder. Give two, or two files.")
        given.update(zip(files, graphs, strict=True))
    return given


def _suited(parser: "Annotator", name: str, gold: list[Sentence], head: str | None) -> "Annotator":
    """Use the graph head that knows the gold's labels, and predict only the gold's layers."""
    from sdp_gnn.models.heads.base import MIN_KNOWN_SHARE

    if parser.heads and any(sentence.edges for sentence in gold):
        tasks = [head] if head else parser.heads
        shares = {task: parser.on(task).by_layer()[GRAPH].known_share(gold) for task in tasks}
        if (share := max(shares.values())) < MIN_KNOWN_SHARE:
            raise SdpError(
                f"{name}: {f'the head {head}' if head else 'the model'} knows {share:.0%} of these "
                "edges' labels, so the file is in another formalism. Give a model or a --head that "
                "was trained on it."
            )
        parser = parser.using(max(shares, key=shares.__getitem__))
    layers = [layer for layer, each in parser.by_layer().items() if each.is_in(gold)]
    if not layers:
        raise SdpError(
            f"{name} holds no graphs to score against, nor other labels that the model predicts. "
            "Give a gold file, or use `sdp parse` for text."
        )
    # The official scorer needs tags to tell which words are predicates.
    return parser.using(layers=[*layers, *{"tags"}.intersection(parser.layers)])
