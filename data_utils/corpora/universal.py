"""Universal Dependencies treebanks that have enhanced graphs."""

import logging
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from sdp_gnn.data_utils.corpora.download import OTHER_ADDRESS, downloaded
from sdp_gnn.data_utils.corpora.files import SPLITS, Output, Splits, Written
from sdp_gnn.data_utils.errors import DamagedFileError, SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.sentence import Sentence

logger = logging.getLogger(__name__)

UD_URL = "https://raw.githubusercontent.com/UniversalDependencies"
_TEXT_WIDTH = 80
_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")


@dataclass(frozen=True)
class Treebank:
    repository: str
    prefix: str
    licence: str
    authors: str
    sha256: Mapping[str, str]  # by split, where known
    release: str = "r2.16"
    raw_splits: tuple[str, ...] = ()  # those that are also written as running text

    def file(self, split: str, extension: str = "conllu") -> str:
        return f"{self.prefix}-ud-{split}.{extension}"

    @property
    def terms(self) -> str:
        return f"{self.repository} {self.release} ({self.authors}) is licensed {self.licence}."


TREEBANKS = {
    "english-ewt": Treebank(
        "UD_English-EWT",
        "en_ewt",
        "CC BY-SA 4.0",
        "Silveira, Dozat, Manning, Schuster et al.",
        {
            "train": "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b",
            "dev": "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
            "test": "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
        },
    ),
    "finnish-tdt": Treebank(
        "UD_Finnish-TDT",
        "fi_tdt",
        "CC BY-SA 4.0",
        "Ginter, Kanerva, Laippala et al.",
        {"dev": "f42cfdc427116b8152ee012541c2f99d95cbc734e629c4eb5c80e20dd67edc0c"},
    ),
    "tamil-ttb": Treebank(
        "UD_Tamil-TTB",
        "ta_ttb",
        "CC BY-NC-SA 3.0",
        "Ramasamy and Zeman",
        {
            "train": "39b9bfbe31027ddf27e323f2ef7bc07c73426d4cffa74479a43d99d06be1acb2",
            "dev": "b89ee8b5196570d633b760683c2c492b14daae4222a24dc411f1cd64d3cb1298",
            "test": "c7304e16335f5afc8d69a9632d984d537fedcf8afb6f89e6fc9bb29e4a186e69",
        },
    ),
}
IWPT21_EWT = replace(
    TREEBANKS["english-ewt"],
    release="r2.7",
    raw_splits=("dev", "test"),
    sha256={
        "train": "4e45f7b6f6d4e8d33e0ba7090fc37f2385a91711edb20d456d3fb5f45ac0fc28",
        "dev": "57703dcd3b04c32dda6cb7c2a9d836daf65c2b9141a670163693d230b46559c8",
        "test": "25ef2d6fe772b8f05be374e093693f14284ccdd870fc27a9295f7e5a0fc3253a",
    },
)


def fetch_treebank(treebank: Treebank, url: str | None, output: Output) -> Written:
    """Write a treebank's three splits. Nothing is written until all have arrived whole."""
    raw = {treebank.file(split, "txt"): split for split in treebank.raw_splits}
    output.check("SOURCE.txt", *map(treebank.file, SPLITS), *raw)
    splits = download_treebank(treebank, url)
    texts = {name: wrapped_text(splits[split]) for name, split in raw.items()}
    files = {treebank.file(split): sentences for split, sentences in splits.items()}
    return output.write(files, texts | {"SOURCE.txt": f"{treebank.terms}\n"})


def download_treebank(treebank: Treebank, url: str | None, remedy: str = OTHER_ADDRESS) -> Splits:
    logger.info(treebank.terms)
    base = f"{(url or UD_URL).rstrip('/')}/{treebank.repository}/{treebank.release}"
    splits = {}
    for split in SPLITS:
        address = f"{base}/{treebank.file(split)}"
        with downloaded(address, sha256=treebank.sha256.get(split), remedy=remedy) as download:
            splits[split] = _sentences(download)
    return splits


def _sentences(download: Path) -> list[Sentence]:
    try:
        if sentences := list(read(download, format="conllu")):
            return sentences
    except SdpError as error:
        raise DamagedFileError(error) from error
    raise DamagedFileError(f"{download}: no sentences.")


def wrapped_text(sentences: Iterable[Sentence]) -> str:
    """The text as IWPT gave it to the systems: wrapped paragraphs, with empty lines between."""
    paragraphs: list[list[str]] = []
    for sentence in sentences:
        if not paragraphs or any(map(_NEW_PARAGRAPH.match, sentence.extras.comments)):
            paragraphs.append([])
        text = " ".join((sentence.text or " ".join(sentence.forms)).split())
        paragraphs[-1].append(text + " " * _has_space_after(sentence))
    return "\n".join(_wrapped("".join(texts)) for texts in paragraphs)


def _has_space_after(sentence: Sentence) -> bool:
    *_, last = sentence.written_tokens()
    return "SpaceAfter=No" not in f"{last.misc}|{sentence.tokens[-1].misc}"


def _wrapped(paragraph: str) -> str:
    lines = textwrap.wrap(paragraph, _TEXT_WIDTH, break_long_words=False, break_on_hyphens=False)
    # The task's files keep the space after a paragraph's last sentence, unless the line is full.
    if paragraph.endswith(" ") and lines and len(lines[-1]) + 1 < _TEXT_WIDTH:
        lines[-1] += " "
    return "".join(f"{line}\n" for line in lines)
