"""The file of measurements, by which a benchmark goes on where it stopped."""

import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from sdp_gnn.data_utils.errors import reporting_damage
from sdp_gnn.experiments.bench.measuring import Figures
from sdp_gnn.experiments.training.run_folder import write_json
from sdp_gnn.models.storage.files import checksum

logger = logging.getLogger(__name__)


class Results:
    """Measurements by name. Those whose names start with one of `redo` are taken again."""

    def __init__(self, path: Path | None = None, redo: Sequence[str] = ()) -> None:
        self.path, stored = path, {}
        if path and path.exists():
            with reporting_damage(path, "Give --results a file of `sdp bench`, or a new one."):
                stored = dict(json.loads(path.read_bytes())["measurements"])
        self.kept = {name: stored[name] for name in stored if not name.startswith(tuple(redo))}

    def get(self, name: str, conditions: object, measure: Callable[[], Figures]) -> Figures:
        """The stored figures if they were taken under these conditions, or else new ones."""
        digest = checksum(repr(conditions).encode())[:16]
        if self.kept.get(name, {}).get("conditions") != digest:
            logger.info("Measuring %s", name)
            self.kept[name] = {"conditions": digest, "figures": measure()}
            if self.path:
                write_json(self.path, {"measurements": self.kept})
        return self.kept[name]["figures"]
