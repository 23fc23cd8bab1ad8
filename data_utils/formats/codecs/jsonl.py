"""Our own JSON Lines: `Sentence.to_dict` on each line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats.codecs.blocks import Fault, Parsed
from sdp_gnn.data_utils.formats.codecs.json_objects import (
    InvalidError,
    Record,
    dump_object,
    load_object,
    numbered_lines,
)
from sdp_gnn.data_utils.sentence import Sentence


def parse(lines: Iterable[str], path: str) -> Iterator[Parsed]:
    """A sentence keeps the place and the format that it first came from, if it has them."""
    for number, line in numbered_lines(lines):
        values: Record = {}
        try:
            values = load_object(line)
            sentence, faults = Sentence.from_dict(values), []
        except (InvalidError, SdpError) as error:
            sentence, faults = _salvage(values), [Fault(path, number, str(error))]
        if sentence.path is None:
            sentence = replace(sentence, path=path, line=number, format=sentence.format or "jsonl")
        yield Parsed(sentence, faults)


def _salvage(values: Record) -> Sentence:
    try:
        return Sentence.from_dict({key: values.get(key) for key in ("id", "record", "tokens")})
    except SdpError:
        return Sentence(())


def render(sentence: Sentence, number: int, probabilities: bool) -> str:
    return dump_object(sentence.to_dict())
