"""Helpers for JSON Lines, and our own format, which has a `Sentence.to_dict` on each line."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sdp_gnn.data_utils.codecs.blocks import Fault, Parse, Parsed, with_source
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line
from sdp_gnn.data_utils.sentence import Sentence

Record = dict[str, Any]

SALVAGED = ("id", "record", "tokens")
# Python's `splitlines` would cut a line at these.
_ESCAPES = {chr(code): f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_SURROGATE = re.compile("[\ud800-\udfff]")


def parser(
    format: str, from_object: Callable[[Record], Sentence], is_salvaged: Callable[[str], bool]
) -> Parse:
    """Read a sentence from each line. A faulty line is read again with only the salvaged keys."""

    def parse_line(line: Line, path: str) -> Parsed:
        record: Record = {}
        try:
            sentence, faults = from_object(record := load_object(line)), []
        except SdpError as error:
            faults = [Fault(path, line.number, str(error))]
            sentence = Sentence((), id=id_of(record))
            with suppress(SdpError):
                sentence = from_object({key: record[key] for key in record if is_salvaged(key)})
        if sentence.path is None:  # our own format stores where a sentence was first read
            own_format = sentence.format or format
            sentence = replace(sentence, path=path, line=line.number, format=own_format)
        if faults or format == "jsonl":
            return Parsed(sentence, faults)
        return with_source(sentence, f"{line.text}\n", [])

    return lambda lines, path: (parse_line(line, path) for line in filled_lines(lines))


def render(sentence: Sentence, number: int, probabilities: bool) -> str:
    return dump_object(sentence.to_dict())


def _finite(text: str) -> float | None:
    """Read NaN and infinities as None. Python and pandas write NaN for a missing value."""
    return number if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def filled_lines(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines that are not blank, stripped."""
    return (Line(n, text, fault) for n, line, fault in lines if (text := line.strip(" \t\n")))


def load_object(line: Line) -> Record:
    if line.fault:
        raise SdpError(line.fault)
    try:
        record = _DECODER.decode(line.text)
        if "\\ud" in line.text.lower():  # a text that was cut short may end in half an emoji
            record = json.loads(_SURROGATE.sub("\ufffd", json.dumps(record, ensure_ascii=False)))
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "bad text or number")
        raise SdpError(
            f"not valid JSON ({reason}). Put one whole object on each line, as `jq -c .` does, "
            "or `jq -c '.[]'` for an array."
        ) from error
    if not isinstance(record, dict):
        raise SdpError("not a JSON object. Put one on each line, as `jq -c '.[]'` does.")
    return record


def id_of(record: Record) -> str | None:
    return None if record.get("id") is None else str(record["id"])


def probability_of(number: float | None, is_wanted: bool) -> Record:
    """The key `probability` for an object, or nothing."""
    return {"probability": round(number, 4)} if is_wanted and number is not None else {}


def dump_object(record: Record) -> str:
    line = json.dumps(record, ensure_ascii=False, default=str)
    for separator, escape in _ESCAPES.items():
        if separator in line:  # this search is faster than that of `replace`
            line = line.replace(separator, escape)
    return line + "\n"
