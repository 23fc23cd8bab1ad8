"""Finishing a study's runs, in turn or in parallel. A run that fails does not stop the others."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack

from sdp_gnn.data_utils.errors import SdpError, plain_message
from sdp_gnn.data_utils.files.workers import count_threads, worker_process
from sdp_gnn.data_utils.plugins import load_code
from sdp_gnn.experiments.runner.run import WAITING, Run

logger = logging.getLogger(__name__)

LOG = "log.txt"


def finish_runs(runs: Sequence[Run], *, n_jobs: int) -> list[str]:
    """Returns a message for each run that failed."""
    for run in runs:
        for folder, option in ((run.folder, "--store"), (run.record_path.parent, "--out")):
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise SdpError(
                    f"{folder}: cannot write ({error.strerror}). Choose another {option}."
                ) from error
    failures = []
    for failure in _in_turn(runs) if n_jobs == 1 else _in_parallel(runs, n_jobs):
        logger.warning("%s", failure)
        failures.append(failure)
    return failures


def _in_turn(runs: Sequence[Run]) -> Iterator[str]:
    for number, run in enumerate(runs, start=1):
        logger.info("Run %d of %d: %s, in %s", number, len(runs), run, run.name)
        try:
            run.finish()
        except Exception as error:
            if not (message := plain_message(error)):
                logger.exception("The run failed.")
            yield f"{run}: {message or error}"


def _in_parallel(runs: Sequence[Run], n_jobs: int) -> Iterator[str]:
    """Each run gets its own process, so that if one is killed for memory, the others go on."""
    waiting = list(enumerate(runs, start=1))
    running: dict[Future[None], tuple[Run, ExitStack]] = {}
    with ExitStack() as workers:
        while waiting or running:
            while waiting and len(running) < n_jobs:
                number, run = waiting.pop(0)
                logger.info(
                    "Run %d of %d: %s, logging to %s", number, len(runs), run, run.folder / LOG
                )
                if run.is_locked():
                    logger.info(WAITING, run.folder)
                own = workers.enter_context(ExitStack())
                worker = own.enter_context(worker_process(count_threads() // n_jobs))
                running[worker.submit(_work, run)] = run, own
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (run, own), error = running.pop(future), future.exception()
                own.close()
                if error:
                    reason = "Its process died." if isinstance(error, BrokenExecutor) else error
                    yield f"{run}: {plain_message(error) or reason} See {run.folder / LOG}."


def _work(run: Run) -> None:
    logging.basicConfig(
        filename=run.folder / LOG, encoding="utf-8", format="%(asctime)s %(message)s"
    )
    logging.getLogger("sdp_gnn").setLevel(logging.INFO)
    try:
        load_code(run.choices.code)
        run.finish()
    except Exception:
        logger.exception("The run failed.")
        raise
