"""`sdp train`"""

import json
import logging
import os
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.plugins import load_code
from sdp_gnn.experiments.commands.model_options import Code
from sdp_gnn.experiments.commands.options import Backend, ConfigFile, Device, Inputs, Overrides

logger = logging.getLogger(__name__)


def train(
    train: Annotated[
        list[str],
        Option(
            metavar="[NAME=]FILE",
            help="A file or folder to learn from; repeatable. Each NAME gets its own graph head.",
        ),
    ],
    dev: Annotated[
        list[str],
        Option(
            metavar="[NAME=]FILE", help="Held-out data, for choosing the best epoch; repeatable."
        ),
    ],
    out: Annotated[Path, Option(help="The run folder, which `--model` takes afterwards.")],
    settings: Overrides = None,
    parser: Annotated[
        str | None,
        Option(help="biaffine, mfvi, lbp, hosdp-gcn, hosdp-gat, egnn or egnn-pruned (default)."),
    ] = None,
    preset: Annotated[
        str, Option(help="The settings to start from: tiny, cpu, pretrained or paper.")
    ] = "cpu",
    inputs: Inputs = None,
    config: ConfigFile = None,
    epochs: Annotated[int | None, Option(help="Short for train.epochs.")] = None,
    seed: Annotated[int | None, Option(help="Short for train.seed.")] = None,
    first_pass: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="TRAIN DEV", help="First-pass graphs of --train and --dev for HOSDP."),
    ] = None,
    init: Annotated[
        str | None,
        Option(metavar="MODEL", help="Fine-tune this model; `english` is the bundled one."),
    ] = None,
    teacher: Annotated[
        str | None,
        Option(metavar="MODEL", help="Also learn from this model's parses of --unlabelled."),
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, Option(metavar="TEXT", help="Text for --teacher to parse; repeatable.")
    ] = None,
    exclude: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Test sentences to keep out of training; repeatable."),
    ] = None,
    code: Code = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the run in --out.")] = False,
    force: Annotated[bool, Option("--force", help="Replace the run in --out.")] = False,
    skip_invalid: Annotated[
        bool, Option("--skip-invalid", help="Leave out faulty sentences, and count them.")
    ] = False,
    device: Device = "auto",
    backend: Backend = "auto",
) -> None:
    """Train a parser, and print its best dev scores as JSON."""
    from sdp_gnn.experiments.settings.files import parse_overrides, read_settings
    from sdp_gnn.experiments.settings.presets import keys_read
    from sdp_gnn.experiments.training import run
    from sdp_gnn.experiments.training.request import Request

    load_code(code or ())
    short = {"parser": parser, "train.epochs": epochs, "train.seed": seed}
    stated = {key: value for key, value in short.items() if value is not None}
    stated |= parse_overrides(settings or [])
    chosen = (read_settings(config) if config else {}) | stated
    if config:  # one file may serve several parsers, so its unread settings are no error
        request = Request(
            out=out, preset=preset, inputs=inputs, first_pass=first_pass, init=init, resume=resume
        )
        read = keys_read(request.configure(chosen))
        if passed := sorted(chosen.keys() - {*stated, *read}):
            logger.info("%s: this model does not read %s.", config, ", ".join(passed))
            chosen = {key: value for key, value in chosen.items() if key not in passed}
    try:
        result = run.train(
            _corpora(train, "--train"),
            _corpora(dev, "--dev"),
            out,
            preset=preset,
            inputs=inputs,
            settings=chosen,
            first_pass=first_pass,
            init=init,
            teacher=teacher,
            unlabelled=unlabelled or (),
            exclude=exclude or (),
            resume=resume,
            force=force,
            skip_invalid=skip_invalid,
            device=device,
            backend=backend,
        )
    except KeyboardInterrupt:
        logger.info("Interrupted. The same command with --resume goes on from the last checkpoint.")
        raise Exit(130) from None
    if os.environ.get("RANK", "0") == "0":
        print(json.dumps(result, indent=1))


def _corpora(arguments: list[str], option: str) -> list[Path] | dict[str, list[Path]]:
    """Group the files by their NAME, if they have one. A path that exists is never split at `=`."""
    from sdp_gnn.experiments.training.corpus import TASK_NAME

    corpora: dict[str, list[Path]] = {}
    for argument in arguments:
        name, _, path = argument.partition("=")
        if not path or not TASK_NAME.fullmatch(name) or Path(argument).exists():
            name, path = "", argument
        corpora.setdefault(name, []).append(Path(path).expanduser())
    if "" in corpora and len(corpora) > 1:
        raise SdpError(f"{option} {corpora[''][0]} has no name, and others do. Write NAME=FILE.")
    return corpora.get("") or corpora
