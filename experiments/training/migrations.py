"""Reading the run.json and the checkpoint of a run that was stored in an earlier format."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.models.storage.files import checksum, encode_tensors
from sdp_gnn.models.storage.folder import read_model
from sdp_gnn.models.storage.migrations import Absent
from sdp_gnn.models.storage.places import locate

# The settings of training that each format lacks, with the values that reproduce its runs.
TRAIN_ABSENT: Absent = {
    1: {"train.evaluate_every": None, "train.augment": 0.0, "train.segmenter": "auto"},
    2: {
        "train.choose_by": "graphs",
        "train.augment_kinds": ["typeset", "typed", "no-stop", "lower"],
        "train.repeats": [],
        "train.exclude_gold": False,
        "train.teach_corpora": False,
        "train.untaught": [],
    },
    3: {"train.imitate": 0.0, "train.encoder_dropout": True, "train.transformer_units": None},
}


def old_digest(source: Split | str | Path) -> str:
    """The digest of a corpus or of a model, computed as formats 1 and 2 computed it."""
    if not isinstance(source, Split):
        weights = read_model(locate(source)).weights
        crc = zlib.crc32(b"null")
        for name in sorted(weights):
            crc = zlib.crc32(weights[name].tobytes(), crc)
        metadata = {"sdp-gnn": json.dumps({"crc32": crc, "notes": None})}
        return checksum(encode_tensors(weights, metadata))
    sha = hashlib.sha256()
    for sentence in (*source.sentences, *(source.first_pass or ())):
        words = [token[:4] for token in sentence.tokens]
        sha.update(ascii((words, sorted(edge[:3] for edge in sentence.edges))).encode())
    return sha.hexdigest()


def checkpoint_progress(metadata: Mapping[str, str]) -> dict[str, Any]:
    """The fields of a checkpoint's `Progress`. Formats 1 and 2 kept them under another key."""
    if "progress" in metadata:
        return json.loads(metadata["progress"])
    return json.loads(metadata["sdp-gnn"])["notes"]
