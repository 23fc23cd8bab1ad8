"""A W&B run that never prompts or hangs, and whose failures are only warnings."""

import logging
import os
import secrets
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sdp_gnn.experiments.settings.config import WandbConfig

logger = logging.getLogger(__name__)

# The seconds that a run's last uploads may take, unless WANDB_FINISH_TIMEOUT gives others.
FINISH_SECONDS, FINISH_SECONDS_WITH_MODEL = 60, 600
MAX_TAG = 64  # characters: W&B's limit
STUDY_TAG = "study:"  # a dashboard finds a study's runs by this and its name, in whatever group


def turn_off_error_reports() -> None:
    """W&B sends them even when offline. It reads this variable only when it is imported."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")


def logged_in() -> bool:
    """Whether W&B finds a key for the host in its settings. It neither prompts nor connects."""
    try:
        import wandb

        if wandb.run is not None and not wandb.run.disabled:  # then `login` has no answer
            return not wandb.run.offline
        settings = wandb.setup().settings
        before = settings.mode, settings.silent
        # `login` looks for a key only in the online mode, and connects unless it is silent.
        settings.mode, settings.silent = "online", True
        try:
            return wandb.login(prompt=False, verify=False)
        finally:
            settings.mode, settings.silent = before
    except Exception as error:  # such as a malformed key
        logger.warning("W&B cannot read your login (%s).", error)
        return False


def asked_mode(config: WandbConfig) -> str:
    mode = os.environ.get("WANDB_MODE", "auto") if config.mode == "auto" else config.mode
    return "offline" if mode == "dryrun" else mode


def choose_mode(config: WandbConfig) -> str | None:
    """None leaves it to W&B's own settings: online, unless the user has run `wandb offline`."""
    asked = asked_mode(config)
    if asked != "disabled":
        turn_off_error_reports()
    if asked in ("disabled", "offline"):
        return asked
    if logged_in():
        return "online" if asked == "online" else None
    if asked == "online":
        logger.warning("Not logged in to W&B, so it records offline. Run `wandb login`.")
    return "offline"


class Session:
    """`run` is None when W&B is disabled or has stopped working."""

    def __init__(self) -> None:
        self.run: Any = None
        self.has_failed = False

    @contextmanager
    def guard(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # no failure of W&B may end a training run
            self.warn(error, "Going on without it.")
            self.close(exit_code=1)

    def warn(self, error: Exception, outcome: str) -> None:
        self.has_failed, reason = True, str(error).partition("\n")[0]
        logger.warning("W&B failed (%s: %s). %s", type(error).__name__, reason, outcome)

    def close(self, *, exit_code: int) -> None:
        run, self.run = self.run, None
        if run is not None:
            with self.guard():
                try:
                    run.finish(exit_code=exit_code)
                except TimeoutError as error:
                    self.warn(error, _how_to_sync(run))


@contextmanager
def open_session(folder: Path, config: WandbConfig, /, **arguments: Any) -> Iterator[Session]:
    """Start a W&B run with its files in `folder`/wandb. `arguments` are passed to `wandb.init`."""
    session, mode = Session(), choose_mode(config)
    if mode != "disabled":
        with session.guard():
            try:
                session.run = _start(folder, config, mode, **arguments)
            except Exception as error:
                if mode == "offline":
                    raise
                # W&B holds on to the id of a run that failed to start.
                session.run = _start(folder, config, "offline", **arguments | {"id": None})
                session.warn(error, f"It records offline. {_how_to_sync(session.run)}")
    exit_code = 1
    try:
        yield session
        exit_code = 0
    finally:
        session.close(exit_code=exit_code)


def _how_to_sync(run: Any) -> str:
    folder = shlex.quote(run.settings.sync_dir)
    return f"To send the run later: wandb sync --include-online {folder}"


def _start(
    folder: Path, config: WandbConfig, mode: Any, /, id: str | None = None, **arguments: Any
) -> Any:
    import wandb

    offline = mode == "offline"
    patience = FINISH_SECONDS_WITH_MODEL if config.log_model else FINISH_SECONDS
    folder.mkdir(parents=True, exist_ok=True)
    run = wandb.init(
        dir=str(folder),
        mode=mode,
        # Without an id of our own, W&B would take WANDB_RUN_ID, which names the caller's run.
        id=id or secrets.token_hex(6),
        project=config.project,
        entity=config.entity,
        group=config.group,
        name=config.name,
        tags=[tag[:MAX_TAG] for tag in config.tags],
        resume="allow",
        reinit="create_new",  # a run that the caller has open stays the caller's
        settings=wandb.Settings(
            silent=True,
            console="off",
            finish_timeout=wandb.setup().settings.finish_timeout or patience,
            finish_timeout_raises=True,
            x_disable_stats=offline,
            x_disable_machine_info=offline,
        ),
        **arguments,
    )
    if not offline and run.url:
        logger.info("W&B: %s", run.url)
    return run
