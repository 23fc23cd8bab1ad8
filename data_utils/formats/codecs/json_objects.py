"""Files with a JSON object on each line."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from sdp_gnn.data_utils.formats.streams import encoding_fault

Record = dict[str, Any]

# Python's `splitlines` would cut a line at these.
_ESCAPES = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class InvalidError(Exception):
    """A fault in one line, and its remedy."""


def _finite(text: str) -> float | None:
    """Python and pandas write NaN for a missing value, which is not JSON."""
    return number if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def numbered_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Those that are not blank."""
    stripped = (line.strip(" \t\n\ufeff") for line in lines)
    return ((number, line) for number, line in enumerate(stripped, start=1) if line)


def load_object(line: str) -> Record:
    if message := encoding_fault(line):
        raise InvalidError(message)
    try:
        record = _DECODER.decode(line)
        if "\\u" in line:
            json.dumps(record, ensure_ascii=False).encode()  # half a surrogate pair is no text
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "bad text or number")
        raise InvalidError(
            f"not valid JSON ({reason}). Put one whole object on each line, as `jq -c .` does, "
            "or `jq -c '.[]'` for an array."
        ) from error
    if not isinstance(record, dict):
        raise InvalidError("not a JSON object. Put one on each line, as `jq -c '.[]'` does.")
    return record


def dump_object(record: Record) -> str:
    line = json.dumps(record, ensure_ascii=False, default=str)
    return (line if line.isascii() else line.translate(_ESCAPES)) + "\n"
