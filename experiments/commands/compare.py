"""`sdp compare`: whether two systems differ by more than chance."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.experiments.commands.options import AsJson, ScoreInvalid, WithoutOrphans
from sdp_gnn.experiments.commands.score import Breakdowns, Collapse, Confusions, read_for_scoring

VERSUS = "vs"


def compare(
    gold: Annotated[Path, Argument(help="The gold graphs: a file or a folder.")],
    outputs: Annotated[
        list[str],
        Argument(
            metavar="BASELINE... [vs] SYSTEM...",
            help="The outputs of two systems. If each has a file for each seed, put the word vs "
            "between the two systems' files.",
        ),
    ],
    by: Breakdowns = None,
    confusions: Confusions = None,
    confused: Annotated[
        tuple[str, str] | None,
        Option(metavar="GOLD WRONG", help="List where one label is taken for the other."),
    ] = None,
    errors: Annotated[
        str | None,
        Option(metavar="BY=GROUP", help="List the errors in a row of --by, as in label=ARG2."),
    ] = None,
    collapse: Collapse = None,
    samples: Annotated[int, Option(min=1, help="Bootstrap samples, up to a million.")] = 10_000,
    seed: Annotated[int, Option(min=0, help="The bootstrap's random seed.")] = 0,
    without_orphans: WithoutOrphans = False,
    skip_invalid: ScoreInvalid = False,
    as_json: AsJson = False,
) -> None:
    """Test the difference in LF between two systems, by a paired bootstrap."""
    from sdp_gnn.data_utils.metrics import bootstrap, comparison

    bootstrap.check_samples(samples)
    baselines, systems = _sides(outputs)
    expected, *found = read_for_scoring(
        [gold, *baselines, *systems], without_orphans=without_orphans, skip_invalid=skip_invalid
    )
    runs = found[: len(baselines)], found[len(baselines) :]
    sides = bootstrap.match_sides(expected, *runs, collapse=collapse)
    scores = comparison.compare(sides, by or (), confusions, n_samples=samples, seed=seed)
    if confused or errors:
        scores["mistakes"] = comparison.mistakes(sides, confused, errors)
    print(scores.report(as_json=as_json))


def _sides(outputs: list[str]) -> tuple[list[Path], list[Path]]:
    marks = [place for place, word in enumerate(outputs) if word.lower() == VERSUS]
    if not marks and len(outputs) == 2:
        return [Path(outputs[0])], [Path(outputs[1])]
    if len(marks) != 1 or marks[0] in (0, len(outputs) - 1):
        raise SdpError(
            f"Give two outputs after the gold, or put the word {VERSUS} between the two sides, as "
            f"in: sdp compare gold.sdp a1.sdp a2.sdp {VERSUS} b1.sdp b2.sdp"
        )
    sides = list(map(Path, outputs[: marks[0]])), list(map(Path, outputs[marks[0] + 1 :]))
    for side in sides:
        if len({path.resolve() for path in side}) < len(side):
            raise SdpError(
                "A file stands twice on one side, and would count as two seeds. Drop one."
            )
    return sides
