"""Dataclass fields that know their valid values, and filling such dataclasses from users' input."""

import math
import sys
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import Field, asdict, field, fields, is_dataclass
from functools import cache, reduce
from typing import Any, TypeVar, cast

from sdp_gnn.data_utils.errors import SdpError, first_line, unknown_name

Config = TypeVar("Config")

MAX_WIDTH, MAX_DEPTH = 2**16, 2**8
PLUGIN = "plugin"  # the section whose keys a plug-in declares


def one_of(*choices: str) -> Any:
    """A field that takes one of these values. The first is the default."""
    return field(default=choices[0], metadata={"choices": choices})


def some_of(*choices: str, plugins: bool = False) -> Any:
    """A field that takes a list of these values, by default all. With `plugins` it also accepts
    other names, which the plug-in registry checks later."""
    rules = {"choices": choices, "plugins": plugins}
    return field(default_factory=lambda: list(choices), metadata=rules)


def at_least(minimum: float, *, default: float | None, at_most: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (minimum, at_most)})


def size(default: int | None) -> Any:
    """A field for the width of a layer."""
    return at_least(1, default=default, at_most=MAX_WIDTH)


def depth(default: int | None, *, minimum: int = 0) -> Any:
    """A field for a number of layers or iterations."""
    return at_least(minimum, default=default, at_most=MAX_DEPTH)


def fraction(default: float) -> Any:
    return field(default=default, metadata={"range": (0, 1)})


def retired(default: bool) -> Any:
    """A switch that only stored runs and models turn off. The settings page leaves it out."""
    return field(default=default, metadata={"retired": True})


def flatten(values: Any, prefix: str = "") -> dict[str, Any]:
    """Turn a config, or a nested mapping of settings, into one dict with dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in (asdict(values) if is_dataclass(type(values)) else values).items():
        name = f"{prefix}{key}"
        flat |= flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def fill(schema: type[Config], *layers: Mapping[str, Any]) -> Config:
    """Start from the schema's defaults, apply each layer of settings in turn, and check the
    result."""
    from omegaconf import OmegaConf  # slow to import, and loading a model does not need it
    from omegaconf.errors import OmegaConfBaseException

    keys = [key for key, _, _ in _leaves(schema())]
    config = deepcopy(_structured(cast(type, schema)))
    for parent in {key.rpartition(".")[0] for key in keys}:  # the dataclasses may be frozen
        OmegaConf.set_readonly(OmegaConf.select(config, parent), False)
    own: dict[str, Any] = {}
    for layer in layers:
        for key, value in flatten(layer).items():
            if PLUGIN in keys and key.startswith(f"{PLUGIN}."):
                own[key.partition(".")[2]] = value
                continue
            if key not in keys or key == PLUGIN:
                section = [k for k in keys if k.split(".")[0] == key.split(".")[0]]
                raise unknown_name("setting", key, section or keys)
            try:
                OmegaConf.update(config, key, value, merge=False)
                OmegaConf.select(config, key, throw_on_missing=True)
            except (OmegaConfBaseException, OverflowError) as error:
                raise SdpError(f"{key}={value} has the wrong type: {first_line(error)}.") from error
    filled = cast(Config, OmegaConf.to_object(config))
    for key, declaration, value in _leaves(filled):
        _check(key, value, declaration.metadata)
    if own:
        setattr(filled, PLUGIN, own)
    return filled


@cache
def _structured(schema: type) -> Any:
    """Copying this is five times as fast as building it, and a study fills a config many times."""
    from omegaconf import OmegaConf

    return OmegaConf.structured(schema)


def restore(schema: type[Config], stored: Mapping[str, Any]) -> Config:
    """Rebuild a config from a saved model's migrated settings, which have dotted keys. Their types
    are right already, so this needs no OmegaConf."""
    config = schema()
    declarations = {key: declaration for key, declaration, _ in _leaves(config)}
    for key, value in stored.items():
        if key.startswith(f"{PLUGIN}."):
            getattr(config, PLUGIN)[key.partition(".")[2]] = value
            continue
        _check(key, value, declarations[key].metadata)
        *sections, name = key.split(".")
        setattr(reduce(getattr, sections, config), name, value)
    return config


def _leaves(config: Any, prefix: str = "") -> Iterator[tuple[str, Field[Any], Any]]:
    for declaration in fields(config):
        key, value = prefix + declaration.name, getattr(config, declaration.name)
        if is_dataclass(value):
            yield from _leaves(value, f"{key}.")
        else:
            yield key, declaration, value


def _check(key: str, value: Any, rules: Mapping[str, Any]) -> None:
    if "choices" in rules:
        chosen = value if isinstance(value, list) else [value]
        for item in chosen:
            if item not in rules["choices"] and not rules.get("plugins"):
                raise unknown_name(f"value of {key}", str(item), rules["choices"])
        if not chosen or len(set(chosen)) < len(chosen):
            raise SdpError(f"{key} needs one or more of {', '.join(rules['choices'])}, once each.")
    if "range" in rules and value is not None:
        low, high = rules["range"]
        if not low <= value <= min(high, sys.float_info.max):
            bounds = f"at least {low}" if high == math.inf else f"from {low} to {high:,}"
            raise SdpError(f"{key}={value} is out of range. Give a number {bounds}.")
