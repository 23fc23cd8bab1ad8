"""A segmenter's file: safetensors, with the settings as JSON in one array."""

import json
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from sdp_gnn.models.storage.migrations import old_segmenter_header

VERSION = 3
_HEADER = "segmenter"

Arrays = dict[str, np.ndarray]


def pack(header: dict[str, Any], arrays: Arrays) -> bytes:
    text = json.dumps({"version": VERSION, **header})
    return save(arrays | {_HEADER: np.frombuffer(text.encode(), np.uint8)})


def unpack(content: bytes) -> tuple[dict[str, Any], Arrays]:
    arrays = load(content)
    own = arrays.pop(_HEADER, None)
    header = old_segmenter_header(content) if own is None else json.loads(own.tobytes())
    if (version := header.pop("version")) > VERSION:
        raise ValueError(f"the segmenter has format {version}, and this sdp-gnn reads {VERSION}")
    return header, arrays
