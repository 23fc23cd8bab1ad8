import subprocess
import sys

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

from sdp_gnn import viz
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.viz.drawing import fonts
from tests.viz.inspection import sentence_of, svg_texts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SENTENCE = sentence_of("Dogs bark", (0, 2, "root"), (2, 1, "ARG1"))


@pytest.fixture
def installed_fonts(monkeypatch):
    """A list of font files that stands for the machine's."""

    def forget():
        for cached in (fonts._installed, fonts._family_with, fonts._code_points, fonts.width):
            cached.cache_clear()

    files = []
    default = [font for font in fontManager.ttflist if font.name == fonts.DEFAULT_FAMILY]
    monkeypatch.setattr(fontManager, "ttflist", default)
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: files)
    forget()
    yield files
    forget()


def write_font_of_blocks(path, characters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (900, 800), (900, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "block"])
    builder.setupCharacterMap({ord(character): "block" for character in characters})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "block": (2000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Blocks", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_extension_gives_the_format_and_the_bytes_repeat(tmp_path, name, start):
    for folder in ("one", "two"):
        viz.draw(SENTENCE, tmp_path / folder / name)
    content = (tmp_path / "one" / name).read_bytes()
    assert content.startswith(start)
    assert content == (tmp_path / "two" / name).read_bytes()


def test_another_extension_is_refused(tmp_path):
    with pytest.raises(SdpError, match=r"\.png, \.svg or \.pdf"):
        viz.draw(SENTENCE, tmp_path / "graph.txt")
    assert not list(tmp_path.iterdir())


def test_text_stays_text(tmp_path):
    words = ["$5 and $6", "<b>&", r"$\frac$", r"\$", "-->"]
    viz.draw(sentence_of(words, (1, 2, "$x_$")), tmp_path / "a.svg")
    assert {*words, "$x_$"} <= set(svg_texts(tmp_path / "a.svg"))


def test_huge_and_invisible_tokens_are_shown_briefly(tmp_path):
    viz.draw(sentence_of(["x" * 5000, "\u200b", "a\x01\n", " ", "\udc80"]), tmp_path / "a.svg")
    expected = {"x" * 31 + "…", r"\u200b", r"a\x01\n", "' '", r"\udc80"}
    assert expected <= set(svg_texts(tmp_path / "a.svg"))


@pytest.mark.parametrize("words", ["", "Yes", "No edges here"])
def test_edgeless_sentences(tmp_path, words):
    viz.draw(sentence_of(words), tmp_path / "a.svg")
    assert svg_texts(tmp_path / "a.svg")[::2] == words.split()


def test_missing_fonts_get_one_note(tmp_path, installed_fonts, caplog):
    viz.draw(sentence_of("中文 தமிழ் λόγος", (1, 2, "ARG1")), tmp_path / "a.png")
    [note] = [record.getMessage() for record in caplog.records]
    assert "no installed font has 7 of its characters" in note
    assert "fonts-noto" in note


def test_a_newly_installed_font_is_found_and_used(tmp_path, installed_fonts, caplog):
    write_font_of_blocks(tmp_path / "blocks.ttf", "中文")
    (tmp_path / "damaged.ttf").write_text("no font")
    installed_fonts += [str(tmp_path / "damaged.ttf"), str(tmp_path / "blocks.ttf")]
    viz.draw(sentence_of("中文"), tmp_path / "a.png")
    assert not caplog.records
    assert fonts.width("中文", 10) > 25  # only this font's characters are two ems apart


def test_a_picture_too_tall_for_png_is_scaled_down(tmp_path, caplog):
    viz.save(Figure(figsize=(0.1, 1000)), tmp_path / "a.png")
    assert Image.open(tmp_path / "a.png").height == 65_000
    assert ".svg" in caplog.text


def test_the_terminal_needs_no_matplotlib_and_pictures_no_pyplot(tmp_path):
    script = f"""
import sys, sdp_gnn.viz.terminal, sdp_gnn.experiments.commands.case_study
assert not {{"matplotlib", "networkx", "torch"}} & set(sys.modules)
from sdp_gnn.data_utils.sentence import Sentence, Token
sdp_gnn.draw(Sentence((Token("Yes"),)), {str(tmp_path / "a.png")!r})
assert not {{"matplotlib.pyplot", "torch"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
