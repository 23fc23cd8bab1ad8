"""Markdown as running text, by way of HTML.

Markdown is often plain text under another name, as when it was made from a PDF. So its line breaks,
blank lines and rules reach the segmenter as a plain file's do, and indented text is prose.
"""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from sdp_gnn.data_utils.documents.html import SOURCE_LINE, from_html
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.errors import SdpError

MAX_DEPTH = 100

_FRONT_MATTER = re.compile(r"(?ms)(---|\+\+\+) *+\n(.*?)^(?:\1|\.\.\.) *+$")
# The line that opens or closes an admonition in MkDocs or Docusaurus, with any title.
_ADMONITION = re.compile(
    r"(?m)^( *+)(?:(?:!!!|\?\?\?\+?) ++[a-z][\w -]*+(?:\"(.*)\")?|:::++ ?\{?[a-z]*+\}?(.*)) *+$"
)
# MyST and Obsidian write an admonition as a fence, with one of Sphinx's names for it.
_FENCED_ADMONITION = re.compile(
    r"ad-\w+|\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}"
)
_ADDRESS = re.compile(r"^$|[/#]|\w[.:]\w")
_FOOTNOTE = re.compile(r"(?m)^\[\^[\w-]++\]:")
_YEAR = re.compile(r"(?m)^([ >]*+\d{4,}+)(?=[.)])")  # ends a wrapped sentence, and starts no list
# GitHub's footnote marks, task boxes and alerts, which CommonMark leaves in the text.
_GITHUB_MARKS = re.compile(r"^\[(?:[ xX]|![A-Z]++)\]|\[\^[\w-]++\]")
_TAG = re.compile(r"<(/?)([a-z][a-z\d-]*+|!--)([^<>]*+)", re.IGNORECASE)
_END_TAG = re.compile(r"</([a-z][a-z\d-]*+)|-->", re.IGNORECASE)
_NEEDS_NO_END = {"br", "wbr", "hr", "img", "input", "source", "col", "p", "li"}
# These take in all the text up to their end tag.
_RAW_TEXT = "title textarea style xmp iframe noembed noframes script plaintext !--"
_RAW_TAG = re.compile(rf"<({_RAW_TEXT.replace(' ', '|')})(?![a-z])[^<>]*+>?", re.IGNORECASE)


def from_markdown(document: Document, left_out: Counter[str]) -> Document:
    source = _without_front_matter("".join(document.pieces), left_out)
    source = _ADMONITION.sub(lambda x: f"{x[1]}# {x[2] or x[3] or ''}", source)
    source = _YEAR.sub(r"\1\\", _FOOTNOTE.sub("", source))
    library = _library()
    tokens = library.parse(source, {"last_ends": _last_ends(source)})
    _keep_dropped_prose(tokens, re.split("\r\n?|\n", source), library)
    depth, line = 0, 1
    for token in tokens:
        depth += token.nesting * (token.tag in ("li", "blockquote"))
        line = token.map[0] + 1 if token.map else line
        if depth > MAX_DEPTH:
            raise SdpError(
                f"{document.path}:{document.file_line(line)}: lists or quotes are nested more "
                f"than {MAX_DEPTH} deep. Flatten them, or give --format text."
            )
        _adapt(token, line)
    html = library.renderer.render(tokens, library.options, {})
    return from_html(document._replace(pieces=[html]), left_out)


def _library() -> MarkdownIt:
    # The library drops blocks deeper than maxNesting, where a list and its item count as two.
    options = {"breaks": True, "inline_definitions": True, "maxNesting": 2 * MAX_DEPTH + 2}
    library = MarkdownIt("commonmark", options)
    # Within a line it loses nothing by its own limit, and a higher one makes brackets slow.
    library.core.ruler.before("inline", "limit", lambda _: library.options.update(maxNesting=20))
    ends_these = ["paragraph", "reference", "blockquote"]
    library.block.ruler.at("html_block", _closed_html_block, {"alt": ends_these})
    return library.enable(["table", "strikethrough"]).disable("code")


def _without_front_matter(source: str, left_out: Counter[str]) -> str:
    if not (found := _FRONT_MATTER.match(source)) or not (found[1] == "+++" or _is_yaml(found[2])):
        return source
    left_out["in metadata"] += len(found[2].split())
    return "\n" * found[0].count("\n") + source[found.end() :]


def _is_yaml(text: str) -> bool:
    """Whether the text is keys with values, and not a section between two rules."""
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        return not text.startswith("\n") and isinstance(yaml.compose(text), yaml.MappingNode)
    return False


def _last_ends(text: str) -> dict[str, int]:
    """Where each element is closed for the last time."""
    return {(found[1] or "!--").lower(): found.start() for found in _END_TAG.finditer(text)}


def _closed_html_block(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """The library's rule, except that a tag which is never closed starts a paragraph."""
    start = state.bMarks[first] + state.tShift[first]
    tag = _TAG.match(state.src, start)
    if not tag or not (tag[1] or state.env["last_ends"].get(tag[2].lower(), -1) > start):
        return False
    return html_block(state, first, last, silent)


def _keep_dropped_prose(tokens: list[Token], lines: list[str], library: MarkdownIt) -> None:
    """Make HTML of the prose that the library would not show: a row's cells beyond the header's
    width, a fenced admonition, and a line such as `[Ana]: No.`, which it takes to define a link."""
    cells: list[str] = []
    for token in tokens:
        start, end = token.map or (0, 0)
        if token.type == "tr_open":
            cells = escapedSplit(lines[start].lstrip("> \t").removeprefix("|"))[::-1]
        elif token.type in ("td_close", "th_close"):
            del cells[-1:]
        elif token.type == "tr_close":
            _make_html(token, "td", map(library.renderInline, reversed(cells)))
        elif token.type == "fence" and (name := _FENCED_ADMONITION.match(token.info)):
            parts = [token.info[name.end() :], token.content]
            _make_html(token, "p", map(library.renderInline, parts))
        elif token.type == "definition":
            text = "\n".join(line.lstrip("> ") for line in lines[start:end])
            _make_html(
                token, "div", [] if _ADDRESS.search(token.meta["url"]) else [escapeHtml(text)]
            )


def _make_html(token: Token, tag: str, parts: Iterable[str]) -> None:
    token.type, token.content = "html_block", "".join(f"<{tag}>{x}</{tag}>" for x in parts)


def _adapt(token: Token, line: int) -> None:
    if token.nesting > 0:
        token.attrSet(SOURCE_LINE, line)
    if token.tag == "p":
        token.tag = "div"  # which leaves it to the segmenter whether a sentence ends
    elif token.type == "hr":
        _make_html(token, "div", [token.markup])
    if token.type == "html_block":
        ends = _last_ends(token.content)
        kept = _RAW_TAG.sub(
            lambda x: x[0] if ends.get(x[1].lower(), -1) > x.start() else x[0].strip("<!->"),
            token.content,
        )
        token.content = f'<meta {SOURCE_LINE}="{line}">{kept}'
    closed: set[str] = set()
    for part in reversed(token.children or ()):
        if part.type == "text":
            part.content = _GITHUB_MARKS.sub("", part.content)
        elif part.type == "html_inline" and (tag := _TAG.match(part.content)):
            is_end, name, rest = tag[1], tag[2].lower(), tag[3]
            if is_end:
                closed.add(name)
            elif name not in closed and name not in _NEEDS_NO_END and name != "!--":
                # An unclosed tag is a mention or a placeholder, unless it has real attributes.
                is_real = "=" in rest or rest.endswith("/")
                words = name * bool(_RAW_TAG.match(part.content)) if is_real else tag[2] + rest
                part.content = f'<span style="display: inline-block">{escapeHtml(words)}</span>'
