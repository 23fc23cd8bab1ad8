"""The `sdp` command: gathers the subcommands and turns users' mistakes into status 2."""

import importlib
import logging
import pkgutil
import sys

import typer

from data_utils.errors import SdpError
from experiments import commands

PACKAGES = ("data_utils", "models", "viz", "experiments")


class _StandardError(logging.Handler):
    """Looks the stream up for each message, so that messages appear above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback()
    def sdp() -> None:
        """Train, run, score and draw semantic dependency parsers."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    for package in PACKAGES:
        logger = logging.getLogger(package)
        logger.handlers = [_StandardError()]
        logger.setLevel(logging.INFO)
    try:
        build_app()(arguments, prog_name="sdp")
    except SdpError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
