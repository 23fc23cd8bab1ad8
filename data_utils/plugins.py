"""Finding a plug-in by name, whether the user's code registered it or a package installed it."""

from collections.abc import Iterable, Mapping
from importlib.metadata import entry_points
from typing import TypeVar

from sdp_gnn.data_utils.errors import SdpError, unknown_name

Plugin = TypeVar("Plugin")


def find_registered(
    kind: str, name: str, registry: Mapping[str, Plugin], *, group: str, built_in: Iterable[str]
) -> Plugin:
    """Look `name` up in `registry`. If it is missing, first import the entry point of that name
    in `group`, whose module registers it. `kind` and `built_in` serve the error message."""
    if name not in registry:
        installed = entry_points(group=group)
        for entry in installed.select(name=name):
            entry.load()
        if name not in registry:
            unknown = unknown_name(kind, name, [*built_in, *sorted({*registry, *installed.names})])
            raise SdpError(f"{unknown} If it is a plug-in, install it or give --code FILE.py.")
    return registry[name]
