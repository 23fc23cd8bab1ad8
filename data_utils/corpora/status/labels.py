"""Our files of labels, and the sentences that they make of a text.

A line has a sentence's id, or the sentence itself if we wrote it. After a tab come its events,
parted by spaces. `12-16:P-/4-7,8-11/0-3` has the event's characters, its code in GUIDE.md, the
characters of its cue and those of its source. Dev and test have a second labelling after another
tab.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sdp_gnn.data_utils.documents.sentences import split
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.data_utils.statuses import NEGATED, NO_EVENT, STATUS, STATUSES, Stance, status_edges

FOLDER = Path(__file__).parent
WRITTEN = "written"  # the genre of the sentences that we wrote
_CODES = dict(zip("XFURPWICQMAB", (NO_EVENT, *STATUSES), strict=True))


class Labelled(NamedTuple):
    key: str  # the sentence's id, or its text if we wrote it
    genre: str
    labellings: list[str]


def sentence_id(text: str) -> str:
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()[:12]


def read_labels(split_name: str) -> Iterator[Labelled]:
    for path in sorted((FOLDER / split_name).glob("*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines():
            key, *labellings = line.split("\t")
            yield Labelled(key, path.stem, labellings)


def labelled_sentence(text: str, labelled: Labelled) -> Sentence:
    """Where there are two labellings, only the words on which they agree are labelled. Their cues
    and sources are the last labelling's."""
    [sentence] = split(Document([text], "lines"))
    words = {
        character: word
        for word, token in enumerate(sentence.tokens, start=1)
        for character in range(*token.span or (0, 0))
    }
    *others, last = (dict(_events(own, words)) for own in labelled.labellings)
    agreed = [
        (word, stance)
        for word, stance in sorted(last.items())
        if all(word in other and other[word].label == stance.label for other in others)
    ]
    sentence = replace(sentence, id=f"{labelled.genre}-{sentence_id(text)}")
    return sentence.with_layer(STATUS, status_edges(agreed))


def _events(labelling: str, words: dict[int, int]) -> Iterator[tuple[int, Stance]]:
    def covered(spans: str) -> tuple[int, ...]:
        ends = (map(int, span.split("-")) for span in spans.split(",") if span)
        return tuple(sorted({words[at] for span in ends for at in range(*span) if at in words}))

    for event in labelling.split():
        span, code, cue, source = [*event.replace(":", "/").split("/"), "", ""][:4]
        label = _CODES[code[0]] + NEGATED * code.endswith("-")
        yield covered(span)[0], Stance(label, covered(cue), max(covered(source), default=None))
