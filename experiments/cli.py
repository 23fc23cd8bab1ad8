"""The `sdp` command: gathers the subcommands and turns users' mistakes into status 2."""

import ctypes
import gc
import importlib
import logging
import os
import platform
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

from sdp_gnn import __version__
from sdp_gnn.data_utils.errors import plain_message
from sdp_gnn.data_utils.files.streams import use_utf8_output
from sdp_gnn.experiments import commands

# Each is a function, or a group of subcommands, in the module of the same name in commands/.
COMMANDS = (
    *("parse", "extract", "explain", "train", "evaluate", "export", "score", "compare", "convert"),
    *("check", "draw", "case-study", "experiment", "dashboards", "bench", "doctor", "data"),
)
_CACHED_KERNELS = 64  # enough for one batch, since a transformer's layers share their kernels
# For each of glibc's environment variables: its option's number in malloc.h, and our value.
_MALLOC = {"MALLOC_MMAP_THRESHOLD_": (-3, 2**25), "MALLOC_TRIM_THRESHOLD_": (-1, 2**29)}


class _StandardError(logging.Handler):
    """Prints to the current sys.stderr, which a progress bar replaces to show messages above it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + self.format(record), file=sys.stderr)


def build_app(command: str = "") -> typer.Typer:
    """If `command` names a subcommand, only its module is imported, which starts faster."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback(invoke_without_command=True)
    def sdp(
        version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    ) -> None:
        """Train, run, score and draw semantic dependency parsers."""
        if version:
            print(f"sdp-gnn {__version__}")
            raise typer.Exit

    for name in [command] if command in COMMANDS else COMMANDS:
        own = name.replace("-", "_")
        found = getattr(importlib.import_module(f"{commands.__name__}.{own}"), own)
        if isinstance(found, typer.Typer):
            app.add_typer(found, name=name)
        else:
            app.command(name)(found)
    return app


def main(arguments: list[str] | None = None) -> None:
    use_utf8_output()
    _tune_memory()
    logger = logging.getLogger("sdp_gnn")
    logger.handlers = [_StandardError()]
    logger.setLevel(logging.INFO)
    words = sys.argv[1:] if arguments is None else arguments
    with _unwinding_on_sigterm(), plain_errors():
        build_app(*words[:1])(arguments, prog_name="sdp")


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with one message and status 2, and no traceback, if the fault is not the program's."""
    try:
        yield
    except Exception as error:
        if not (message := plain_message(error)):
            raise
        print(f"error: {message}", file=sys.stderr)
        sys.exit(2)


def _tune_memory() -> None:
    """Tune caches and the allocator. This affects the whole process, so the library never does."""
    gc.set_threshold(50_000)  # words and edges form no cycles, yet each collection visits them all
    # oneDNN, which computes LSTMs and bf16 products, compiles a kernel for each tensor shape, and
    # our shapes seldom recur. oneDNN and torch each cache 1,024 kernels, unless these variables are
    # set before the first kernel is compiled.
    os.environ.setdefault("LRU_CACHE_CAPACITY", str(_CACHED_KERNELS))
    if "DNNL_PRIMITIVE_CACHE_CAPACITY" not in os.environ:  # the older name
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", str(_CACHED_KERNELS))
    # By default glibc returns each large tensor's memory to the system, and the next batch pays for
    # page faults to get it back.
    if platform.libc_ver()[0] == "glibc" and os.environ.keys().isdisjoint(_MALLOC):
        for variable, (option, n_bytes) in _MALLOC.items():
            ctypes.CDLL(None).mallopt(option, n_bytes)
            os.environ[variable] = str(n_bytes)  # for worker processes, which read it as they start


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into an exception, so that half-written files are removed on the way out.

    A second signal ends the process at once.
    """

    def unwind(number: int, frame: object) -> NoReturn:
        signal.signal(number, signal.SIG_DFL)
        sys.exit(128 + number)

    earlier = signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
