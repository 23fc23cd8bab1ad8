"""Helpers for reading and writing that all corpora share."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.atomic import write_text
from sdp_gnn.data_utils.formats import write
from sdp_gnn.data_utils.sentence import Sentence

SPLITS = ("train", "dev", "test")
Splits = dict[str, list[Sentence]]  # by the names of their files
Written = dict[Path, int]  # the files of a corpus, each with its number of sentences


def refuse_to_overwrite(folder: Path, names: Iterable[str], *, force: bool) -> None:
    for path in (folder / name for name in names):
        if path.exists() and not force:
            raise SdpError(f"{path} exists. Choose another folder with --out, or add --force.")


def write_corpus(
    folder: Path, splits: Splits, texts: Mapping[str, str], format: str | None = None
) -> Written:
    """Write the splits, and the `texts` that go with them, such as their licence."""
    for name, sentences in splits.items():
        write(sentences, folder / name, format=format)
    for name, text in texts.items():
        write_text(folder / name, text)
    return {folder / name: len(sentences) for name, sentences in splits.items()}


def bare_text(sentence: Sentence) -> str:
    """The text in lower case without spaces or punctuation, for finding duplicate sentences."""
    return re.sub(r"\W", "", "".join(sentence.forms).lower())
