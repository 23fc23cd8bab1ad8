"""The keys without which mtool drops a graph: `framework`, `flavor` and `time`."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from sdp_gnn.data_utils.sentence import Sentence

NO_TIME = "1970-01-01"  # not today, so that equal graphs give equal bytes
_TIME = re.compile(r"\d{4}-\d\d-\d\d( \(\d\d:\d\d\))?")
_MAX_HELD = 50
# Labels that only one framework has.
_LABELS = {
    "dm": re.compile(r"ARG\d|BV|_\w+_c|mwe|poss|loc"),
    "psd": re.compile(r".+(-arg|\.member)|RSTR|APP|TWHEN|LOC|MANN|RHEM|PREC|EXT"),
    "pas": re.compile(r"[a-z_]+_(ARG\d|MOD)"),
    "ud": re.compile(r"(nsubj|obj|obl|nmod|amod|advmod|det|case|punct)(:.*)?"),
}


def with_headers(sentences: Iterable[Sentence], *, may_wait: bool) -> Iterator[Sentence]:
    """A graph's labels name its framework. Where they do not tell, the last graph's do or, at the
    start and if we `may_wait`, the next ones'. MRP that is as it was read is left alone."""
    rest = iter(sentences)
    held, framework = [], None
    for sentence in rest if may_wait else ():
        held.append(sentence)
        if (framework := _framework(sentence)) or len(held) == _MAX_HELD:
            break
    for sentence in chain(held, rest):
        framework = _framework(sentence) or framework
        is_unchanged = sentence.format == "mrp" and sentence.extras.source is not None
        yield (
            sentence
            if is_unchanged
            else sentence.with_extras(metadata=_header(sentence, framework))
        )


def _framework(sentence: Sentence) -> str | None:
    labels = (edge.label for edge in sentence.edges)
    return next((name for x in labels for name, own in _LABELS.items() if own.fullmatch(x)), None)


def _header(sentence: Sentence, framework: str | None) -> str:
    header: dict[str, object] = {"flavor": 0, "framework": None, "version": 1.0}
    header |= json.loads(sentence.extras.metadata or "{}")
    header |= {"flavor": 0, "framework": framework or header["framework"] or "dm"}
    if not _TIME.fullmatch(str(header.get("time"))):
        header["time"] = NO_TIME
    return json.dumps(header)
