"""A whole training run, from files to a saved model."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from sdp_gnn.experiments.tracking.mirror import mirror_run
from sdp_gnn.experiments.training import corpus, run_folder
from sdp_gnn.experiments.training.corpus import Source, Sources
from sdp_gnn.experiments.training.processes import Team, join_team
from sdp_gnn.experiments.training.recipe import Recipe, make_recipe, read_data
from sdp_gnn.experiments.training.request import Request
from sdp_gnn.experiments.training.stages import Stages
from sdp_gnn.models.devices import choose_device
from sdp_gnn.models.pipeline.loading import load

Paths = str | Path | Sequence[str | Path]


def train(
    train: Sources,
    dev: Sources,
    out: str | Path,
    *,
    parser: str | None = None,
    preset: str = "cpu",
    inputs: str | None = None,
    settings: Mapping[str, Any] | None = None,
    first_pass: tuple[Source, Source] | None = None,
    vanilla: str | Path | None = None,
    init: str | Path | None = None,
    teacher: str | Path | None = None,
    unlabelled: Paths = (),
    exclude: Paths = (),
    resume: bool = False,
    force: bool = False,
    skip_invalid: bool = False,
    device: str = "auto",
    backend: str = "auto",
) -> dict[str, Any]:
    """Train a model as `sdp train` does, and return what is written to result.json.

    `train` and `dev` are each a file or folder, a list of those or a list of sentences. Give dicts
    of those, by name, to train a graph head on each corpus. `settings` has dotted keys, such as
    "train.epochs". `first_pass` holds HOSDP's first-pass graphs for `train` and for `dev`.
    `vanilla` is the folder of a finished biaffine run, which HOSDP then takes as its first pass
    instead of training one. The other arguments are the options of `sdp train`.
    """
    request = Request(
        out=Path(out),
        settings=({"parser": parser} if parser else {}) | dict(settings or {}),
        preset=preset,
        inputs=inputs,
        first_pass=first_pass,
        vanilla=vanilla,
        init=init,
        teacher=teacher,
        unlabelled=corpus.listed(unlabelled),
        exclude=corpus.listed(exclude),
        resume=resume,
        force=force,
        skip_invalid=skip_invalid,
        device=device,
        backend=backend,
    )
    recipe = make_recipe(request, *read_data(request, train, dev))
    with join_team(choose_device(device)) as team, ExitStack() as stack:
        folder, result = team.from_leader(lambda: stack.enter_context(open_run(recipe)))
        return result or run_stages(recipe, folder, team)


@contextmanager
def open_run(recipe: Recipe) -> Iterator[tuple[Path, dict[str, Any] | None]]:
    """Lock --out, start or resume the run, and yield its folder and any result that it has.

    Under --force that is a subfolder, whose run takes the old one's place once the block has ended
    without an error.
    """
    request, config = recipe.request, recipe.config
    out, begun, preset = request.out, request.begun, request.preset
    with run_folder.locked(out):
        data = recipe.digests(old_format=begun is not None and not begun.is_current)
        if begun:
            folder = run_folder.resume_run(begun, config, preset, data)
        else:
            folder = run_folder.start_run(out, config, preset, data, force=request.force)
        result = folder / run_folder.RESULT
        yield folder, run_folder.read_json(result) if result.exists() else None
        if folder != out:
            run_folder.replace_run(out)


def run_stages(recipe: Recipe, folder: Path, team: Team) -> dict[str, Any]:
    """Train every stage. Only the team's leader keeps the record, and mirrors it in W&B."""
    request, config = recipe.request, recipe.config
    with mirror_run(folder, config, home=request.out) if team.leads else nullcontext() as mirror:
        result = Stages(recipe, folder, team, mirror).run()
        if mirror:
            shown = recipe.dev[recipe.materials.description.default_task]
            best = partial(load, folder, device=request.device, backend=request.backend)
            mirror.conclude(result, shown.sentences, lambda: best().parse_chunk(*shown))
    return result
