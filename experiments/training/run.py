"""A whole training run, from files to a saved model."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.experiments.tracking.mirror import mirror_run
from sdp_gnn.experiments.tracking.tracker import Tracker
from sdp_gnn.experiments.training import corpus, run_folder
from sdp_gnn.experiments.training.corpus import Source, Sources
from sdp_gnn.experiments.training.fine_tuning import model_digest
from sdp_gnn.experiments.training.migrations import old_digest
from sdp_gnn.experiments.training.processes import Team, join_team
from sdp_gnn.experiments.training.recipe import Recipe, read_data, resolve_config
from sdp_gnn.experiments.training.request import Request
from sdp_gnn.experiments.training.stages import Stages, finish
from sdp_gnn.models.devices import choose_device
from sdp_gnn.models.pipeline.loading import load
from sdp_gnn.models.runtimes.base import Placement

Paths = str | Path | Sequence[str | Path]


class OpenRun(NamedTuple):
    folder: Path  # where it trains, which under --force is a subfolder of --out
    team: Team
    result: dict[str, Any] | None  # if it has finished already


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
        settings=settings or {},
        parser=parser,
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
    data = read_data(request, train, dev)
    recipe = resolve_config(request, data)
    with open_run(request, recipe) as run:
        return run.result or run_stages(request, recipe, run)


@contextmanager
def open_run(request: Request, recipe: Recipe) -> Iterator[OpenRun]:
    """Lock the folder, and start or resume the run in it. A run that --force started takes the old
    one's place once the block has ended without an error."""
    out, config, preset = request.out, recipe.config, request.preset

    def begin(stack: ExitStack) -> tuple[Path, dict[str, Any] | None]:
        stack.enter_context(run_folder.locked(out))
        data = recipe.digests(
            lambda x: corpus.digest(x) if isinstance(x, Split) else model_digest(x)
        )
        if request.begun:
            old_data = partial(recipe.digests, old_digest)
            folder = run_folder.resume_run(request.begun, config, preset, data, old_data)
        else:
            folder = run_folder.start_run(out, config, preset, data, force=request.force)
        result = folder / run_folder.RESULT
        return folder, run_folder.read_json(result) if result.exists() else None

    with join_team(choose_device(request.device)) as team, ExitStack() as stack:
        folder, result = team.from_leader(partial(begin, stack))
        yield OpenRun(folder, team, result)
        if folder != out and team.leads:
            run_folder.replace_run(out)


def run_stages(request: Request, recipe: Recipe, run: OpenRun) -> dict[str, Any]:
    """Train every stage. Only the team's leader keeps the record, and mirrors it in W&B."""
    config, dev, materials = recipe.config, recipe.dev, recipe.materials
    description, placement = materials.description, Placement(request.device, request.backend)
    mirroring = mirror_run(run.folder, config, home=request.out)
    with mirroring if run.team.leads else nullcontext() as mirror:
        tracker = Tracker(run.folder, mirror.log) if mirror else Tracker(None)
        stages = Stages(
            run.folder, config, materials, description, dev, tracker, run.team, placement
        )
        result = stages.run(
            recipe.train, recipe.origin, teacher=recipe.teacher, vanilla=request.vanilla
        )
        if mirror:
            finish(run.folder, result)
            shown = dev[description.default_task]
            best = partial(load, run.folder, device=request.device, backend=request.backend)
            mirror.conclude(result, shown.sentences, lambda: best().parse_chunk(*shown))
    return result
