"""Helpers for reading and writing that all corpora share."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sdp_gnn.data_utils.codecs.registry import READERS
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.archives import read_files
from sdp_gnn.data_utils.files.atomic import write_text
from sdp_gnn.data_utils.files.text_file import TextFile
from sdp_gnn.data_utils.formats import write
from sdp_gnn.data_utils.sentence import Sentence

SPLITS = ("train", "dev", "test")
Splits = dict[str, list[Sentence]]
Written = dict[Path, int]  # the files of a corpus, each with its number of sentences


class Output(NamedTuple):
    """The folder that a corpus goes to, and whether its files may be overwritten."""

    folder: Path
    force: bool

    def check(self, *names: str) -> None:
        """Refuse to overwrite these files. Call it before any slow work."""
        for path in (self.folder / name for name in names):
            if path.exists() and not self.force:
                raise SdpError(f"{path} exists. Choose another folder with --out, or add --force.")

    def write(self, splits: Splits, texts: Mapping[str, str], format: str | None = None) -> Written:
        """Write the splits and the `texts` that go with them, each under its file's name."""
        for name, sentences in splits.items():
            write(sentences, self.folder / name, format=format)
        for name, text in texts.items():
            write_text(self.folder / name, text)
        return {self.folder / name: len(sentences) for name, sentences in splits.items()}


def read_copy(copy: Path, files: Mapping[str, str], format: str) -> Splits:
    """Read each split whose file, gzipped or not, is in a folder or an archive.

    `files` has their names. Of several files with one name, the one nearest the top is taken.
    """
    contents = read_files(copy, *files.values(), *(f"{name}.gz" for name in files.values()))
    deepest_first = sorted(contents, key=lambda path: (len(path.parts), path), reverse=True)
    paths = {path.name.removesuffix(".gz"): path for path in deepest_first}

    def sentences(path: Path) -> Iterator[Sentence]:
        file = TextFile(path, content=io.BufferedReader(io.BytesIO(contents[path])))
        for sentence, faults in READERS[format](file.numbered("Check your copy."), file.name):
            if faults:
                raise SdpError(str(faults[0]))
            yield sentence

    return {split: list(sentences(paths[name])) for split, name in files.items() if name in paths}


def bare_text(sentence: Sentence) -> str:
    """The text in lower case without spaces or punctuation, for finding duplicate sentences."""
    return re.sub(r"\W", "", "".join(sentence.forms).lower())
