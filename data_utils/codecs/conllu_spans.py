"""Character spans in CoNLL-U: multiword tokens, `TokenRange=` and `SpaceAfter=No`."""

import re
from collections.abc import Iterator, Sequence

from sdp_gnn.data_utils.codecs.blocks import EMPTY
from sdp_gnn.data_utils.sentence import Sentence, Token

NO_SPACE = "SpaceAfter=No"
_TOKEN_RANGE = re.compile(r"(?<![^|])TokenRange=([0-9]{1,15}):([0-9]{1,15})(?![^|])")
_MAX_GAP = 1000


def read_span(misc: str) -> tuple[int, int] | None:
    found = _TOKEN_RANGE.search(misc)
    return (int(found[1]), int(found[2])) if found and int(found[1]) < int(found[2]) else None


def place_text(text: str | None, tokens: Sequence[Token]) -> tuple[str | None, int]:
    """The sentence's text and its offset in the document.

    `# text` has single spaces, so they are widened until the words lie at their spans.
    """
    spans = [token.span for token in tokens if token.span]
    if text is None or not spans or len(spans) < len(tokens):
        return text, 0
    offset, placed, rest = spans[0][0], "", text
    for start, end in dict.fromkeys(spans):
        gap, rest = start - offset - len(placed), rest.lstrip()
        if not 0 <= gap <= _MAX_GAP or len(rest) < end - start:
            return text, offset
        placed, rest = placed + " " * gap + rest[: end - start], rest[end - start :]
    return placed if placed.split() == text.split() else text, offset


def with_spans(sentence: Sentence) -> Iterator[str | None]:
    """Each word's MISC, with `TokenRange` and `SpaceAfter=No` added according to its span.

    A word inside a multiword token gets no `SpaceAfter`, which belongs in the token's own row.
    """
    tokens = sentence.tokens
    written = sentence.written_tokens() if sentence.extras.extra_rows else ()
    inside = {word for _, words, _ in written if words[1:] for word in words}
    for word, token in enumerate(tokens, start=1):
        misc, span = token.misc, token.span
        if span is None:
            yield misc
        elif misc and _TOKEN_RANGE.search(misc):
            yield _TOKEN_RANGE.sub(f"TokenRange={span[0]}:{span[1]}", misc)
        else:
            following = tokens[word].span if word < len(tokens) else None
            touches = following is not None and following[0] == span[1] and word not in inside
            notes = f"{misc}|" if misc and misc != EMPTY else ""
            if touches and NO_SPACE not in notes.split("|"):
                notes = f"{NO_SPACE}|{notes}"
            yield f"{notes}TokenRange={span[0]}:{span[1]}"


def has_own_misc(token: Token) -> bool:
    """Whether MISC says more than the span does."""
    if not token.misc or not token.span:
        return bool(token.misc)
    return bool(_TOKEN_RANGE.sub("", token.misc).replace(NO_SPACE, "").strip("|"))
