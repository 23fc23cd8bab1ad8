"""Settings as users write them: in a YAML or JSON file, or as key=value arguments."""

import re
from collections.abc import Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any, cast, get_type_hints

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import GrammarParseError, OmegaConfBaseException

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import TextFile
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.models.parsers.registry import PLUGIN_PARSERS
from sdp_gnn.models.settings import PLUGIN, fill, flatten

MAX_CHARACTERS = 1_000_000
_REMEDY = "Write `key: value` lines, and indent with spaces, never tabs."
# OmegaConf raises AssertionError for a file that holds only a plain value, such as a number.
_FAULTS = (yaml.YAMLError, OmegaConfBaseException, AssertionError, ValueError, RecursionError)
_QUOTED = re.compile(r""" "[^"]*" | '[^']*' """, re.VERBOSE)  # as a model's card writes text
_TEXT, _TEXTS = (str, str | None), (list[str], list[str] | None)


class _AsTyped(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves 007, 12:30 and `no` as text, which YAML 1.1 reads as 7, 750 and false."""


for _tag in ("bool", "int", "float", "timestamp"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", _AsTyped.construct_yaml_str)


def read_settings(path: Path) -> dict[str, Any]:
    """A YAML or JSON file of settings, nested or with dotted keys."""
    settings, as_typed = _load(path)
    if not isinstance(settings, dict):
        raise SdpError(f"{path}:1: expected settings, not a list. {_REMEDY}")
    sections = {name for name, value in asdict(RunConfig()).items() if isinstance(value, dict)}
    empty = [name for name, value in settings.items() if name in sections and value is None]
    flat = flatten({name: value for name, value in settings.items() if name not in empty})
    texts = flatten(as_typed if isinstance(as_typed, dict) else {})
    flat |= {key: texts[key] for key in texts if _type(key) in (*_TEXT, *_TEXTS)}
    try:
        fill(RunConfig, flat)
    except SdpError as error:
        hint = f" The section `{empty[0]}:` is empty: indent its settings." if empty else ""
        raise SdpError(f"{path}: {error}{hint}") from error
    return flat


def parse_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    """Arguments like `train.epochs=3` and `egnn.relations=[sib,cop]`."""
    settings = {}
    for override in overrides:
        key, equals, text = override.partition("=")
        problem = f"Cannot read the argument '{override[:80]}'"
        if not equals:
            raise SdpError(f"{problem}. Write settings as key=value.")
        try:
            if _type(key) in _TEXT and not _QUOTED.fullmatch(text):
                parsed = OmegaConf.create({"value": None if text in ("", "null") else text})
            elif _type(key) in _TEXTS:
                parsed = OmegaConf.create({"value": yaml.load(text, _AsTyped)})
            else:
                parsed = OmegaConf.from_dotlist([f"value={text}"])
        except _FAULTS as error:
            raise SdpError(f"{problem} ({_reason(error)}). Write settings as key=value.") from error
        settings[key] = cast(dict[str, Any], OmegaConf.to_container(parsed))["value"]
    return settings


def _type(key: str, schema: Any = RunConfig) -> Any:
    """The declared type of a setting of the run or of a plug-in parser, if there is one."""
    name, _, rest = key.partition(".")
    if schema is RunConfig and name == PLUGIN:
        types = (_type(rest, parser.settings_class) for parser in PLUGIN_PARSERS.load().values())
        return next(filter(None, types), None)
    hint = get_type_hints(schema).get(name) if is_dataclass(schema) else None
    return _type(rest, hint) if rest else hint


def _load(path: Path) -> tuple[Any, Any]:
    """The file's values as YAML reads them, and as they are typed."""
    content = ""
    for line in TextFile(path).lines(_REMEDY):
        content += line
        if len(content) > MAX_CHARACTERS:
            raise SdpError(f"{path}: over {MAX_CHARACTERS:,} characters. Give a file of settings.")
    try:
        return OmegaConf.to_container(OmegaConf.create(content)), yaml.load(content, _AsTyped)
    except _FAULTS as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise SdpError(f"{place}: not valid YAML ({_reason(error)}). {_REMEDY}") from error


def _reason(error: Exception) -> str:
    if isinstance(error, GrammarParseError):
        return f"in {error.full_key}, `${{` starts a reference; write \\${{ for those characters"
    return getattr(error, "problem", None) or "no settings found"
