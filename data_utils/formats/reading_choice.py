"""Whether plain text is running text, or already has a tokenised sentence on each line."""

import re
from typing import Literal

# Punctuation that a tokeniser would have cut from its word.
_ATTACHED = re.compile(
    r"""
      [^\W_][,;:?!)\]”"]+(?=\s|$) | (?<!\S)(?:[(\[“"][^\W_]|[$£€]\d) | \d%
    | [^\W_](?:n['’´ʼ`]t|['’´ʼ`](?:s|re|ll|ve|m|d))\b
    | [^\W_](?:\.{2,}|…) | [^\W_]\.[\[)”"] | \w[，。！？；、।؟،]
    | (?<![\w.])(?:[^\W\d_A-Z]{4,}\.(?=\s+[A-Z\d])|\w+\.$)
    """,
    re.VERBOSE,
)
_DETACHED = re.compile(
    r"""(?<=\S\s)(?:[,;:.?!)\]”"，。！？；、।؟،]|n['’]t|['’](?:s|re|ll|ve|m|d)|''|-RRB-)(?!\S)"""
)
_SPACED_ELLIPSIS = re.compile(r"\.(?: \.){2,}")
_INNER_END = re.compile(r"\s[.?!]\s+[A-Z]")
_ENDS_IN_MARK = re.compile(r"\s[^\w\s]+$")
_UNSPACED_RUN = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{12}")


def choose_reading(sample: list[str]) -> Literal["text", "tokens"]:
    """`tokens` only if the sample's punctuation stands apart, and its lines are sentences."""
    lines = [line for line in (line.strip().lstrip("\ufeff") for line in sample) if line]
    plain = [_SPACED_ELLIPSIS.sub("…", line) for line in lines]
    attached = sum(len(_ATTACHED.findall(line)) for line in plain)
    detached = sum(len(_DETACHED.findall(line)) for line in plain)
    if not detached:
        # With no punctuation to go by, capitals suggest headings, and unspaced script prose.
        is_bare = not any(re.search(r"\w[.?!,](\s|$)", line) for line in lines)
        is_prose = any(line != line.lower() or _UNSPACED_RUN.search(line) for line in lines)
        return "tokens" if lines and is_bare and not attached and not is_prose else "text"
    inner_ends = sum(len(_INNER_END.findall(line)) for line in plain)
    is_wrapped = 2 * sum(_ENDS_IN_MARK.search(line[-9:]) is not None for line in lines) < len(lines)
    has_paragraphs = inner_ends >= len(lines) or (is_wrapped and 4 * inner_ends > len(lines))
    return "tokens" if detached > 4 * attached and not has_paragraphs else "text"
