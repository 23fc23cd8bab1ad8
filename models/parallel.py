"""Parsing in several processes, in order."""

import logging
import multiprocessing
import os
import signal
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from queue import SimpleQueue

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.processes import end_with_parent
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.annotator import Annotator, Chunk
from sdp_gnn.models.inputs import Input
from sdp_gnn.models.runtimes.threads import count_threads
from sdp_gnn.models.storage.description import Description

_THREAD_COUNTS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class Workers(Annotator):
    """Splits and checks the input here, and parses it in processes that each call `load`."""

    def __init__(
        self, descriptions: Sequence[Description], load: Callable[[], Annotator], n_processes: int
    ) -> None:
        self.descriptions, self.load, self.n_processes = descriptions, load, n_processes
        self.task = (self.heads or [descriptions[0].default_task])[0]

    def stream(
        self, sentences: Input, *, first_pass: Input | None = None, skip_invalid: bool = False
    ) -> Iterator[Sentence]:
        """A process starts when a chunk finds the others busy, and holds one chunk at a time."""
        by_line = getattr(sentences, "by_line", False)
        started: list[_Worker] = []
        busy: deque[_Worker] = deque()
        said: set[str] = set()
        try:
            for chunk in self.chunks(sentences, first_pass, skip_invalid=skip_invalid):
                is_full = len(busy) == self.n_processes
                parsed = busy.popleft().receive(said) if is_full else []
                if len(busy) == len(started):
                    started.append(_Worker(self.load, len(started), self.n_processes))
                busy.append(next(worker for worker in started if worker not in busy))
                busy[-1].send(chunk)
                yield from parsed
                while busy and by_line:
                    yield from busy.popleft().receive(said)
            while busy:
                yield from busy.popleft().receive(said)
        finally:
            for worker in started:
                worker.stop()

    def parse_chunk(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None = None
    ) -> list[Sentence]:
        return list(self.stream(sentences, first_pass=first_pass, skip_invalid=True))


class _Worker:
    """It has a pipe of its own: unlike a pool's shared queue, that survives a killed process."""

    def __init__(self, load: Callable[[], Annotator], rank: int, n_processes: int) -> None:
        context = multiprocessing.get_context("spawn")  # neither OpenMP nor CUDA survives a fork
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, load), daemon=True)
        threads = dict.fromkeys(_THREAD_COUNTS, str(max(count_threads() // n_processes, 1)))
        with theirs, _environment(threads | {"LOCAL_RANK": str(rank)}):  # the rank picks a GPU
            self._process.start()

    def send(self, chunk: Chunk) -> None:
        with suppress(ConnectionError):  # `receive` reports the death
            self._pipe.send(chunk)

    def receive(self, said: set[str]) -> list[Sentence]:
        """Logs here what the worker logged, unless another has `said` the same."""
        try:
            records, result = self._pipe.recv()
        except (EOFError, OSError) as error:
            message = "A parsing process died, perhaps short of memory. Lower --jobs."
            raise SdpError(message) from error
        for record in records:
            if record.msg not in said:
                said.add(record.msg)
                logging.getLogger(record.name).handle(record)
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(pipe: Connection, load: Callable[[], Annotator]) -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger = logging.getLogger("sdp_gnn")
    logger.handlers, logger.propagate = [QueueHandler(records)], False
    logger.setLevel(logging.INFO)
    model = cache(load)
    with suppress(EOFError, OSError):  # the parent has gone
        while chunk := pipe.recv():
            result: list[Sentence] | Exception
            try:
                result = model().parse_chunk(*chunk)
            except Exception as error:
                error.add_note(traceback.format_exc())
                result = error
            pipe.send(([records.get() for _ in range(records.qsize())], result))


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    """A child must inherit these: it imports numpy, which reads them, before any code of ours."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
