"""What a segmenter is, and its file: safetensors, with the settings as JSON in one array."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Protocol

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load, save

from sdp_gnn.data_utils.formats.codecs.words import Span

MAX_WORDS = 1024  # the longest sentence that a parser takes
VERSION = 2
_HEADER = "segmenter"

Arrays = dict[str, np.ndarray]


class Segment(NamedTuple):
    """A sentence's words, and their characters in its paragraph.

    `multiwords` holds the first and last index of the words of each multiword token. Words that
    are not simply pieces of their token all have the token's span.
    """

    forms: list[str]
    spans: list[Span]
    multiwords: Sequence[tuple[int, int]] = ()


class Segmenter(Protocol):
    """Finds sentences and words. It keeps no state between calls, so threads may share it."""

    @property
    def is_verbatim(self) -> bool:
        """Whether its words reproduce the text exactly, as a treebank's do. Otherwise it undoes
        typesetting and respells quotes and dashes."""

    def split(self, paragraph: str) -> list[Segment]:
        """The sentences of a text that has no blank line."""

    def to_bytes(self) -> bytes:
        """The content of a file that `load_segmenter` reads. The model holds its checksum."""


def pack(header: dict[str, Any], arrays: Arrays) -> bytes:
    text = json.dumps({"version": VERSION, **header})
    return save(arrays | {_HEADER: np.frombuffer(text.encode(), np.uint8)})


def unpack(content: bytes) -> tuple[dict[str, Any], Arrays]:
    try:
        arrays = load(content)
        header = json.loads(arrays.pop(_HEADER).tobytes()) if _HEADER in arrays else _v1(content)
        version = header.pop("version")
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"not a segmenter's file ({error})") from error
    if version > VERSION:
        raise ValueError(f"the segmenter has format {version}, and this sdp-gnn reads {VERSION}")
    return header, arrays


def _v1(content: bytes) -> dict[str, Any]:
    """Format 1 has its settings in the metadata, which safetensors gives only for a path."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, _HEADER)).write_bytes(content)
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()[_HEADER])
    return {key: value for key, value in header.items() if key != "checksum"}
