"""The text of a PDF, with a form feed between its pages."""

import logging
import re
import threading
from bisect import bisect
from contextlib import closing
from itertools import accumulate
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from sdp_gnn.data_utils.documents.text import SUPERSCRIPTS, Document
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import TextFile

logger = logging.getLogger(__name__)

_MAX_BYTES = 500_000_000
_LOCK = threading.Lock()  # PDFium must not run in two threads at once
_JOINED_DIGIT = re.compile(r"(?<=\S)\d")
_LINE_END = re.compile(r"\r\n( *+)(?=\S)")
# PDFium writes U+FFFE for a hyphen and the line end after it.
_CHARACTERS = {**dict.fromkeys(range(32), " "), 10: "\n", 13: None, 0xFFFE: "-\n"}
_OCR = "Add the text by OCR, as with `ocrmypdf`."


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def from_pdf(file: TextFile) -> Document:
    content = file.content(_MAX_BYTES)
    try:
        with _LOCK, pypdfium2.PdfDocument(content) as pdf:
            pages = list(map(_text, pdf))
    except pypdfium2.PdfiumError as error:
        message = "this is no PDF, or it is damaged or cut short. Copy or download it again."
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            message = "the PDF is locked. Open it with its password, and save a copy without one."
        raise SdpError(f"{file.name}: {message}") from error
    blank = [number for number, text in enumerate(pages, start=1) if not text.strip()]
    if len(blank) == len(pages):
        raise SdpError(f"{file.name}: the PDF has no text, so it is probably a scan. {_OCR}")
    if blank:
        message = "%s: %d of %d pages have no text, from page %d on. They may be scans. %s"
        logger.warning(message, file.name, len(blank), len(pages), blank[0], _OCR)
    starts = list(accumulate((text.count("\n") for text in pages), initial=1))
    return Document(
        [f"{text}\f" for text in pages],
        path=file.name,
        file_line=lambda line: line - starts[bisect(starts, line) - 1] + 1,
        page=lambda line: bisect(starts, line),
    )


def _text(page: pypdfium2.PdfPage) -> str:
    """The page's lines. A raised digit becomes a superscript, so that it joins no number."""
    with closing(page), closing(page.get_textpage()) as characters:
        text = characters.get_text_range()

        def box(at: int) -> _Box:
            index = raw.FPDFText_GetCharIndexFromTextIndex(characters, at)
            return _Box(*characters.get_charbox(max(index, 0), loose=True))

        marked, base = list(text), 0  # base is the character that a superscript would stand on
        for at in (found.start() for found in _JOINED_DIGIT.finditer(text)):
            base = base if marked[at - 1] != text[at - 1] else at - 1
            if _is_raised(box(at), box(base)):
                marked[at] = text[at].translate(SUPERSCRIPTS)
                # PDFium may take the way down from a superscript for a new line.
                if (gap := _LINE_END.match(text, at + 1)) and box(gap.end()).left > box(at).left:
                    marked[at + 1 : at + 3] = ["", ""] if gap[1] else ["", " "]
    return "".join(marked).translate(_CHARACTERS) + "\n"


def _is_raised(own: _Box, base: _Box) -> bool:
    height = base.top - base.bottom
    is_smaller = own.top - own.bottom < 0.9 * height
    return is_smaller and own.bottom > base.bottom + 0.15 * height and own.left > base.left
