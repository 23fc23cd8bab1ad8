"""Parsers from outside. A model records only the name: it can never make code run."""

import hashlib
import json
import linecache
import re
import sys
from collections.abc import Callable
from dataclasses import asdict, fields
from enum import Enum
from importlib.metadata import entry_points
from typing import Any, NamedTuple, TypeVar

from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.parsers import PARSERS
from sdp_gnn.models.parsers.base import Parser
from sdp_gnn.models.settings import fill

ENTRY_POINTS = "sdp_gnn.parsers"

ParserClass = TypeVar("ParserClass", bound=type[Parser])


class Plugin(NamedTuple):
    parser: type[Parser]
    source_digest: str


PLUGINS: dict[str, Plugin] = {}


def register_parser(
    name: str, *, settings: type | None = None
) -> Callable[[ParserClass], ParserClass]:
    """Decorate a `Parser`. `settings` is a dataclass with defaults: users set its fields as
    `plugin.FIELD=VALUE`, and the parser reads them from `self.settings`."""
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name) or name in PARSERS:
        raise SdpError(f"{name!r} cannot name a parser. Give a new name of letters, digits and -.")
    try:
        if settings is not None:
            fill(settings, _as_json(fill(settings)))
    except (TypeError, ValueError, SdpError) as error:
        reason = str(error).splitlines()[0]
        raise SdpError(
            f"The settings of the parser '{name}' cannot be stored ({reason}). Give a dataclass "
            "with defaults, whose fields are plain values, lists or such dataclasses."
        ) from error
    caller = sys._getframe(1).f_code.co_filename

    def register(parser: ParserClass) -> ParserClass:
        if not issubclass(parser, Parser):
            raise SdpError(f"The parser '{name}' must be a subclass of sdp_gnn.Parser.")
        if missing := sorted(parser.__abstractmethods__):
            raise SdpError(f"The parser '{name}' lacks a method. Write {' and '.join(missing)}.")
        parser.settings_class = settings or parser.settings_class
        linecache.checkcache(caller)
        source = "".join(linecache.getlines(caller))  # of a file, or of a notebook's cell
        PLUGINS[name] = Plugin(parser, hashlib.sha256(source.encode()).hexdigest())
        return parser

    return register


def find_plugin(name: str) -> Plugin:
    if name not in PLUGINS:
        installed = entry_points(group=ENTRY_POINTS)
        for entry in installed.select(name=name):
            entry.load()
        if name not in PLUGINS:
            unknown = unknown_name("parser", name, [*PARSERS, *{*PLUGINS, *installed.names}])
            raise SdpError(f"{unknown} If it is a plug-in, install it or give --code FILE.py.")
    return PLUGINS[name]


def source_digest(name: str) -> str | None:
    """Of the file that registers a plug-in. None for the parsers that come with the library."""
    return None if name in PARSERS else find_plugin(name).source_digest


def plugin_settings(config: ModelConfig) -> dict[str, Any]:
    """The config's `plugin` section, checked and with its defaults.

    A study gives all its parsers the same settings, so those of other plug-ins are passed over.
    """
    parser = PARSERS.get(config.parser) or find_plugin(config.parser).parser
    own = _field_names(parser)
    foreign = {name for plugin in PLUGINS.values() for name in _field_names(plugin.parser)} - own
    chosen = {k: value for k, value in config.plugin.items() if k.split(".")[0] not in foreign}
    if parser.settings_class is not None:
        return _as_json(fill(parser.settings_class, chosen))
    if chosen:
        raise SdpError(f"{config.parser} has no setting plugin.{min(chosen)}. Leave it out.")
    return {}


def _as_json(settings: Any) -> dict[str, Any]:
    """As a run's folder will give them back."""
    text = json.dumps(asdict(settings), default=lambda x: x.name if isinstance(x, Enum) else str(x))
    return json.loads(text)


def _field_names(parser: type[Parser]) -> set[str]:
    return {each.name for each in fields(parser.settings_class)} if parser.settings_class else set()
