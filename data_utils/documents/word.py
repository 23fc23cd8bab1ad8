"""The text of a Word file, by way of HTML."""

import io
import re
import zipfile
from collections import Counter

import mammoth

from sdp_gnn.data_utils.documents.html import from_html
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.errors import SdpError, reporting_damage
from sdp_gnn.data_utils.files.text_file import TextFile

MAX_UNPACKED_BYTES = 30_000_000  # of XML, which takes up to forty times as much memory
_MAX_BYTES = 500_000_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # holds an encrypted .docx, or a .doc

# A numbered paragraph is a list's item at any of Word's nine levels, even in a heading's style.
_STYLE_MAP = "\n".join(
    [
        "br[type='page'] => br",
        "br[type='column'] => br",
        *(
            f"p:{kind}-list({level + 1}) => {'ul > li > ' * level}ul > li:fresh"
            for kind in ("ordered", "unordered")
            for level in range(9)
        ),
    ]
)
# mammoth knows only the single stroke, so it gets one for a double stroke and for hidden text.
_STROKE = re.compile(rb"<w:(?:d?strike|vanish)\b([^<>]*+)(?<=/)>")
_IS_OFF = re.compile(rb'"(?:0|false|off)"')
# mammoth drops an element that it does not know, with its text. These get a known one's name.
_KNOWN_AS = {
    **dict.fromkeys([b"w:fldSimple", b"w:dir", b"w:bdo", b"w:ruby", b"w:rubyBase"], b"w:smartTag"),
    b"w:cr": b"w:br",
    b"w:ptab": b"w:tab",
    b"v:oval": b"v:rect",
}
_UNKNOWN = re.compile(rb"(</?)(%s)\b" % b"|".join(_KNOWN_AS))
# Nor does it know text that is raised by its style, or by three points or more.
_SUPERSCRIPT = b'<w:vertAlign w:val="superscript"/>'
_RAISED = re.compile(rb'<w:position w:val="(?:[6-9]|\d\d)" ?/>')
_STYLE = re.compile(rb'<w:rStyle w:val="([^"]*+)" ?/>')
# Fonts and the like are most of the XML, and so most of mammoth's time and memory.
_LOOKS = re.compile(
    rb"<w:(?:rFonts|sz|szCs|b|bCs|i|iCs|lang|color|spacing|kern|shd|jc|ind|proofErr)\b[^<>]*+(?<=/)>"
    rb'| w(?::rsid|14:paraId|14:textId)\w*+="\w*+"'
)
_BACK_LINK = re.compile(r' <a href="#(?:foot|end)note-ref-[^"]*+">↑</a>')
# The words that mammoth passes over: (the parts that have them, their element, their kind).
_PASSED: list[tuple[str | tuple[str, ...], bytes, str]] = [
    ("", rb"w:delText", "struck out"),
    ("", rb"m:t", "in formulas"),
    ("word/comments", rb"w:t", "in notes"),
    (("word/header", "word/footer"), rb"w:t", "in running heads"),
]


def from_word(file: TextFile, left_out: Counter[str]) -> Document:
    """The text, in which each paragraph is a line."""
    content = file.content(_MAX_BYTES)
    if content.startswith(_COMPOUND_FILE):
        raise SdpError(
            f"{file.name}: the file is locked, or is in Word's older format. Open it, and save a "
            "copy as .docx without a password."
        )
    with reporting_damage(file.name, "Copy it again, or open it in Word and save it as .docx."):
        html = mammoth.convert_to_html(
            _text_parts(content, file.name, left_out),
            style_map=_STYLE_MAP,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        ).value
    page = Document([_BACK_LINK.sub("", html)], "html", file.name)
    text = from_html(page, left_out)._replace(file_line=int)
    if not text.pieces:
        raise SdpError(f"{file.name}: the file has no text. If it holds scans, read them by OCR.")
    return text


def _text_parts(content: bytes, name: str, left_out: Counter[str]) -> io.BytesIO:
    """The archive with its XML alone, ready for mammoth."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        parts = [x for x in source.infolist() if x.filename.lower().endswith((".xml", ".rels"))]
        if (size := sum(part.file_size for part in parts)) > MAX_UNPACKED_BYTES:
            raise SdpError(
                f"{name}: its text unpacks to {size / 1e6:,.0f} MB, and the limit is "
                f"{MAX_UNPACKED_BYTES // 10**6} MB. Split it, or save it as plain text."
            )
        styles = b"".join(source.read(x) for x in parts if x.filename.startswith("word/styles"))
        raised_styles = {
            found[1]
            for style in styles.split(b"<w:style ")
            if b'"superscript"' in style and (found := re.search(rb'w:styleId="([^"]*+)"', style))
        }
        for part in parts:
            xml = source.read(part)
            if b"<w:altChunk " in xml:
                raise SdpError(
                    f"{name}: part of its text is an embedded file, which cannot be read. Open it "
                    "in Word and save it again, which makes that text its own."
                )
            for names, tag, kind in _PASSED:
                if part.filename.startswith(names):
                    texts = re.findall(rb"<%s\b[^<>]*+>([^<]*+)" % tag, xml)
                    left_out[kind] += sum(len(text.split()) for text in texts)
            target.writestr(part.filename, _for_mammoth(xml, raised_styles))
    return copy


def _for_mammoth(xml: bytes, raised_styles: set[bytes]) -> bytes:
    xml = _UNKNOWN.sub(lambda x: x[1] + _KNOWN_AS[x[2]], _LOOKS.sub(b"", xml))
    xml = _STROKE.sub(lambda x: b"" if _IS_OFF.search(x[1]) else b"<w:strike/>", xml)
    xml = _STYLE.sub(lambda x: _SUPERSCRIPT if x[1] in raised_styles else x[0], xml)
    return _RAISED.sub(_SUPERSCRIPT, xml)
