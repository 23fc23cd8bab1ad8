"""Users' own code, and the heads that it registers. A model records only their names."""

import hashlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.heads import HEADS, Head

HEAD_ENTRY_POINTS = "sdp_gnn.heads"
HeadClass = TypeVar("HeadClass", bound=type[Head])
PLUGIN_HEADS: dict[str, type[Head]] = {}


class MissingCodeError(SdpError):
    """A model has a head whose code has not been run."""


def register_head(name: str) -> Callable[[HeadClass], HeadClass]:
    """Decorate a `WordHead` or `RatingHead`. A corpus with the layer `name` then trains it."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][\w-]*", name) or name in HEADS:
        raise SdpError(f"{name!r} cannot name a head. Give a new name of letters, digits and -.")

    def register(head: HeadClass) -> HeadClass:
        if not issubclass(head, Head) or inspect.isabstract(head):
            raise SdpError(
                f"The head '{name}' must be a subclass of sdp_gnn.WordHead or sdp_gnn.RatingHead."
            )
        head.kind = name
        PLUGIN_HEADS[name] = head
        return head

    return register


def head_classes() -> dict[str, type[Head]]:
    """Ours, the registered and the installed, by kind."""
    for entry in entry_points(group=HEAD_ENTRY_POINTS):
        entry.load()
    return HEADS | PLUGIN_HEADS


def head_class(kind: str) -> type[Head]:
    if not (found := HEADS.get(kind) or head_classes().get(kind)):
        raise MissingCodeError(
            f"the head '{kind}' is a plug-in. Install it, or give --code FILE.py; in Python, "
            "import its file first."
        )
    return found


def load_code(paths: Iterable[str | Path]) -> None:
    """Run the user's own Python files, each version once."""
    for path in map(Path, paths):
        if not path.is_file() or path.suffix != ".py":
            raise SdpError(f"{path}: no such Python file. Give --code a file that ends in .py.")
        name = f"sdp_gnn_code_{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"
        if name in sys.modules:
            continue
        spec: Any = spec_from_file_location(name, path.resolve())
        module = sys.modules[name] = module_from_spec(spec)
        try:
            exec(spec.loader.source_to_code(path.read_bytes(), spec.origin), vars(module))
        except Exception as error:
            del sys.modules[name]
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == spec.origin]
            line = lines[-1] if lines else getattr(error, "lineno", 1)
            raise SdpError(f"{path}:{line}: {type(error).__name__}: {error}") from error
