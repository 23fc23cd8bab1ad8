"""Measurements: their file, which lets a benchmark go on where it stopped, and their tables."""

import hashlib
import json
import logging
import os
import platform
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.experiments.training.run_folder import write_json

logger = logging.getLogger(__name__)

Figures = dict[str, Any]

INSTRUCTIONS = {
    "AVX2": {"avx2"},
    "AVX-512": {"avx512f"},
    "VNNI": {"avx512_vnni", "avx_vnni"},
    "bf16": {"avx512_bf16", "bf16"},
    "AMX": {"amx_tile"},
}


def instructions() -> str:
    """Which of the instruction sets that speed up matrix products this processor has."""
    if not (flags := set(_cpu_info("flags|Features").split())):
        return "instructions unknown"
    return ", ".join(name if flags & own else f"no {name}" for name, own in INSTRUCTIONS.items())


def describe_machine() -> dict[str, Any]:
    machine = {
        "processor": _cpu_info("model name") or platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "system": platform.system(),
        "Python": platform.python_version(),
    }
    for package in ("torch", "dgl", "sdp-gnn"):
        with suppress(metadata.PackageNotFoundError):
            machine[package] = metadata.version(package)
    return machine


def _cpu_info(key: str) -> str:
    with suppress(OSError):
        if found := re.search(rf"^(?:{key})\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M):
            return found[1]
    return ""


class Results:
    """Measurements by name. Those whose names start with one of `redo` are taken again."""

    def __init__(self, path: Path, *, threads: int, redo: Sequence[str] = ()) -> None:
        self.path, self.threads, self.machine = path, threads, describe_machine()
        stored = self._read()
        self._write({name: stored[name] for name in stored if not name.startswith(tuple(redo))})

    def get(self, name: str, conditions: object, measure: Callable[[], Figures]) -> Figures:
        """The stored figures if they were taken under these conditions, or else new ones."""
        digest = hashlib.sha256(repr(conditions).encode()).hexdigest()[:16]
        stamp = {"threads": self.threads, "conditions": digest}
        stored = self._read().get(name, {})
        if stamp.items() <= stored.items():
            return stored["figures"]
        logger.info("Measuring %s", name)
        figures = measure()
        self._write(self._read() | {name: stamp | {"figures": figures}})
        return figures

    def _read(self) -> dict[str, Figures]:
        if not self.path.exists():
            return {}
        try:
            content = json.loads(self.path.read_bytes())
            machine, measurements = dict(content["machine"]), dict(content["measurements"])
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise SdpError(
                f"{self.path}: not a file that `sdp bench` wrote. Choose another --results."
            ) from error
        # Our own version may differ, since a peer's figures stay valid across our releases.
        if machine | {"sdp-gnn": None} != self.machine | {"sdp-gnn": None}:
            raise SdpError(
                f"{self.path}: measured with other hardware or versions, so its figures cannot "
                "be compared with new ones. Choose another --results."
            )
        return measurements

    def _write(self, measurements: dict[str, Figures]) -> None:
        write_json(self.path, {"machine": self.machine, "measurements": measurements})


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    body = "\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines)
    return f"{caption}\n\n{body}"


def ratio(first: float, second: float) -> str:
    return f"{first / second:.2f}x"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
