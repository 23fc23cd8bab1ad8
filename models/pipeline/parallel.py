"""Parsing in several processes, in order."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack
from functools import cache
from itertools import cycle
from logging.handlers import QueueHandler
from queue import SimpleQueue

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.workers import count_threads, in_order, worker_process
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.description import Description
from sdp_gnn.models.pipeline.annotator import Annotator, Chunk

_loaded: list[Annotator] = []  # a worker loads its model once, and keeps it here


class Workers(Annotator):
    """Splits and checks the input here, and parses it in processes that each call `load`."""

    def __init__(
        self, descriptions: Sequence[Description], load: Callable[[], Annotator], n_processes: int
    ) -> None:
        super().__init__(descriptions)
        self.load, self.n_processes = load, n_processes

    def parse_chunks(self, chunks: Iterable[Chunk], *, by_line: bool) -> Iterator[Sentence]:
        """Deal the chunks to the processes in turn. A process starts when it gets its first
        chunk."""

        @cache
        def worker(rank: int) -> Executor:  # the rank picks a GPU
            n_threads = count_threads() // self.n_processes
            return stack.enter_context(worker_process(n_threads, LOCAL_RANK=str(rank)))

        n_ahead = 0 if by_line else self.n_processes
        turns = zip(cycle(range(self.n_processes)), chunks)
        futures = (worker(rank).submit(_parse, self.load, chunk) for rank, chunk in turns)
        said: set[str] = set()
        try:
            with ExitStack() as stack:
                for parsed, records in in_order(futures, n_ahead=n_ahead):
                    for record in (record for record in records if record.msg not in said):
                        said.add(record.msg)
                        logging.getLogger(record.name).handle(record)
                    yield from parsed
        except BrokenExecutor as error:
            message = "A parsing process died, perhaps short of memory. Lower --jobs."
            raise SdpError(message) from error

    def parse_chunk(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None = None
    ) -> list[Sentence]:
        return list(self.stream(sentences, first_pass=first_pass, skip_invalid=True))


def _parse(
    load: Callable[[], Annotator], chunk: Chunk
) -> tuple[list[Sentence], list[logging.LogRecord]]:
    """Runs in a worker. The parent shows what was logged, once for all workers."""
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger = logging.getLogger("sdp_gnn")
    logger.handlers, logger.propagate = [QueueHandler(records)], False
    logger.setLevel(logging.INFO)
    if not _loaded:
        _loaded.append(load())
    parsed = _loaded[0].parse_chunk(*chunk)
    return parsed, [records.get() for _ in range(records.qsize())]
