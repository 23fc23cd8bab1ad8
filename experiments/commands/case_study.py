"""`sdp case-study`: gold and two parsers' graphs of one sentence, stacked."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sdp_gnn.data_utils.demo import HOSDP_EXAMPLES
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import check_output
from sdp_gnn.data_utils.metrics.tables import aligned
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.commands.draw import EXAMPLES, Words, located, parse_like, read_crop
from sdp_gnn.experiments.commands.model_options import Code, HeadName, ModelChoice
from sdp_gnn.experiments.commands.options import STORE, Force
from sdp_gnn.viz import draw_panels, tikz
from sdp_gnn.viz.panels import WIDTH, case_panels, distance
from sdp_gnn.viz.selection import PAGE_WIDTH, Case, best_cases, counterpart, read_graphs, with_id
from sdp_gnn.viz.text import visible


def case_study(
    gold: Annotated[
        str, Argument(help=f"Gold graphs, or `{EXAMPLES}` for the two in HOSDP's paper.")
    ],
    first: Annotated[Path, Argument(help="One parser's output, model or variant.")],
    second: Annotated[Path, Argument(help="The other's output, model or variant.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="PICTURE", help=".png, .svg, .pdf or .tex.")
    ] = None,
    id: Annotated[
        str | None, Option(metavar="ID", help="The sentence. Default: the first that is listed.")
    ] = None,
    n_listed: Annotated[
        int, Option("--list", min=1, metavar="N", help="How many sentences to list.")
    ] = 10,
    names: Annotated[
        tuple[str, str] | None,
        Option(metavar="FIRST SECOND", help="The parsers' names in the picture."),
    ] = None,
    study: Annotated[
        Path | None,
        Option(metavar="DIR", help="A study's folder. The parsers are two of its variants."),
    ] = None,
    seed: Annotated[
        int | None, Option(help="With --study, the runs' seed. Default: the first.")
    ] = None,
    store: Annotated[Path, Option(help="With --study, the folder of its models.")] = STORE,
    head: HeadName = None,
    code: Code = None,
    words: Words = None,
    width: Annotated[
        float | None,
        Option(
            min=3,
            metavar="INCHES",
            help="Prefer sentences that fit this width, and wrap wider ones. By default, those "
            "that fit 8 inches are preferred, and wrapping begins at 12.",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """List short sentences where one parser is right and the other wrong, and draw the first."""
    from sdp_gnn.viz.drawing.output import picture_format

    crop = read_crop(words)
    if output is not None:
        if not tikz.is_tex(output):
            picture_format(output)
        check_output(output, gold, first, second, force=force)
    if seed is not None and study is None:
        raise SdpError("--seed chooses among a study's runs. Give --study too.")
    is_example = (source := located(gold)) == HOSDP_EXAMPLES
    sentences = read_graphs(source)
    chosen = list(sentences) if id is None else [with_id(sentences, id, gold)]
    if not chosen:
        raise SdpError(f"{gold} has no sentences, so there is nothing to compare.")

    def parses(system: Path) -> Iterable[Sentence]:
        if study is not None:
            from sdp_gnn.experiments.runner.stored import StoredStudy

            stored, variant = StoredStudy(study, store, seed), system.as_posix()
            if gold != "-" and (kept := stored.parses(variant, Path(source))):
                return kept if id is None else [with_id(kept, id, study)]
            return parse_like(chosen, ModelChoice(stored.models(variant), code, head), chosen)
        if system.is_dir() or _is_models_name(system):
            return parse_like(chosen, ModelChoice([system], code, head), chosen)
        return read_graphs(system) if id is None else [counterpart(chosen[0], system)]

    cases = best_cases(chosen, parses(first), parses(second), n=n_listed, width=width or PAGE_WIDTH)
    _list(cases)

    if output is not None:
        case = cases[0]
        first_name, second_name = names or (
            (first.as_posix(), second.as_posix()) if study else _names(first, second)
        )
        if first_name == second_name:
            first_name, second_name = f"{first_name} (first)", f"{second_name} (second)"
        systems = {first_name: case.first, second_name: case.second}
        title = f"{'Model-labelled DM graph' if is_example else 'Gold'}, sentence {case.gold.id}"
        draw_panels(case_panels(case.gold, systems, title, crop), output, width or WIDTH)


def _is_models_name(system: Path) -> bool:
    return not system.exists() and (str(system) == "english" or system.parts[0].lower() == "hf:")


def _names(first: Path, second: Path) -> tuple[str, str]:
    """Name the parsers by the first parts of their paths that differ, such as the runs' folders."""
    if _is_models_name(first) or _is_models_name(second):
        return first.name, second.name
    parts = zip(first.resolve().parts, second.resolve().parts, strict=False)
    return next((pair for pair in parts if pair[0] != pair[1]), (first.name, second.name))


def _list(cases: list[Case]) -> None:
    table = [["id", "differences", "first's errors", "second's errors", "sentence"]]
    for gold, first, second, errors in cases:
        counts = map(str, (distance(first, second), *errors))
        table.append([visible(str(gold.id), 80), *counts, visible(" ".join(gold.forms), 48)])
    print(aligned(table, left=(0, 4)))
