"""HTML as the running text that a reader sees."""

import io
import re
from collections import Counter
from contextlib import suppress

import turbohtml
from turbohtml import DocumentFragment, Element, Node, Text
from turbohtml.cssom import StyleSheet

from sdp_gnn.data_utils.documents.text import BLOCK_END, SUPERSCRIPTS, Document
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import TextFile

MAX_DEPTH = 500  # browsers, and the parser, flatten a page at 512
SOURCE_LINE = "data-source-line"  # in HTML that was made from Markdown
_MAX_BYTES = 200_000_000
_HEAD_BYTES = 100_000

# A blank line leaves it to the segmenter whether the sentence goes on, as in plain text. A <div>
# gets one, since it often holds a single line, or is inline by a style sheet that we do not have.
_BLANK_LINE = "\n\n"
_BLOCKS = (
    "address article aside blockquote caption center dd details dialog dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol p pre section "
    "summary table td text textarea th tr ul xmp listing plaintext"
)
_ENDINGS = {"div": _BLANK_LINE, **dict.fromkeys(_BLOCKS.split(), BLOCK_END)}
_PREFORMATTED = {"pre", "textarea", "xmp", "listing", "plaintext"}
_CONTROLS = {"a", "button", "label"}
_BOXES = {"button", "label", "img", "input", "select", "mi", "mn", "mtext"}
_NO_TEXT = "script, style, annotation, annotation-xml, desc, metadata, rp"
_FALLBACKS = "template noscript noframes noembed iframe audio video canvas datalist"
_LEFT_OUT = {
    **dict.fromkeys(_FALLBACKS.split(), "hidden"),
    **dict.fromkeys(["del", "s", "strike"], "struck out"),
    **dict.fromkeys(["select", "input"], "in form fields"),
    "title": "in metadata",
    "rt": "in notes",
}
_STYLES = re.compile(
    r"(?:^|;)\s*+(?:display\s*+:\s*+(none|inline-|inline|block)|visibility\s*+:\s*+(hidden)"
    r"|text-decoration[^;:]*+:[^;]*?(line-through)|vertical-align\s*+:\s*+(super)"
    r"|white-space\s*+:\s*+(pre))"
)
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][\w:-]*+)[^<>]*+(?<=/)>", re.IGNORECASE)
_XML_ENCODING = re.compile(rb"""^<\?xml[^>]*? encoding=["']([\w-]++)["']""")
_SPACES = re.compile(r"[ \t\n\f\r]{2,}|[\t\n\f\r]")
_TAKES_A_SPACE = re.compile(r"[\w,;:.!?%)\]”][\w(\[“‘$€£]")  # the end of a word, and a start
_ORDINAL = re.compile("st|nd|rd|th", re.IGNORECASE)
_BULLETS = "•◦▪"  # by the depth of the list


def decoded(file: TextFile) -> str:
    """A page's source, in the encoding that it declares, unless it has been saved as UTF-8."""
    content = file.content(_MAX_BYTES)
    # The library knows no XML declaration, so it gets the same in HTML's words.
    head = turbohtml.parse(_XML_ENCODING.sub(rb'<meta charset="\1"', content[:_HEAD_BYTES]))
    is_utf8 = not content.isascii() and content.decode(errors="ignore").encode() == content
    encoding = head.encoding if head.encoding_confidence == "certain" and not is_utf8 else None
    return TextFile(file.name, content=io.BytesIO(content), encoding=encoding or "utf-8").text()


def from_html(document: Document, left_out: Counter[str]) -> Document:
    # XHTML may write <script/>, which in HTML would take in the rest of the page.
    source = _SELF_CLOSED.sub(r"\g<0></\1>", "".join(document.pieces))
    root = turbohtml.parse(source, allow_declarative_shadow_roots=False)
    page = _Page(document, root, left_out)
    root.remove(_NO_TEXT)
    page.read(root, 0, frozenset())
    page.end_block(BLOCK_END)
    lines = page.lines
    return document._replace(
        pieces=page.blocks, format="text", file_line=lambda n: document.file_line(lines[n - 1])
    )


def _sheet_styles(root: Node) -> dict[Node, set[str]]:
    """The elements that the page's own style sheets strike out or raise, as word processors' do."""
    found: dict[Node, set[str]] = {}
    for sheet in root.select("style"):
        for rule in StyleSheet(sheet.text).rules:
            if styles := _styles(rule.style.text) & {"line-through", "super"}:
                with suppress(ValueError):  # a selector of no element, such as ::before
                    for element in root.select(rule.selector_text):
                        found.setdefault(element, set()).update(styles)
    return found


def _styles(declarations: str) -> set[str]:
    return {found[found.lastindex or 0] for found in _STYLES.finditer(declarations.lower())}


class _Page:
    """Gathers a page's blocks, and the line in the source of each of their lines."""

    def __init__(self, document: Document, root: Node, left_out: Counter[str]) -> None:
        self.document, self.left_out, self.sheet_styles = document, left_out, _sheet_styles(root)
        self.blocks: list[str] = []
        self.lines: list[int] = []
        self.parts: list[str] = []  # of the open block
        self.gap = ""  # the white space that waits for the block's next word
        self.is_apart = False  # whether the next word must not join the last
        self.bullet, self.n_lists, self.line = "", 0, 1

    def read(self, parent: Node, depth: int, inherited: frozenset[str]) -> None:
        if depth > MAX_DEPTH:
            raise SdpError(
                f"{self.document.path}:{self.document.file_line(self.line)}: the elements are "
                f"nested more than {MAX_DEPTH} deep. Close the open tags, or save it as text."
            )
        for node in parent.children:
            if isinstance(node, Text):
                self._write(node.text.replace("\r", " "), inherited)
            elif isinstance(node, DocumentFragment):
                self.read(node, depth, inherited)
            elif isinstance(node, Element):
                tag = node.tag
                self._locate(node)
                styles = _styles(node.attr("style") or "") | self.sheet_styles.get(node, set())
                styles |= {"pre"} if tag in _PREFORMATTED else {"super"} if tag == "sup" else set()
                is_apart = tag in _BOXES or "inline-" in styles or _touches_its_like(node)
                if kind := _why_left_out(node, styles):
                    self._leave_out(node, kind)
                    continue
                ending = _ending(node, styles, is_in_text=bool(self.parts))
                self.end_block(ending)
                self.gap += "\n" * (tag == "br")
                self.is_apart |= is_apart or (tag == "sub" and self._last().isdecimal())
                if tag == "li":
                    self.bullet = f"{_BULLETS[self.n_lists % len(_BULLETS)]} "
                    self.n_lists += 1
                self.read(node, depth + 1, inherited | styles if styles else inherited)
                if tag == "li":
                    self.bullet, self.n_lists = "", self.n_lists - 1
                self.is_apart |= is_apart
                self.end_block(ending)

    def end_block(self, ending: str | None) -> None:
        if ending and self.parts:
            self.blocks.append("".join(self.parts) + ending)
            self.lines += [self.line] * (ending.count("\n") - 1)
            self.parts = []
        elif ending == BLOCK_END and self.blocks and self.blocks[-1].endswith(_BLANK_LINE):
            self.blocks[-1] = self.blocks[-1].removesuffix(_BLANK_LINE) + BLOCK_END
            self.lines.pop()

    def _locate(self, element: Element) -> None:
        if self.document.format == "html":
            self.line = element.source_line or self.line
        elif (line := element.attr(SOURCE_LINE) or "").isdecimal():
            self.line = int(line)

    def _leave_out(self, element: Element, kind: str) -> None:
        value = element.attr("value") if element.attr("type") != "hidden" else None
        self.left_out[kind] += sum(len(text.split()) for text in [value or "", *element.strings])
        self.is_apart |= kind not in ("hidden", "struck out")

    def _last(self) -> str:
        return self.parts[-1][-1] if self.parts else ""

    def _write(self, source: str, styles: frozenset[str]) -> None:
        is_preformatted = "pre" in styles
        words = source.strip()
        start = source.find(words) if words else len(source)
        before, after = source[:start], source[start + len(words) :]
        self.line += before.count("\n")
        self._space(before, is_preformatted)
        if not words:
            return
        text = words if is_preformatted else _SPACES.sub(" ", words)
        if "super" in styles and not _ORDINAL.fullmatch(text):
            self.is_apart |= text[0].isalpha()
            text = text if re.search(r"[^\W\d]", text) else text.translate(SUPERSCRIPTS)
            self.is_apart |= text[0].isdecimal()
        if not self.parts:
            indent = self.gap.rpartition("\n")[2] * is_preformatted
            self.gap, self.bullet = self.bullet or indent, ""
            self.lines.append(self.line)
        elif self.is_apart and not self.gap and _TAKES_A_SPACE.match(self._last() + text[0]):
            self.gap = " "
        if "\n" in self.gap and not is_preformatted:
            self.gap = "\n" * self.gap.count("\n")
        self.lines += [self.line] * self.gap.count("\n")
        self.lines += range(self.line + 1, self.line + 1 + text.count("\n"))
        self.parts.append(self.gap + text)
        self.gap, self.is_apart = "", "super" in styles
        self.line += source.count("\n", start)
        self._space(after, is_preformatted)

    def _space(self, space: str, is_preformatted: bool) -> None:
        self.gap = self.gap + space if is_preformatted else self.gap or " " * bool(space)


def _ending(element: Element, styles: set[str], *, is_in_text: bool) -> str | None:
    """What parts the element from the text round it, if it is a block.

    The links of a menu count as blocks, because often only a style sheet separates them.
    """
    tag = element.tag
    if tag in _CONTROLS and getattr(element.parent, "tag", "") == "nav":
        return BLOCK_END
    if not is_in_text and _touches_its_like(element):
        return _BLANK_LINE
    if tag != "li" and not styles.isdisjoint(("inline", "inline-")):
        return None
    return _ENDINGS.get(tag, _BLANK_LINE if "block" in styles else None)


def _touches_its_like(element: Element) -> bool:
    """Whether it is a link or a button that another follows with no space, outside a <p>."""
    if element.tag not in _CONTROLS or getattr(element.parent, "tag", "") == "p":
        return False
    return getattr(element.next_sibling, "tag", "") == element.tag


def _why_left_out(element: Element, styles: set[str]) -> str | None:
    tag = element.tag
    if tag in ("html", "body"):  # some pages are hidden until their script has run
        return None
    if styles & {"none", "hidden"} or element.attr("hidden") not in (None, "until-found"):
        return "hidden"
    if "line-through" in styles:
        return "struck out"
    if "super" in styles and element.select_one("a[href]"):
        return "in notes"
    if tag == "code" and element.closest("pre"):
        return "in code"
    return None if element.attr("shadowrootmode") else _LEFT_OUT.get(tag)
