"""A treebank as written text: its tokens with their spacing, in sentences and paragraphs."""

import re
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from sdp_gnn.data_utils.codecs.words import find_words
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.segmenter.atoms import outline

_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")
_CLOSES = re.compile(r"[,.;:?!)\]}”’%]+|n['’]t|['’](s|m|d|re|ll|ve)|''", re.IGNORECASE)
_OPENS = re.compile(r"[(\[{“‘#£€]|[A-Z]{0,2}\$|``")
_DASHES = (" -- ", "--", " – ", "–", "—", " — ", " - ", " --- ")
_ELLIPSES = ("... ", "... ", " ... ", "… ", " … ", " . . . ", " . . . ", "...")


class Written(NamedTuple):
    """A token and the white space after it. Only a multiword token has `words`."""

    text: str
    space: str = " "
    words: tuple[str, ...] = ()
    tag: str | None = None
    relation: str | None = None
    is_furniture: bool = False  # whether it ends a page number or a running head


Line = list[Written]  # a sentence
Paragraph = list[Line]


def can_train(sentences: Iterable[Sentence]) -> bool:
    """Whether the sentences say how their words were spaced."""
    return any(
        each.text is not None or any("SpaceAfter=No" in (token.misc or "") for token in each.tokens)
        for each in sentences
        if each.format == "conllu"
    )


def is_finished(line: Line) -> bool:
    """Whether the sentence ends in punctuation, and so could stand inside a paragraph."""
    return not line[-1].text[-1].isalnum()


def paragraphs_of(sentences: Sequence[Sentence], random: Random) -> list[Paragraph]:
    """Group the sentences into the treebank's own paragraphs. If it marks too few, group them into
    random runs of a few sentences."""
    marks = [any(map(_NEW_PARAGRAPH.match, sentence.extras.comments)) for sentence in sentences]
    is_marked, is_spaced = 50 * sum(marks[1:]) > len(marks), can_train(sentences)
    paragraphs: list[Paragraph] = []
    starts = True
    for sentence, mark in zip(sentences, marks, strict=True):
        line = written(sentence) if is_spaced else detokenised(sentence, random)
        if line := [token for token in line if outline(token.text).strip()]:
            if starts or mark:
                paragraphs.append([])
            paragraphs[-1].append(line)
            starts = not is_marked and random.random() < (0.2 if is_finished(line) else 0.95)
    return paragraphs


def written(sentence: Sentence) -> Line:
    """The sentence's tokens, spaced as in its `# text` comment. If that disagrees with the tokens,
    the spacing comes from `SpaceAfter=No` in the MISC column."""
    line = []
    for text, positions, misc in sentence.written_tokens():
        token, *others = (sentence.tokens[word - 1] for word in positions)
        words = tuple(each.form for each in (token, *others)) if others else ()
        space = "" if "SpaceAfter=No" in (misc or "") else " "
        line.append(Written(text, space, words, token.tag, token.tree_label))
    whole = sentence.text or ""
    for n, (_, end) in enumerate(find_words([item.text for item in line[:-1]], whole)):
        line[n] = line[n]._replace(space=" " * whole[end : end + 1].isspace())
    return line


def detokenised(sentence: Sentence, random: Random) -> Line:
    """Penn-style words as someone might have typed them."""
    line: Line = []
    dash, ellipsis = random.choice(_DASHES), random.choice(_ELLIPSES)
    forms = sentence.forms
    for token, before, after in zip(sentence.tokens, ["", *forms], [*forms[1:], ""], strict=False):
        typed = f" {token.form} "
        if token.form == "–" and before[-1:].isdigit() and after[:1].isdigit():
            typed = random.choice("--–")
        elif token.form in ("–", "—"):
            typed = dash
        elif token.form == "…":
            typed = ellipsis
        elif token.form.endswith(".") and after == "." and len(token.form) > 1:
            typed = f" {token.form[:-1]} "
        elif token.form == "." and before == "…":
            typed = ". " if random.random() < 0.7 else " . "
        elif _CLOSES.fullmatch(token.form) or (before.lower(), token.form) == ("can", "not"):
            typed = typed[1:]
        elif _OPENS.fullmatch(token.form):
            typed = typed[:-1]
        if line and typed[0] != " ":
            line[-1] = line[-1]._replace(space="")
        line.append(Written(typed.strip(), " " * (typed[-1] == " " or not after), tag=token.tag))
    return line
