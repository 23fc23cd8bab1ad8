"""A treebank's text, laid out as the IWPT shared tasks gave it to the systems."""

import re
import textwrap
from collections.abc import Iterable

from sdp_gnn.data_utils.sentence import Sentence

WIDTH = 80
_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")


def wrapped_text(sentences: Iterable[Sentence]) -> str:
    """Paragraphs wrapped at 80 columns, with an empty line between them."""
    paragraphs: list[list[str]] = []
    for sentence in sentences:
        if not paragraphs or any(map(_NEW_PARAGRAPH.match, sentence.extras.comments)):
            paragraphs.append([])
        text = " ".join((sentence.text or " ".join(sentence.forms)).split())
        paragraphs[-1].append(text + " " * _has_space_after(sentence))
    return "\n".join(_wrapped("".join(texts)) for texts in paragraphs)


def _has_space_after(sentence: Sentence) -> bool:
    """The last token says so, in its word's MISC or in the row of a multiword token."""
    rows = [
        row for _, row in sentence.extras.extra_rows if re.match(rf"\d+-{len(sentence)}\t", row)
    ]
    return not any("SpaceAfter=No" in text for text in [sentence.tokens[-1].misc or "", *rows])


def _wrapped(paragraph: str) -> str:
    lines = textwrap.wrap(paragraph, WIDTH, break_long_words=False, break_on_hyphens=False)
    # The task's files keep the space after a paragraph's last sentence, unless the line is full.
    if paragraph.endswith(" ") and lines and len(lines[-1]) + 1 < WIDTH:
        lines[-1] += " "
    return "".join(f"{line}\n" for line in lines)
