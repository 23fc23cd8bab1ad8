"""A corpus is a folder with a file for each split."""

import gzip
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.data_utils.corpora.files import bare_text
from sdp_gnn.data_utils.errors import SdpError, reporting_damage
from sdp_gnn.data_utils.formalisms import infer_representation
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.training.corpus import digest, read_split
from sdp_gnn.experiments.training.migrations import old_digest

SPLITS = ("train", "dev", "test.id", "test.ood")
_FILE = re.compile(
    r"(.*[-_.])?(train|dev|test|test\.id|test\.ood)\.(sdp|conllu|conll|mrp|jsonl)(\.gz)?"
)


@dataclass
class SplitFile:
    name: str
    path: Path

    def __reduce__(self) -> tuple[type, tuple[str, Path]]:
        """Pickle only the name and the path. A worker process reads the sentences itself."""
        return SplitFile, (self.name, self.path)

    @cached_property
    def sentences(self) -> Sequence[Sentence]:
        role = "training" if self.name == "train" else self.name
        return read_split(self.path, None, role=role).sentences

    @cached_property
    def digest(self) -> str:
        return digest(Split(self.sentences))

    @property
    def key(self) -> str:
        """The split's name in a record. It changes with the data, which are then parsed again."""
        return f"{self.name}-{self.digest[:12]}"

    @cached_property
    def old_digest(self) -> str:
        return old_digest(Split(self.sentences))

    @cached_property
    def text(self) -> tuple[str, str]:
        """The file with the split's raw text, and that text's digest."""
        plain = self.path.with_name(self.path.name.removesuffix(".gz")).with_suffix(".txt")
        for path, opened in ((plain, open), (plain.with_suffix(".txt.gz"), gzip.open)):
            if path.is_file():
                with reporting_damage(path, "Restore it."), opened(path, "rb") as file:
                    return str(path), hashlib.sha256(file.read()).hexdigest()
        raise SdpError(
            f"{plain}: no such file, and this study parses raw text. Add the text of "
            f"{self.path.name} there, as `sdp data iwpt21` does."
        )


@dataclass
class Corpus:
    name: str
    splits: dict[str, SplitFile]

    @property
    def scored(self) -> list[SplitFile]:
        return [split for name, split in self.splits.items() if name != "train"]

    @property
    def dev(self) -> "Place":
        return Place(self, self.splits["dev"])

    @cached_property
    def overlap(self) -> str:
        """A sentence that says how much of dev and test the training file has too, if any."""
        seen, parts = set(map(bare_text, self.splits["train"].sentences)), []
        for split in self.scored:
            if repeated := [each for each in split.sentences if bare_text(each) in seen]:
                share = sum(map(len, repeated)) / sum(map(len, split.sentences))
                parts.append(
                    f"{len(repeated):,} of the {len(split.sentences):,} sentences of {split.name} "
                    f"({share:.1%} of its words)"
                )
        return f"The training file of {self.name} also has {', and '.join(parts)}." * bool(parts)

    @cached_property
    def representation(self) -> str:
        return infer_representation(self.splits["train"].sentences)


class Place(NamedTuple):
    """Where runs are scored. As text it is their name in a table, such as "dm test.id"."""

    corpus: Corpus
    split: SplitFile

    def __str__(self) -> str:
        return f"{self.corpus.name} {self.split.name}"


def open_corpora(folders: Sequence[Path], *, dev_only: bool) -> list[Corpus]:
    corpora = [_open(folder, SPLITS[:2] if dev_only else SPLITS) for folder in folders]
    names = [corpus.name for corpus in corpora]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise SdpError(f"Two corpora are called '{repeated[0]}'. Rename one of the folders.")
    return corpora


def _open(folder: Path, wanted: Sequence[str]) -> Corpus:
    if not folder.is_dir():
        raise SdpError(f"{folder}: not a folder. Give --corpus a folder that `sdp data` wrote.")
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(".") and (match := _FILE.fullmatch(path.name)):
            split = "test.id" if match[2] == "test" else match[2]
            if split in found:
                raise SdpError(
                    f"{folder}: both {found[split].name} and {path.name} could be the {split} "
                    "split. Move one away."
                )
            found[split] = path
    for split in ("train", "dev"):
        if split not in found:
            raise SdpError(f"{folder}: no {split} split. Add {split}.sdp or {split}.conllu.")
    splits = {name: SplitFile(name, found[name].resolve()) for name in wanted if name in found}
    return Corpus(folder.resolve().name, splits)
