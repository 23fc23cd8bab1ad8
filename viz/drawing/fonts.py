"""Finding an installed font for each character, and measuring text in it."""

import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path

from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font
from matplotlib.textpath import text_to_path

DEFAULT_FAMILY = "DejaVu Sans"  # comes with matplotlib


def families(text: str) -> list[str]:
    """The font families that together draw `text`. The generic last one serves SVG viewers."""
    found = [family for character in text if (family := _family_with(character))]
    return [*dict.fromkeys([DEFAULT_FAMILY, *found]), "sans-serif"]


def undrawable(text: str) -> list[str]:
    """The characters that no installed font has."""
    return [character for character in dict.fromkeys(text) if _family_with(character) is None]


@lru_cache(maxsize=4096)
def width(text: str, size: float) -> float:
    """The width of the text in points."""
    properties = FontProperties(family=families(text), size=size)
    with quiet_about_glyphs():
        return text_to_path.get_text_width_height_descent(text, properties, ismath=False)[0]


@contextmanager
def quiet_about_glyphs() -> Iterator[None]:
    """Silence matplotlib's warning for each missing character. `picture_bytes` gives just one."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


@cache
def _family_with(character: str) -> str | None:
    code = ord(character)
    if unicodedata.category(character) in ("Cc", "Cf") or code in _code_points(DEFAULT_FAMILY):
        return DEFAULT_FAMILY
    return next((family for family in _installed() if code in _code_points(family)), None)


@cache
def _code_points(family: str) -> frozenset[int]:
    try:
        path = fontManager.findfont(FontProperties(family=[family]), fallback_to_default=False)
        return frozenset(get_font(path).get_charmap())
    except (OSError, RuntimeError, ValueError):  # a font that was removed, or is damaged
        return frozenset()


@cache
def _installed() -> list[str]:
    """Families with an upright, regular face, sans-serif ones first."""
    # matplotlib caches its list of fonts on disk, so it would miss a font that the user installs
    # after our warning.
    known = {Path(font.fname).resolve() for font in fontManager.ttflist}
    for path in findSystemFonts():
        if Path(path).resolve() not in known:
            with suppress(OSError, RuntimeError, ValueError):  # such as bitmap-only fonts
                fontManager.addfont(path)
    names = {
        font.name
        for font in fontManager.ttflist
        if font.style == "normal"
        and font.weight in (400, "normal", "regular")
        and not font.name.replace(" ", "").lstrip(".").startswith("LastResort")  # draws boxes
    }
    return sorted(names, key=lambda name: ("Sans" not in name, name))
