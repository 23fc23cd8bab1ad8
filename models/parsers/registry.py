"""The parsers by name, and registering users' parsers and E-GNN relations."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from enum import Enum
from typing import Any, TypeVar

import torch

from sdp_gnn.data_utils.errors import SdpError, first_line
from sdp_gnn.data_utils.graphs.edge_graph import (
    EDGE_RELATIONS,
    PLUGIN_RELATIONS,
    Neighbours,
    neighbour_mask,
)
from sdp_gnn.data_utils.plugins import Registry
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.parsers.base import Parser
from sdp_gnn.models.parsers.biaffine import BiaffineParser
from sdp_gnn.models.parsers.egnn import EgnnParser
from sdp_gnn.models.parsers.egnn_pruned import PrunedEgnnParser
from sdp_gnn.models.parsers.hosdp import GatParser, GcnParser
from sdp_gnn.models.parsers.lbp import LbpParser
from sdp_gnn.models.parsers.mfvi import MfviParser
from sdp_gnn.models.settings import fill

PARSERS: dict[str, type[Parser]] = {
    "biaffine": BiaffineParser,
    "mfvi": MfviParser,
    "lbp": LbpParser,
    "hosdp-gcn": GcnParser,
    "hosdp-gat": GatParser,
    "egnn": EgnnParser,
    "egnn-pruned": PrunedEgnnParser,
}
PLUGIN_PARSERS = Registry[type[Parser]]("parser", built_in=PARSERS)

ParserClass = TypeVar("ParserClass", bound=type[Parser])


def parser_class(name: str) -> type[Parser]:
    return PARSERS.get(name) or PLUGIN_PARSERS.find(name)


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
        raise SdpError(
            f"The settings of the parser '{name}' cannot be stored ({first_line(error)}). Give a "
            "dataclass with defaults, whose fields are plain values, lists or such dataclasses."
        ) from error

    def register(parser: ParserClass) -> ParserClass:
        if not issubclass(parser, Parser):
            raise SdpError(f"The parser '{name}' must be a subclass of sdp_gnn.Parser.")
        if missing := sorted(parser.__abstractmethods__):
            raise SdpError(f"The parser '{name}' lacks a method. Write {' and '.join(missing)}.")
        parser.settings_class = settings or parser.settings_class
        PLUGIN_PARSERS.add(name, parser)
        return parser

    return register


def register_relation(name: str) -> Callable[[Neighbours], Neighbours]:
    """Decorate a function of `pair` and `other`, which says whether `other` is a neighbour of
    `pair`. Their `head` and `dependent` are tensors that broadcast to [pairs, others]."""
    is_word = isinstance(name, str) and re.fullmatch(r"[A-Za-z][\w-]*", name)
    # Each relation's weights become an attribute of a ModuleDict, so its own attributes are taken.
    if not is_word or name in EDGE_RELATIONS or hasattr(torch.nn.ModuleDict(), name):
        raise SdpError(
            f"{name!r} cannot name a relation. Give a name of letters, digits and - that neither "
            "E-GNN nor torch.nn.ModuleDict uses."
        )

    def register(relation: Neighbours) -> Neighbours:
        pairs = torch.ones(3, 3).nonzero()
        try:
            if (dtype := neighbour_mask(relation, pairs[1:], pairs).dtype) != torch.bool:
                raise TypeError(f"it gives {dtype}")
        except Exception as error:
            raise SdpError(
                f"The relation '{name}' does not work ({error}). Write a function of two pairs "
                "that compares their .head and .dependent and returns a tensor of booleans. Join "
                "conditions with &, | and ~, each in brackets."
            ) from error
        PLUGIN_RELATIONS.add(name, relation)
        return relation

    return register


def source_digest(parser: str, relations: Iterable[str] = ()) -> str | None:
    """A digest of the code that registers this parser and these relations, or None if all are built
    in."""
    digests = PLUGIN_PARSERS.digest(parser) + "".join(map(PLUGIN_RELATIONS.digest, relations))
    return hashlib.sha256(digests.encode()).hexdigest() if digests else None


def check_code(config: ModelConfig) -> None:
    """Refuse a config whose plug-ins are not registered."""
    source_digest(config.parser, config.plugin_relations)


def plugin_settings(config: ModelConfig) -> dict[str, Any]:
    """The config's `plugin` section, checked and with its defaults filled in.

    A study gives all its parsers the same settings, so keys that belong to other plug-ins are
    ignored.
    """
    parser = parser_class(config.parser)
    own = _field_names(parser)
    foreign = set().union(*map(_field_names, PLUGIN_PARSERS.plugins.values())) - own
    chosen = {k: value for k, value in config.plugin.items() if k.split(".")[0] not in foreign}
    if parser.settings_class is not None:
        return _as_json(fill(parser.settings_class, chosen))
    if chosen:
        raise SdpError(f"{config.parser} has no setting plugin.{min(chosen)}. Leave it out.")
    return {}


def _as_json(settings: Any) -> dict[str, Any]:
    """The settings as they will be after a round trip through a run's JSON files."""
    text = json.dumps(asdict(settings), default=lambda x: x.name if isinstance(x, Enum) else str(x))
    return json.loads(text)


def _field_names(parser: type[Parser]) -> set[str]:
    return {each.name for each in fields(parser.settings_class)} if parser.settings_class else set()
