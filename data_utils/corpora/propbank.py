"""PropBank's roles on the English Web Treebank, joined to the words and trees of UD English EWT.

PropBank's release has only skeletons: files with spans and tags, but no words. A sentence's
skeleton is found by its document and its number there. Where the two corpora tokenise a sentence
differently, the words are aligned by their tags.
"""

import io
import logging
from collections.abc import Iterator
from contextlib import nullcontext
from difflib import SequenceMatcher
from pathlib import Path
from xml.etree import ElementTree

from sdp_gnn.data_utils.codecs.brackets import NONE, BracketError, Cells, read_column
from sdp_gnn.data_utils.corpora.download import downloaded
from sdp_gnn.data_utils.corpora.files import SPLITS, Output, Splits, Written, read_copy
from sdp_gnn.data_utils.corpora.universal import TREEBANKS, download_treebank
from sdp_gnn.data_utils.errors import DamagedFileError, SdpError
from sdp_gnn.data_utils.files.archives import read_files
from sdp_gnn.data_utils.files.text_file import TextFile
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.data_utils.spans import CONTINUED, VERB, Proposition, Span, with_propositions

logger = logging.getLogger(__name__)

PROPBANK_URL = "https://github.com/propbank"
RELEASE = "propbank-release/archive/4abade0b53ce4a181e1d98b3518101c1a44d395a.tar.gz"
FRAMES = "propbank-frames/archive/v3.1.tar.gz"  # later versions rename senses that EWT uses
_SKELETONS, _FRAME_FILES = "google/ewt/*/*/*.gold_skel", "frames/*.xml"
_NUMBER, _TAG, _ROLESET, _ARGUMENTS = 1, 4, 7, 8  # a skeleton's columns
_MAX_EXTRA_WORDS = 2
_TOO_SHORT_TO_TELL = 5
_TERMS = """\
PropBank's semantic roles on the English Web Treebank, joined to the words of UD English EWT r2.16.

The roles are from github.com/propbank/propbank-release, and rolesets.tsv is from version 3.1 of
github.com/propbank/propbank-frames. Both are the work of the PropBank project's annotators (Palmer,
Gildea and Kingsbury 2005; O'Gorman, Pradhan and colleagues). The words, trees and split are those
of UD_English-EWT (Silveira, Dozat, Manning, Schuster et al.). An argument's `head` and `roots` were
derived from the tree by `sdp data propbank`.

All are licensed CC BY-SA 4.0: https://creativecommons.org/licenses/by-sa/4.0/
"""


def build_propbank(
    release: Path | None, frames: Path | None, ewt: Path | None, url: str | None, output: Output
) -> Written:
    """Write the three splits and the lexicon of rolesets.

    `release`, `frames` and `ewt` are local folders or archives. Each one that is not given is
    downloaded.
    """
    names = {split: f"{split}.jsonl" for split in SPLITS}
    output.check("SOURCE.txt", "rolesets.tsv", *names.values())
    base = (url or PROPBANK_URL).rstrip("/")
    skeletons = _skeletons(_files(release, f"{base}/{RELEASE}", _SKELETONS))
    rolesets = "".join(_roleset_rows(_files(frames, f"{base}/{FRAMES}", _FRAME_FILES)))
    splits = {}
    for split, words in _treebank(ewt).items():
        joined = (_joined(each, skeletons.get(each.id or "", [])) for each in words)
        splits[names[split]] = kept = [each for each in joined if each is not None]
        if not kept:
            raise SdpError(f"No sentence of {split} is in PropBank. Give UD English EWT r2.16.")
        logger.info(
            "%s: left out %d sentences that PropBank lacks or tokenises differently.",
            split,
            len(words) - len(kept),
        )
    return output.write(splits, {"rolesets.tsv": rolesets, "SOURCE.txt": _TERMS}, "propbank")


def _files(copy: Path | None, url: str, pattern: str) -> dict[Path, bytes]:
    """The contents of the files that match `pattern`, from the local `copy` or else from `url`."""
    with nullcontext(copy) if copy else downloaded(url) as source:
        if not (found := read_files(source, pattern)):
            raise DamagedFileError(f"{source} holds no {pattern}. Give a copy of {url}.")
    return found


def _treebank(copy: Path | None) -> Splits:
    ewt = TREEBANKS["english-ewt"]
    if copy is None:
        remedy = "fetch it by `sdp data ud english-ewt`, and give that folder as --treebank"
        return download_treebank(ewt, None, remedy)
    found = read_copy(copy, {split: ewt.file(split) for split in SPLITS}, "conllu")
    if missing := [ewt.file(split) for split in SPLITS if split not in found]:
        raise SdpError(
            f"{copy} holds no {missing[0]}. Give the folder from `sdp data ud english-ewt`."
        )
    return found


def _skeletons(files: dict[Path, bytes]) -> dict[str, Cells]:
    """The rows of each sentence's skeleton, keyed by the id that the sentence has in UD."""
    tables: dict[str, Cells] = {}
    for path, content in files.items():
        document = f"{path.parts[-3]}-{path.name.partition('.xml')[0]}"
        text = TextFile(path, content=io.BytesIO(content)).text()
        for number, line in enumerate(text.splitlines(), start=1):
            if not (cells := line.split()):
                continue
            if "\ufffd" in line or len(cells) < _ARGUMENTS or not cells[_NUMBER].isdecimal():
                raise SdpError(
                    f"{path}:{number}: this row is not in the format of PropBank's .gold_skel "
                    "files. Download the release again."
                )
            tables.setdefault(f"{document}-{int(cells[_NUMBER]) + 1:04}", []).append(cells)
    return tables


def _joined(sentence: Sentence, skeleton: Cells) -> Sentence | None:
    """The UD sentence with the skeleton's roles.

    Returns None if the skeleton is faulty, belongs to another sentence, or has a predicate or a
    span boundary that matches no UD word.
    """
    words = _aligned([row[_TAG] for row in skeleton], [token.xpos for token in sentence.tokens])
    rolesets = {n: row[_ROLESET] for n, row in enumerate(skeleton, 1) if row[_ROLESET] != NONE}
    if not words or {len(row) for row in skeleton} != {_ARGUMENTS + len(rolesets)}:
        return None
    try:
        columns = list(map(read_column, list(zip(*skeleton, strict=True))[_ARGUMENTS:]))
    except BracketError:
        return None
    found = []
    for (position, roleset), column in zip(rolesets.items(), columns, strict=True):
        arguments = [
            (start, end, CONTINUED + VERB if role == VERB else role)
            for start, end, role in column
            if not (role.removeprefix(CONTINUED) == VERB and start <= position <= end)
        ]
        ends = {position, *(word for span in column for word in span[:2])}
        if len(arguments) == len(column) or not ends <= words.keys():
            return None
        predicate = words[position][0]
        spans = [Span(predicate, words[a][0], words[b][1], role) for a, b, role in arguments]
        found.append(Proposition(predicate, roleset, spans))
    tokens = tuple(token._replace(features=None, misc=None) for token in sentence.tokens)
    return with_propositions(Sentence(tokens, id=sentence.id), found)


def _aligned(tags: list[str], ud_tags: list[str | None]) -> dict[int, tuple[int, int]]:
    """Map each word of a skeleton to the first and last UD word that it corresponds to.

    Words with no counterpart are left out. The result is empty if the two sequences of tags are too
    different to be the same sentence.
    """
    words: dict[int, tuple[int, int]] = {}
    is_as_long = len(tags) == len(ud_tags)
    steps = SequenceMatcher(None, tags, ud_tags, autojunk=False).get_opcodes()
    for step, a, b, c, d in [("equal", 0, len(tags), 0, len(tags))] if is_as_long else steps:
        if b - a == d - c:
            words |= {a + n: (c + n, c + n) for n in range(1, b - a + 1)}
        elif step == "replace" and 1 in (b - a, d - c):
            words |= dict.fromkeys(range(a + 1, b + 1), (c + 1, d))
    n_same = sum(tags[word - 1] == ud_tags[first - 1] for word, (first, _) in words.items())
    is_alike = 2 * n_same >= len(tags) or (is_as_long and len(tags) <= _TOO_SHORT_TO_TELL)
    return words if is_alike and abs(len(tags) - len(ud_tags)) <= _MAX_EXTRA_WORDS else {}


def _roleset_rows(files: dict[Path, bytes]) -> Iterator[str]:
    """A row for each role of each sense, and one for a sense with no roles."""
    yield "roleset\tn\tfunction\tdescription\troleset_name\taliases\n"
    seen = set()
    for path in sorted(files):
        try:
            frame = ElementTree.fromstring(files[path])
        except ElementTree.ParseError as error:
            logger.warning("%s is left out, since it is not XML: %s.", path, error)
            continue
        for roleset in frame.iter("roleset"):
            if (name := roleset.get("id", "")) in seen:
                continue
            seen.add(name)
            aliases = " ".join(
                f"{'_'.join((alias.text or '').split())}/{alias.get('pos')}"
                for alias in roleset.iter("alias")
            )
            for role in [role.attrib for role in roleset.findall("roles/role")] or [{}]:
                own = role.get("n", "").upper(), role.get("f", "").upper(), role.get("descr", "")
                cells = name, *own, roleset.get("name", ""), aliases
                yield "\t".join(" ".join(cell.split()) for cell in cells) + "\n"
