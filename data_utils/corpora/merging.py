"""Merging corpora, without the training sentences that occur in any dev or test split."""

import logging
import re
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from sdp_gnn.data_utils.corpora.files import Output, Written, bare_text
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.atomic import write_bytes
from sdp_gnn.data_utils.formalisms import known_representation
from sdp_gnn.data_utils.formats import read

logger = logging.getLogger(__name__)

_SPLIT_FILE = re.compile(r"(?P<split>(?P<kind>train|dev|test)(\..+)?)\.sdp(\.gz)?", re.IGNORECASE)
_TERMS = ("SOURCE.txt", "LICENSE")
_N_SAMPLED = 200


def merge_corpora(corpora: Sequence[Path], output: Output) -> Written:
    """Write the concatenated train and dev splits, and the licence terms of every corpus."""
    folder = output.folder
    _check_folders(corpora, folder)
    train, dev, test = (
        [path for corpus in corpora for path in _files(corpus, kind)]
        for kind in ("train", "dev", "test")
    )
    output.check("train.sdp", "dev.sdp", "SOURCE.txt")
    _check_labels(train)
    dev_sentences = [sentence for path in dev for sentence in read(path)]
    held_out = set(map(bare_text, chain(dev_sentences, *map(read, test))))
    sentences = [sentence for path in train for sentence in read(path)]
    kept = [sentence for sentence in sentences if bare_text(sentence) not in held_out]
    written = output.write({"train.sdp": kept, "dev.sdp": dev_sentences}, {})
    summary = (
        f"Kept {len(kept):,} of {len(sentences):,} training sentences; "
        "the others occur in a dev or test split."
    )
    logger.info(summary)
    write_bytes(folder / "SOURCE.txt", b"\n".join([f"{summary}\n".encode(), *map(_terms, corpora)]))
    return written


def _files(corpus: Path, kind: str) -> list[Path]:
    """The corpus's train, dev or test files. A gzipped file is ignored if it is also unpacked."""
    splits: dict[str, Path] = {}
    for path in sorted(corpus.iterdir()):
        if (name := _SPLIT_FILE.fullmatch(path.name)) and name["kind"].lower() == kind:
            splits.setdefault(name["split"], path)
    return list(splits.values())


def _check_folders(corpora: Sequence[Path], folder: Path) -> None:
    for n_before, corpus in enumerate(corpora):
        if not corpus.is_dir() or not _files(corpus, "train"):
            raise SdpError(
                f"{corpus} is not a folder with a train.sdp. Give folders that `sdp data` wrote, "
                "or make the splits with `sdp convert`."
            )
        if corpus.resolve() == folder.resolve():
            raise SdpError(f"{folder} is one of the corpora. Choose another folder with --out.")
        if any(map(corpus.samefile, corpora[:n_before])):
            raise SdpError(f"{corpus} is given twice. Name each corpus once.")


def _check_labels(paths: Sequence[Path]) -> None:
    kinds = {known_representation(islice(read(path), _N_SAMPLED)): path for path in paths}
    known = [f"{path} has {kind.upper()} labels" for kind, path in kinds.items() if kind]
    if len(known) > 1:
        raise SdpError(f"{' and '.join(known)}. Merge corpora of one representation only.")


def _terms(corpus: Path) -> bytes:
    texts = [(corpus / name).read_bytes() for name in _TERMS if (corpus / name).is_file()]
    return b"\n".join([f"== {corpus.resolve().name} ==".encode(errors="replace"), *texts, b""])
