"""The one place where DGL is imported."""

import contextlib
import importlib.metadata
import os
import sys
from functools import cache
from types import ModuleType

import torch


@cache
def load_dgl() -> ModuleType | str:
    """The `dgl` module or, if it cannot be imported, a message that says why."""
    os.environ["DGLBACKEND"] = "pytorch"
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        if importlib.metadata.version("dgl").startswith("2."):
            # DGL 2 imports GraphBolt, which loads only with the torch version that it was built
            # for. We do not use it, so an empty module takes its place.
            sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))
    try:
        import dgl
    except (ImportError, OSError, RuntimeError) as error:
        return f"DGL cannot be imported ({error})"
    return dgl


@cache
def why_not_dgl(device: torch.device) -> str | None:
    """Why DGL cannot hold graphs on this device, or None if it can."""
    dgl = load_dgl()
    if isinstance(dgl, str):
        return dgl
    try:
        dgl.graph(([0], [0]), num_nodes=1).to(device).in_degrees()
    except (dgl.DGLError, KeyError):
        return f"the installed DGL has no {device.type.upper()} support"
    return None
