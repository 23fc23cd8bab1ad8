import re
from collections import Counter
from itertools import count
from random import Random
from textwrap import indent

import pytest

from sdp_gnn import SdpError, read, read_all
from sdp_gnn.data_utils.documents.markup import without_markup
from sdp_gnn.data_utils.documents.text import Document
from tests.data_utils.formats.samples import save

HTML = """<!doctype html>
<html><head><title>Notes</title><style>p { color: red }</style>
<body><h1>Alder buys Birchwood<sup><a href="#n">1</a></sup></h1>
<script>if (a < b) load("<p>Go.</p>")</script>
<p>The board <b>didn&#8217;t</b> <del>ever</del> approve<!-- yet -->
   the <a href="/plan">plan</a>
<pre><code>server restarts workers</code></pre><div hidden>Ben left.</div>
<ul><li>keep pets<ul><li><p>feed them</ul></ul>
<table><tr><td>apples<td>12<td>sold</table>
"""
MARKDOWN = """---
title: Notes
---
# Alder buys Birchwood

The board **didn&#8217;t** ~~ever~~ approve ![a logo](a.png) the [plan](https://example.org/plan)


```
server restarts workers
```

- keep pets
  - feed them

| apples | 12 | sold |
|---|---|---|
"""
BLOCKS = ["Alder buys Birchwood", "The board didn’t approve the plan", "• keep pets", "◦ feed them"]
BLOCKS += ["apples", "12", "sold"]


@pytest.mark.parametrize(
    ("content", "name", "lines"),
    [
        (HTML, "a.HTM", [3, 5, 8, 8, 9, 9, 9]),
        (HTML, "page", [3, 5, 8, 8, 9, 9, 9]),
        (MARKDOWN, "a.md", [4, 6, 13, 14, 16, 16, 16]),
    ],
)
def test_blocks_end_sentences_and_spans_index_the_visible_text(tmp_path, content, name, lines):
    found, visible = list(read(save(tmp_path, content, name))), "\n\n".join(BLOCKS)
    assert [(s.text, s.line) for s in found] == list(zip(BLOCKS, lines, strict=True))
    assert all(visible.startswith(s.text, s.offset) for s in found)
    assert found[1].forms[2:4] == ["did", "n’t"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("<title>News</title><main><h1>Home</h1>Ben left.</main>", "a.html"),
        ("<html><body><p>Home</p></body></html><p>Ben left.", "a.html"),
        ('<body style="display: none">Home<iframe>No frames.</iframe><p>Ben left.', "a.html"),
        ("<nav><a>Home</a> <a>Ben left.</a></nav>", "a.html"),
        ("<div><a>Home</a><a>Ben left.</a></div>", "a.html"),
        ("> [!NOTE]\n> Home[^1]\n\n[^1]: Ben left.", "a.md"),
        ("<title/><script src='a.js'/><h1>Home</h1>Ben left.", "a.xhtml"),
        (
            "<div hidden>Go</div><style>.a { text-decoration: line-through }</style>"
            "<h1>Home</h1>Ben <b class=a>never </b>left.",
            "a.html",
        ),
        ("<svg><text>Home</text></svg><textarea>Ben left.</textarea>", "a.html"),
        ("<div><template shadowrootmode=open><h1>Home</h1></template></div>Ben left.", "a.html"),
        (":::tip Home\nBen left.\n:::\n", "a.md"),
        ("<!-- a\n\nremark -->\n<h1>Home</h1>\n\n<a name='b'>Ben left.", "a.md"),
    ],
)
def test_what_a_reader_sees_is_neither_lost_nor_run_together(tmp_path, content, name):
    assert [s.text for s in read(save(tmp_path, content, name))] == ["Home", "Ben left."]


def test_a_tag_that_markdown_only_mentions_is_a_word(tmp_path):
    path = save(tmp_path, "- [x] Use a <script> tag.\n\nBen <b>left</b>.", "a.md")
    assert [sentence.text for sentence in read(path)] == ["• Use a script tag.", "Ben left."]


def test_a_field_may_hold_html(tmp_path):
    path = save(
        tmp_path, '{"body": "<p></p>"}\n{"body": "Go <i>now</i>.<br><br>Stay"}\n{"body": ""}'
    )
    reader = read_all(path, field="body", format="html")
    assert [(s.id, s.line, s.text) for s in reader] == [("2-1", 2, "Go now."), ("2-2", 2, "Stay")]
    assert reader.n_empty_records == 2


def test_a_page_in_a_legacy_encoding_is_refused_at_its_line(tmp_path):
    with pytest.raises(SdpError, match=r"a\.html:2: byte 0xE9"):
        list(read(save(tmp_path, "<p>\ncafé".encode("latin-1"), "a.html")))


@pytest.mark.parametrize("encoding", ["windows-1252", "shift_jis", "koi8-r", "utf-16"])
def test_a_page_is_decoded_as_it_declares(tmp_path, encoding):
    text = "Ben left °."
    path = save(tmp_path, f'<html><meta charset="{encoding}"><p>{text}'.encode(encoding))
    assert [sentence.text for sentence in read(path)] == [text]


def test_xhtml_is_decoded_as_its_first_line_declares(tmp_path):
    content = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<html><p>The café shut.'
    [sentence] = read(save(tmp_path, content.encode("latin-1"), "a.xhtml"))
    assert sentence.text == "The café shut."


def test_lines_are_counted_without_end(tmp_path):
    path = save(tmp_path, "\n" * 70_000 + "<p>Go.\n<pre>Stay.\n\nRun.</pre>", "a.html")
    assert [sentence.line for sentence in read(path)] == [70_001, 70_002, 70_004]


def visible(source, format):
    left_out = Counter()
    return "".join(without_markup(Document([source], format, "a"), left_out).pieces), left_out


@pytest.mark.parametrize(
    ("nested", "format", "limit"),
    [
        (lambda n: "<div>" * (n - 2) + "Go", "html", 500),
        (lambda n: "- " * n + "Go", "markdown", 100),
        (lambda n: "> " * n + "Go", "markdown", 100),
    ],
)
def test_nesting_is_read_up_to_its_limit_and_refused_beyond(nested, format, limit):
    assert visible(nested(limit), format)[0].split()[-1] == "Go"
    for depth in (limit + 1, 50 * limit):
        with pytest.raises(SdpError, match=f"a:1: .* nested more than {limit} deep"):
            visible(nested(depth), format)


PLAIN = "The firm exam-\nined it in\n\n2019. It did not\n\n-----\n\naccept the\n\n12\n\nplan."


@pytest.mark.parametrize(
    ("source", "format"),
    [
        (PLAIN, "markdown"),
        (indent(PLAIN, "> ", lambda line: True), "markdown"),
        (indent(PLAIN, "    "), "markdown"),
        (f"<pre>{PLAIN}</pre>", "html"),
        (PLAIN.replace("\n", " <br/>\n"), "html"),
        (PLAIN.replace("\n\n", "<div>").replace("\n", "<br>"), "html"),
    ],
)
def test_the_segmenter_gets_the_layout_of_the_plain_text(source, format):
    assert visible(source, format)[0] == f"{PLAIN}\n\u2029"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Do not press<button>Delete</button>twice", "Do not press Delete twice"),
        ("not<span style='display: inline-block'>now</span>", "not now"),
        ("<div style='display:inline'>T</div><div style='DISPLAY: inline'>he", "The"),
        ("1<sup>st</sup> of 2<sup>a</sup> and 3<sup>4 x</sup>", "1st of 2 a and 3 4 x"),
        ("10<span style='vertical-align: super'><b>-3</b></span>", "10⁻³"),
        ("<sup>a</sup>12 and <sup>1</sup>2019", "a 12 and ¹ 2019"),
        ("<div>It <a>did not</a><a> go</a> to <a>A</a><a>B</a></div>", "It did not go to A B"),
        ("Go,<b style='display: inline-block'>now</b>(<button>OK</button>).", "Go, now (OK)."),
        ("H<sub>2</sub>O and 101<sub>2</sub>", "H2O and 101 2"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math>", "10 6"),
    ],
)
def test_what_stands_in_a_line(source, text):
    assert visible(source, "html")[0] == f"{text}\n\u2029"


# A page is made of these, in which * stands for further parts. Each says what becomes of its words.
SHOWN, COUNTED, UNSEEN = "shown", "counted", "unseen"
PARTS = {
    **{f"<{x}>*</{x}>": SHOWN for x in ["div", "span", "section", "blockquote", "details", "x-y"]},
    **{f"<{x}>@</{x}>": SHOWN for x in ["p", "h2", "pre", "textarea", "button", "code", "xmp"]},
    **{f"{x}*": SHOWN for x in ["<embed hidden>", "<img hidden>", "<br>", "</body>", "<!-- -->"]},
    "<ul><li>*<li>*</ul>": SHOWN,
    "<table><tr><td>*<td>*</table>": SHOWN,
    "<div hidden>*</div>": COUNTED,
    "<del>@</del>": COUNTED,
    "<pre><code>@</code></pre>": COUNTED,
    "<noframes>@</noframes>": COUNTED,
    "<select><option>@</select>": COUNTED,
    "<style scoped>@</style>": UNSEEN,
    "<script>@ '<p>'</script>": UNSEEN,
}
MARKDOWN_PARTS = {
    **dict.fromkeys(["@", "# @", "- @", "    @", "\t@", "> @", "1. @", "!!! note\n    @"], SHOWN),
    **dict.fromkeys(["@ <title> @", "<Title of @> @", "@ <script a=b> @", "<style> @"], SHOWN),
    **dict.fromkeys(["<!-- @", "<div>\n<textarea> @\n</div>", "|@|@|\n|-|-|", "---"], SHOWN),
    **dict.fromkeys(["|@|\n|-|\n|@|@|@", "> @|@\n> -|-\n> |||@", "[@]: @.", "@<i>@"], SHOWN),
    **dict.fromkeys(["```{note} @\n@\n\n@\n```", "~~~ad-tip\n@\n~~~", ":::{tip} @\n:::"], SHOWN),
    "[@]: https://example.org/@": UNSEEN,
    **dict.fromkeys(["```\n@\n```", "~~@~~"], COUNTED),
}


@pytest.mark.parametrize(("parts", "format"), [(PARTS, "html"), (MARKDOWN_PARTS, "markdown")])
def test_each_word_of_a_generated_page_is_read_or_counted(parts, format):
    random, numbers = Random(0), count()

    def page(depth, outer, fates):
        def fill(found):
            if found[0] == "*" and depth:
                return page(depth - 1, fate, fates)
            fates[word := f"w{next(numbers)}"] = fate
            return f" {word} " if format == "html" else word

        made = []
        for part in random.choices(list(parts), k=random.randint(1, 5)):
            fate = outer if parts[part] == SHOWN else parts[part]
            made.append(re.sub("[*@]", fill, part))
        return "\n\n".join(made)

    for _ in range(150):
        text, left_out = visible(source := page(2, SHOWN, fates := {}), format)
        assert re.findall(r"\bw\d+\b", text) == [x for x in fates if fates[x] == SHOWN], source
        assert left_out.total() == list(fates.values()).count(COUNTED), source


def test_the_last_line_counts_what_was_left_out(sdp, tmp_path):
    path = save(tmp_path, "Ben ~~never~~ left.\n\n```\nrun it now\n```", "a.md")
    for command in (["check", path], ["convert", path, "-"]):
        assert sdp(*command).err == "Words left out: 3 in code, 1 struck out.\n"


def test_a_page_that_was_saved_as_utf8_is_read_so_whatever_it_still_declares(tmp_path):
    text = "The café “opened”."
    path = save(tmp_path, f'<meta charset="iso-8859-1"><p>{text}'.encode(), "a.html")
    assert [sentence.text for sentence in read(path)] == [text]


def test_a_carriage_return_in_preformatted_text_is_a_space(tmp_path):
    path = save(tmp_path, "<pre>We left.&#13;They came.&#13;It rained.</pre>", "a.html")
    assert [sentence.text for sentence in read(path)] == ["We left.", "They came.", "It rained."]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("---\ntitle: Kim quits\nauthor: Lee\n\n---\n\nWe left.\n", "We left."),
        ("| a |\r|---|\r| b | c |\r", "a b c"),
    ],
    ids=["a blank line in front matter", "a table with old line ends"],
)
def test_markdown_as_people_type_it(source, words):
    assert visible(source, "markdown")[0].split() == words.split()
