"""A figure as the content of a file."""

import io
import logging
import math
import unicodedata
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.viz.drawing import fonts

logger = logging.getLogger(__name__)

DOTS_PER_INCH = 150
MAX_PIXELS = 80e6  # Pillow suspects larger images of being decompression bombs
MAX_SIDE = 65_000  # pixels: matplotlib's limit is 2**16

# No dates and no random ids, so that the same picture gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
# These font types keep text as text, which can be searched and copied.
_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "sdp"}


def picture_format(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    if extension not in _METADATA:
        raise SdpError(
            f"{path}: not a picture's name. End it with .png, .svg or .pdf, "
            "or with .tex for a sentence's graph or a case study."
        )
    return extension


def picture_bytes(figure: Figure, path: Path) -> bytes:
    """The figure in the format that `path` names. Warnings about the picture name that path."""
    extension = picture_format(path)
    _warn_about_fonts(figure, path)
    if extension != "png":
        return render(figure, extension)
    width, height = figure.get_size_inches()
    most = min(math.sqrt(MAX_PIXELS / (width * height)), MAX_SIDE / max(width, height))
    if most < DOTS_PER_INCH / 2:
        logger.warning("%s: too large for a sharp PNG. Draw it as .svg or .pdf instead.", path)
    return render(figure, extension, min(DOTS_PER_INCH, most))


def render(figure: Figure, extension: str, dots: float = DOTS_PER_INCH) -> bytes:
    file, metadata = io.BytesIO(), _METADATA[extension]
    with matplotlib.rc_context(_SETTINGS), fonts.quiet_about_glyphs():
        figure.savefig(file, format=extension, dpi=dots, metadata=metadata, facecolor="white")
    return file.getvalue()


def _warn_about_fonts(figure: Figure, path: Path) -> None:
    missing = fonts.undrawable("".join(text.get_text() for text in figure.findobj(Text)))
    if missing:
        logger.warning(
            "%s: no installed font has %d of its characters, such as U+%04X (%s), so they may show "
            "as boxes. Install a font that has them (on Debian and Ubuntu: fonts-noto-core, or "
            "fonts-noto-cjk for Chinese), or open an .svg in a browser, which uses its own fonts.",
            path,
            len(missing),
            ord(missing[0]),
            unicodedata.name(missing[0], "unnamed"),
        )
