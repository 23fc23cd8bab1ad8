"""Which words English has, by pyspellchecker's list of about 160,000 forms."""

import gzip
import json
from functools import cache
from importlib.resources import files

import numpy as np


def is_english(word: str) -> bool:
    """Whether the list has the word, which must be in lower case."""
    hashes = _hashes()
    return hashes.take(hashes.searchsorted(hash(word)), mode="clip") == hash(word)


@cache
def _hashes() -> np.ndarray:
    """A `SpellChecker` would take three times as long to load, and ten times the memory."""
    import spellchecker

    content = (files(spellchecker) / "resources" / "en.json.gz").read_bytes()
    return np.sort(np.fromiter(map(hash, json.loads(gzip.decompress(content))), np.int64))
