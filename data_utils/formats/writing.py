"""Writing a stream of sentences in any format."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from data_utils.errors import unknown_name
from data_utils.formats.codecs import sdp
from data_utils.formats.codecs.registry import RENDERERS
from data_utils.formats.detection import output_format
from data_utils.formats.streams import write_chunks
from data_utils.sentence import Sentence


def write(
    sentences: Iterable[Sentence],
    path: str | Path,
    *,
    format: str | None = None,
    probabilities: bool = False,
) -> None:
    if format is not None and format not in RENDERERS:
        raise unknown_name("output format", format, RENDERERS)
    rest = iter(sentences)
    first = list(islice(rest, 1))
    format = format or output_format(path, first[0].format if first else None)
    write_chunks(_render(chain(first, rest), format, probabilities), path)


def _render(sentences: Iterable[Sentence], format: str, probabilities: bool) -> Iterator[str]:
    if format == "sdp":
        yield sdp.HEADER
    for number, sentence in enumerate(sentences, start=1):
        if sentence.source is not None and sentence.format == format:
            yield sentence.source
        else:
            yield RENDERERS[format](sentence, number, probabilities)
