"""Work in other threads and processes."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import connection
from typing import TypeVar

import loky

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_COUNTS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def count_threads() -> int:
    """As OMP_NUM_THREADS says, or else one for each CPU that this process may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(asked) if asked.isdecimal() and int(asked) else loky.cpu_count()


def in_order(futures: Iterable[Future[Result]], *, n_ahead: int) -> Iterator[Result]:
    """Their results. Unlike `Executor.map`, it submits work only as results are taken."""
    waiting: deque[Future[Result]] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > n_ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], *, n_threads: int
) -> Iterator[Result]:
    """Like `map`. The threads live only as long as their work, so a forked child misses none."""
    if min(n_threads, len(items)) < 2:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        yield from in_order((pool.submit(function, item) for item in items), n_ahead=n_threads)


@contextmanager
def worker_process(n_threads: int, **variables: str) -> Iterator[Executor]:
    """One new process, which ends with the block, or with this process however that ends.

    If it dies, its futures raise `concurrent.futures.BrokenExecutor`.
    """
    lifeline, held = connection.Pipe(duplex=False)
    variables |= dict.fromkeys(_THREAD_COUNTS, str(max(n_threads, 1)))
    variables["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"  # or it restarts a worker that grows by 300 MB
    executor = loky.ProcessPoolExecutor(1, initializer=_begin, initargs=(lifeline,), env=variables)
    with lifeline, held:
        try:
            yield executor
        finally:
            executor.shutdown(kill_workers=True)


def _begin(lifeline: connection.Connection) -> None:
    def end_with_parent() -> None:
        connection.wait([lifeline])  # nothing is sent: the system closes it with the parent
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=end_with_parent, daemon=True).start()
