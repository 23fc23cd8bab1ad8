"""What the run.json of an earlier format meant, in today's terms."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from sdp_gnn.experiments.training.evaluation import Split
from sdp_gnn.models.storage import migrations
from sdp_gnn.models.storage.folder import read_model
from sdp_gnn.models.storage.places import locate

# The settings that each format lacks, with the values that say what its runs did.
_TRAIN: dict[int, dict[str, Any]] = {
    1: {"evaluate_every": None, "augment": 0.0, "segmenter": "auto"},
    2: {
        "choose_by": "graphs",
        "augment_kinds": ["typeset", "typed", "no-stop", "lower"],
        "repeats": [],
        "exclude_gold": False,
        "teach_corpora": False,
    },
}


def migrate_config(config: Mapping[str, Any], format: int) -> dict[str, Any]:
    """A run's nested settings, with every key of today's."""
    train = dict(config["train"])
    for old in range(format, len(_TRAIN) + 1):
        train = _TRAIN[old] | train
    return migrations.migrate_config(config, format) | {"train": train}


def old_digest(source: Split | str | Path) -> str:
    """Of a corpus or a model, as formats 1 and 2 recorded it."""
    if not isinstance(source, Split):
        stored = read_model(locate(source)).weights
        weights = {name: np.asarray(array, order="C") for name, array in stored.items()}
        crc = zlib.crc32(b"null")
        for name in sorted(weights):
            crc = zlib.crc32(weights[name].tobytes(), crc)
        metadata = {"sdp-gnn": json.dumps({"crc32": crc, "notes": None})}
        return hashlib.sha256(save(weights, metadata=metadata)).hexdigest()
    sha = hashlib.sha256()
    for sentence in (*source.sentences, *(source.first_pass or ())):
        words = [token[:4] for token in sentence.tokens]
        sha.update(ascii((words, sorted(edge[:3] for edge in sentence.edges))).encode())
    return sha.hexdigest()


def checkpoint_progress(metadata: Mapping[str, str]) -> dict[str, Any]:
    """Formats 1 and 2 kept it beside a checksum."""
    if "progress" in metadata:
        return json.loads(metadata["progress"])
    return json.loads(metadata["sdp-gnn"])["notes"]
