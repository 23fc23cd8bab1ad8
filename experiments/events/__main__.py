"""`python -m sdp_gnn.experiments.events`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, run

from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.metrics.tables import aligned
from sdp_gnn.experiments.cli import plain_errors
from sdp_gnn.experiments.events import measures
from sdp_gnn.models.events.completion import completed
from sdp_gnn.models.pipeline.inputs import blind, chunks
from sdp_gnn.models.pipeline.loading import load

WHAT_HELP = (
    "`statuses` scores the rows by genre, on a corpus with the layer of that name. `status` is for "
    "the it-happened folder of `sdp data factuality`, and `phrases` for `sdp data propbank`'s."
)


def measure(
    what: Annotated[Literal["statuses", "status", "phrases"], Argument(help=WHAT_HELP)],
    folder: Path,
    split: str = "dev",
    model: Annotated[str | None, Option(help="The model; by default the bundled one.")] = None,
) -> None:
    """Score the events that a model finds in the words of a corpus."""
    gold = list(read(min(folder.glob(f"{split}.*"), default=folder / f"{split}.jsonl")))
    stream = load(model).stream(blind(one, []) for one in gold)
    parsed = [one for chunk in chunks(stream, skip_invalid=False) for one in completed(chunk)]
    if what == "statuses":
        genres = measures.score_genres(gold, parsed)
        table = [["genre", *genres[measures.ALL]]]
        for genre, figures in genres.items():
            table.append([genre, *(f"{x:.{3 * isinstance(x, float)}f}" for x in figures.values())])
    else:
        score = measures.score_status if what == "status" else measures.score_phrases
        table = [[name, f"{figure:.3f}"] for name, figure in score(gold, parsed).items()]
    print(aligned(table))


if __name__ == "__main__":
    with plain_errors():
        run(measure)
