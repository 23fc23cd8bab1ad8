"""Writing a stream of sentences in any format."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from sdp_gnn.data_utils.codecs import conllu, conllu_plus, sdp
from sdp_gnn.data_utils.codecs.mrp import with_headers
from sdp_gnn.data_utils.codecs.registry import RENDERERS
from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.data_utils.files.streams import STANDARD_STREAM, write_chunks
from sdp_gnn.data_utils.formats.detection import extension, output_format
from sdp_gnn.data_utils.formats.losses import losses
from sdp_gnn.data_utils.formats.reading import Reader
from sdp_gnn.data_utils.sentence import Sentence

logger = logging.getLogger(__name__)

OUTPUT_FORMATS = (*RENDERERS, "conllup")


def write(
    sentences: Iterable[Sentence],
    path: str | Path,
    *,
    format: str | None = None,
    probabilities: bool = False,
    overwrite: bool = True,
) -> None:
    """Write to a file, atomically, or to standard output for "-".

    The format is `format` if given, or else the one that the extension names, or else the one that
    the sentences were read in. A warning lists whatever that format cannot hold. A sentence that
    was read in the same format and has not changed is written exactly as it was read.
    """
    check_name("output format", format, OUTPUT_FORMATS, optional=True)
    read_format = sentences.format if isinstance(sentences, Reader) else None
    rest = iter(sentences)
    first = list(islice(rest, 1))
    if first and read_format != "jsonl":
        read_format = _origin(first[0], path)
    format = format or output_format(path, read_format)
    lost: Counter[str] = Counter()
    counted = _checked(chain(first, rest), format, lost)
    if format == "mrp":
        is_from_file = any(os.path.isfile(sentence.path or "") for sentence in first)  # noqa: PTH113
        counted = with_headers(counted, may_wait=is_from_file or str(path) != STANDARD_STREAM)
    write_chunks(_render(counted, format, probabilities), path, overwrite=overwrite)
    if lost:
        items = (f"{name} ({count:,} sentence{'s' * (count > 1)})" for name, count in lost.items())
        logger.warning("The format %s has no place for: %s.", format, "; ".join(items))


def _origin(sentence: Sentence, path: str | Path) -> str | None:
    was_2014 = conllu.SDP_2014_COMMENT in sentence.extras.comments
    if was_2014 and extension(path) == ".sdp":
        return "sdp2014"
    return "conllup" if sentence.extras.columns else sentence.format


def _checked(sentences: Iterable[Sentence], format: str, lost: Counter[str]) -> Iterator[Sentence]:
    """Refuse a sentence that would not read back, and count in `lost` what the others lose."""
    for each in sentences:
        if not each.tokens and format not in ("jsonl", "propbank"):
            raise SdpError(f"{each.place}: a sentence with no words can be written only as .jsonl.")
        if names := losses(each, format):
            lost.update(names)
        yield each


def _render(sentences: Iterable[Sentence], format: str, probabilities: bool) -> Iterator[str]:
    if format == "conllup":
        yield from conllu_plus.render_all(sentences, probabilities)
        return
    if format == "sdp":
        yield sdp.HEADER
    for number, sentence in enumerate(sentences, start=1):
        if sentence.extras.source is not None and sentence.format == format:
            yield sentence.extras.source
        else:
            yield RENDERERS[format](sentence, number, probabilities)
