"""Running users' own code, and registering their heads. A saved model records only the names of its
plug-ins."""

import ast
import hashlib
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.heads import HEADS, Head

HEAD_ENTRY_POINTS = "sdp_gnn.heads"
HeadClass = TypeVar("HeadClass", bound=type[Head])
PLUGIN_HEADS: dict[str, type[Head]] = {}
_HEAD_DIGESTS: dict[str, str] = {}


class MissingCodeError(SdpError):
    """A model has a head whose code has not been run."""


def register_head(name: str) -> Callable[[HeadClass], HeadClass]:
    """Decorate a `WordHead` or `RatingHead`. A corpus with the layer `name` then trains it."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][\w-]*", name) or name in HEADS:
        raise SdpError(f"{name!r} cannot name a head. Give a new name of letters, digits and -.")
    digest = digest_of_caller()

    def register(head: HeadClass) -> HeadClass:
        if not issubclass(head, Head) or inspect.isabstract(head):
            raise SdpError(
                f"The head '{name}' must be a subclass of sdp_gnn.WordHead or sdp_gnn.RatingHead."
            )
        head.kind = name
        PLUGIN_HEADS[name], _HEAD_DIGESTS[name] = head, digest
        return head

    return register


def head_classes() -> dict[str, type[Head]]:
    """The built-in, registered and installed head classes, by kind."""
    for entry in entry_points(group=HEAD_ENTRY_POINTS):
        entry.load()
    return HEADS | PLUGIN_HEADS


def head_digests() -> dict[type[Head], str]:
    """For each plug-in head, the digest of the code that registered it."""
    return {head: _HEAD_DIGESTS[kind] for kind, head in head_classes().items() if kind not in HEADS}


def head_class(kind: str) -> type[Head]:
    if not (found := HEADS.get(kind) or head_classes().get(kind)):
        raise MissingCodeError(
            f"the head '{kind}' is a plug-in. Install it, or give --code FILE.py; in Python, "
            "import its file first."
        )
    return found


def load_code(paths: Iterable[str | Path]) -> None:
    """Run the user's Python files. A file whose content has run already is skipped."""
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


def digest_of_caller() -> str:
    """A digest of the file or notebook cell that called a `register_*` function. Studies use it to
    notice that a plug-in has changed since a run was trained."""
    file = sys._getframe(2).f_code.co_filename
    linecache.checkcache(file)
    source = "".join(linecache.getlines(file))
    with suppress(SyntaxError):  # a notebook cell may hold commands such as %time
        source = ast.unparse(_WhatRuns().visit(ast.parse(source)))
    return hashlib.sha256(source.encode()).hexdigest()


class _WhatRuns(ast.NodeTransformer):
    """Removes docstrings and `Study(...)` calls, since editing them changes no network."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_study = ast.unparse(node.func).rpartition(".")[2] == "Study"
        return ast.Constant(None) if is_study else self.generic_visit(node)
