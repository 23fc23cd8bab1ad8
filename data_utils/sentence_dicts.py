"""Converting a sentence to plain JSON values and back, guided by its fields' annotations."""

import json
import re
import types
import typing
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache
from typing import Any

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import GRAPH, Edge, Extras, Layer, Sentence, is_graph

_KEYS = ("id", "text", "record", "tokens", "edges", "path", "line", "page", "format", "offset")
# These fields get no key: the fields of `extras` are stored beside the sentence's own, and `source`
# is not stored.
_UNLISTED = ("extras", "source")
_DEFAULTS = {field.name: field.default for field in (*fields(Sentence), *fields(Extras))}
_KINDS = {str: "a string", int: "a whole number", float: "a number", bool: "true or false"}


def to_dict(sentence: Sentence) -> dict[str, Any]:
    values = {name: getattr(sentence, name) for name in _KEYS}
    values |= {name: getattr(sentence.extras, name) for name in _hints(Extras)}
    plain = {k: _plain(v) for k, v in values.items() if k == "edges" or v != _DEFAULTS[k]}
    if "metadata" in plain:
        plain["metadata"] = json.loads(plain["metadata"])
    if sentence.layers:
        plain["layers"] = {name: _plain(layer) for name, layer in sentence.layers.items()}
    return plain


def from_dict(values: Mapping[str, Any]) -> Sentence:
    given = dict(typed(values, dict, "a sentence"))
    if (metadata := given.get("metadata")) is not None:
        metadata = typed(metadata, dict, '"metadata"')
        for node in typed(metadata.get("node_properties", {}), dict, '"node_properties"').values():
            typed(node, dict, 'an item of "node_properties"')
        given["metadata"] = json.dumps(metadata)
    if isinstance(given.get("id"), int):
        given["id"] = str(given["id"])
    layers = typed(given.pop("layers", None) or {}, dict, '"layers"')
    sentence: Sentence = replace(_built(Sentence, given), extras=_built(Extras, given))
    for name, items in layers.items():
        sentence = sentence.with_layer(name, _layer(name, items))
    _check(sentence)
    return sentence


def _layer(name: str, items: Any) -> Layer:
    may_be_labels = name != GRAPH and isinstance(items, list | tuple)
    if may_be_labels and all(isinstance(x, str | int | float | None) for x in items):
        return tuple(items)
    return typed(items, tuple[Edge, ...], f'the layer "{name}"')


def _plain(value: Any) -> Any:
    if type(value) in _KINDS:
        return value
    if hasattr(value, "_fields"):
        items = zip(value._fields, value, strict=True)
        return {name: _plain(item) for name, item in items if item is not None}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, Mapping):
        return dict(value)
    return value.item() if hasattr(value, "item") else value  # numpy's numbers


@cache
def _hints(kind: type) -> dict[str, Any]:
    return {
        name: hint for name, hint in typing.get_type_hints(kind).items() if name not in _UNLISTED
    }


def _built(kind: Any, values: Mapping[str, Any]) -> Any:
    """An instance of the dataclass or named tuple `kind`, with each of its values checked."""
    given = {
        name: typed(values[name], hint, f'"{name}"')
        for name, hint in _hints(kind).items()
        if values.get(name) is not None
    }
    try:
        return kind(**given)
    except TypeError:
        missing = next(name for name in _hints(kind) if name not in given)
        raise SdpError(f'"{missing}" is missing. Add it.') from None


def typed(value: Any, hint: Any, name: str) -> Any:
    """Convert a JSON value to the type `hint`, or raise an error that calls the value `name`."""
    if type(value) is hint or (hint is float and type(value) is int):
        return value
    if hint is int and type(value) is float and value.is_integer():  # data frames write 3 as 3.0
        return int(value)
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is types.UnionType:
        return typed(value, arguments[0], name)
    if origin is tuple:
        is_open = arguments[-1] is ...
        expected = "a list" if is_open else f"a list of {len(arguments)}"
        if isinstance(value, list | tuple) and (is_open or len(value) == len(arguments)):
            hints = arguments[:1] * len(value) if is_open else arguments
            if tuple(map(type, value)) == hints:
                return tuple(value)
            return tuple(
                typed(x, h, f"an item of {name}") for x, h in zip(value, hints, strict=True)
            )
    else:
        expected = _KINDS.get(hint, "an object")
        if hint not in _KINDS and isinstance(value, Mapping):
            return dict(value) if origin is dict else _built(hint, value)
    raise SdpError(f"{name} is {value!r:.30}, but should be {expected}. Correct it.")


def _check(sentence: Sentence) -> None:
    n_words, extras = len(sentence), sentence.extras
    graphs: list[Any] = [sentence.edges, *filter(is_graph, sentence.layers.values())]
    for head, dependent, _, probability in (edge for graph in graphs for edge in graph):
        if not (0 <= head <= n_words and 1 <= dependent <= n_words):
            raise SdpError(
                f"an edge joins {head} to {dependent}, but there are {n_words} words. "
                "Count them from 1, with 0 for the root."
            )
        if probability is not None and not 0 <= probability <= 1:
            raise SdpError(f"an edge's probability is {probability}. Give one from 0 to 1.")
    is_sound = {
        "comments": all(line.startswith("#") for line in extras.comments),
        "bare_predicates": all(1 <= word <= n_words for word in extras.bare_predicates),
        "extra_rows": all(
            0 <= n <= n_words and row.count("\t") == 9 for n, row in extras.extra_rows
        ),
        "bracket_rows": len(extras.bracket_rows) in (0, n_words) and all(extras.bracket_rows),
        "empty_node_edges": all(
            re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", node) and 1 <= word <= n_words
            for node, word, _ in extras.empty_node_edges
        ),
    }
    for name, sound in is_sound.items():
        if not sound:
            raise SdpError(f'"{name}" does not fit the sentence. Correct it, or remove it.')
