"""Running users' code, and finding its plug-ins by name. A saved model records only those names, so
loading one never runs code that it names."""

import ast
import hashlib
import linecache
import sys
import traceback
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Generic, TypeVar

from sdp_gnn.data_utils.errors import SdpError, unknown_name

Plugin = TypeVar("Plugin")


class Registry(Generic[Plugin]):
    """The plug-ins of one kind, each with the digest of the code that registered it.

    An installed package offers one by an entry point in the group `sdp_gnn.KINDs`, whose module
    registers it.
    """

    def __init__(self, kind: str, *, built_in: Collection[str]) -> None:
        self.kind, self.built_in = kind, built_in
        self.plugins: dict[str, Plugin] = {}
        self._digests: dict[str, str] = {}

    def add(self, name: str, plugin: Plugin) -> None:
        """A `register_*` decorator calls this, so the user's code is two frames up."""
        self.plugins[name] = plugin
        self._digests[name] = _digest(sys._getframe(2).f_code.co_filename)

    def find(self, name: str) -> Plugin:
        if name not in self.plugins and name not in self.load(name=name):
            others = {*self.plugins, *entry_points(group=f"sdp_gnn.{self.kind}s").names}
            unknown = unknown_name(self.kind, name, [*self.built_in, *sorted(others)])
            raise SdpError(f"{unknown} If it is a plug-in, install it or give --code FILE.py.")
        return self.plugins[name]

    def digest(self, name: str) -> str:
        """The digest of a plug-in's code. That of a built-in name is empty."""
        if name in self.built_in:
            return ""
        self.find(name)
        return self._digests[name]

    def load(self, **only: Any) -> dict[str, Plugin]:
        """Import the installed plug-ins, or only the one of this `name`, and return all."""
        for entry in entry_points(group=f"sdp_gnn.{self.kind}s").select(**only):
            entry.load()
        return self.plugins


class MissingCodeError(SdpError):
    """A model needs code that has not run: a plug-in's head, or a later release."""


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


def _digest(file: str) -> str:
    """A digest of the code in a file or notebook cell. Studies use it to notice that a plug-in has
    changed since a run was trained."""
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
