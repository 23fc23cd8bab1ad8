import csv
import gzip
import io
import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdp_gnn.data_utils.documents.tables import table_records
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import TextFile
from sdp_gnn.data_utils.formats import read, read_all, write
from tests.data_utils.formats.samples import SDP, TEXT, save

ROWS = [["id", "text", "by"], ["7", 'Dogs bark, "Al" said.\nCats do not.', "Zoë"], ["8", "Go.", ""]]
EXPECTED = [
    ("1-1", 'Dogs bark, "Al" said.', {"id": "7", "by": "Zoë"}),
    ("1-2", "Cats do not.", {"id": "7", "by": "Zoë"}),
    ("2-1", "Go.", {"id": "8", "by": ""}),
]


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def summary(reader):
    return [(sentence.id, sentence.text, sentence.record) for sentence in reader]


SAVED = {
    "json lines": "".join(json.dumps(dict(zip(ROWS[0], r, strict=True))) + "\n" for r in ROWS[1:]),
    "commas": as_csv(ROWS),
    "semicolons and a mark": "\ufeffsep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "unicode text": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "a title and empty rows": as_csv([["News", "", ""], [], ROWS[0], [""] * 3, *ROWS[1:], []]),
    "a last empty column": as_csv([*row, ""] for row in ROWS),
    "a title of as many cells": "Saved,2024-05-01,09:30\n" + as_csv(ROWS),
    "capitals": as_csv([["id", " TEXT ", "by"], *ROWS[1:]]),
    "a title like the field": as_csv([["Text", "", ""], *ROWS]),
    "a bare title like the field": as_csv([["Text"], [], *ROWS], delimiter=";"),
    "spaces": 'id, text, by\n7, "Dogs bark, ""Al"" said.\nCats do not.", Zoë\n8, Go., ',
    "the header again": as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_records_as_people_save_them(tmp_path, way):
    assert summary(read_all(save(tmp_path, SAVED[way]), field="text")) == EXPECTED
    name = "a.jsonl" if way == "json lines" else "a.csv"
    assert summary(read(save(tmp_path, SAVED[way], name))) == EXPECTED


def test_in_a_table_of_one_column_a_delimiter_is_text(tmp_path):
    reader = read_all(save(tmp_path, 'text\nYes, go.\nfax|text\n"No, stay."\n'), field="text")
    assert [sentence.text for sentence in reader] == ["Yes, go.", "fax|text", "No, stay."]


@settings(max_examples=25)
@given(cell=st.text('a,;"\n\t é#', max_size=6).map(str.strip), delimiter=st.sampled_from(",;\t"))
def test_any_cell_comes_through_to_the_output(tmp_path_factory, cell, delimiter):
    folder = tmp_path_factory.mktemp("cells")
    path = save(folder, as_csv([["note", "text"], [cell, "a b"]], delimiter=delimiter))
    for name in ("out.jsonl", "out.conllu"):
        write(read_all(path, field="text", format="tokens"), folder / name)
    assert next(read(folder / "out.jsonl")).record == {"note": cell}
    shown = next(read(folder / "out.conllu")).extras.comments[-1].removeprefix("# meta::note = ")
    assert shown == cell or json.loads(shown) == cell


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "Go."}\n{"text": \n{"text": "Stay."}', ":2: not valid JSON"),
        ('{"text": "Go."}\n\n{"text": [1]}\n{"text": "Stay."}', ":3: the field 'text' is a list"),
        ("n,text\n1,Go.\n2,Yes, sir\n3,Stay.\n", ":3: 3 cells, but the header has 2"),
        ('n,text\n1,Go.\n2,"Yes" sir\n3,Stay.\n', ":3: .* not valid CSV"),
        ('n,text\n1,Go.\n2,"Never closed\n3,Stay.\n', ":3: .* not valid CSV"),
        (b"n,text\n1,Go.\n\xe9,Yes.\n3,Stay.\n", ":3: byte 0xE9 is not UTF-8"),
    ],
)
def test_a_bad_record_is_named_or_skipped(tmp_path, content, message):
    path = save(tmp_path, content)
    with pytest.raises(SdpError, match=f"input{message}"):
        list(read_all(path, field="text"))
    reader = read_all(path, field="text", skip_invalid=True, salvage=True)
    assert ([sentence.text for sentence in reader], reader.n_skipped) == (["Go.", "Stay."], 1)


@pytest.mark.parametrize("skip_invalid", [False, True])
@pytest.mark.parametrize("field", [None, "body"])
@pytest.mark.parametrize("content", ["id,note\n1,Go.\n", '{"id": 1, "note": "Go."}'])
def test_a_forgotten_or_mistaken_field_gets_the_choices(tmp_path, content, field, skip_invalid):
    with pytest.raises(SdpError, match="one of: id, note"):
        list(read_all(save(tmp_path, content), field=field, skip_invalid=skip_invalid))


def cells(tmp_path, content, name):
    reader = read_all(save(tmp_path, content, name), field="text", format="lines")
    return [(sentence.id, sentence.offset, sentence.text) for sentence in reader]


CELLS = st.lists(st.text('ab "', min_size=1, max_size=5).map(str.strip).filter(bool), max_size=5)


@given(CELLS.map(lambda texts: [*texts, '"No" is text']))
def test_tsv_as_scripts_write_it(tmp_path_factory, texts):
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    found = cells(tmp_path_factory.mktemp("tsv"), content, "a.tsv")
    assert found == [(f"{n}-1", 0, text) for n, text in enumerate(texts, start=1)]


@given(CELLS, st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_tsv_as_spreadsheets_quote_it(tmp_path_factory, texts, quoting):
    rows = [["id", "text"], *enumerate(texts), [9, "a\nb"]]
    content = as_csv(rows, delimiter="\t", quoting=quoting)
    found = cells(tmp_path_factory.mktemp("tsv"), content, "a.tsv")
    assert [text for _, _, text in found] == [*texts, "a", "b"]


BITS = [*'a ,;|\t"\n12#', "text", "\n2,", "\n(a)\t"]
NAMES = ["|text|", ",text,", ";text;"]  # under a lone header, these could be one under a title


def test_a_table_that_csv_wrote_is_read_as_it_was_written():
    random = Random(0)
    for _ in range(1500):
        names = random.sample(["id", "Any note?", "2020", 'a "b"'], random.randrange(4))
        names.insert(random.randint(0, len(names)), "text")
        bits = BITS + NAMES * (len(names) > 1)
        rows = [
            ["".join(random.choices(bits, k=random.randrange(5))) + "x" for _ in names]
            for _ in range(random.randint(1, 6))
        ]
        title = random.choice([[], [["Survey"]], [["Survey"], []]])
        content = as_csv(
            [*title, names, *rows],
            delimiter=random.choice(",;\t|"),
            quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        )
        lines = TextFile("a", content=io.BytesIO(content.encode())).numbered("")
        found = [record for _, record in table_records(lines, "a", "text")]
        assert found == [dict(zip(names, row, strict=True)) for row in rows], content


def test_real_text_saved_as_tsv_keeps_every_row(shared, tmp_path):
    treebank = read(shared / "corpora" / "ud-english-ewt" / "en_ewt-ud-dev.conllu.gz")
    rows = [(sentence.id, sentence.text) for sentence in treebank]
    path = save(tmp_path, "id\ttext\n" + "".join(f"{a}\t{b}\n" for a, b in rows), "a.tsv")
    assert [(s.record["id"], s.text) for s in read_all(path, field="text", format="tokens")] == rows


def test_a_cell_that_says_text_is_no_header(tmp_path):
    with pytest.raises(SdpError, match="one of: id, body, type"):
        cells(tmp_path, "id,body,type\n1,Go.,image\n2,Stay.,text\n3,Run.,text\n", "a.csv")


def test_half_an_emoji_does_not_cost_its_record(tmp_path):
    content = json.dumps({"text": "Go 😀 \ud83d"})
    assert cells(tmp_path, content, "a.jsonl") == [("1-1", 0, "Go 😀 \ufffd")]


def test_a_cell_that_takes_in_many_rows_is_announced(tmp_path, caplog):
    content = 'id,text\na,"Good.\n' + "b,Ben left.\n" * 10 + 'c,It is 15"\n'
    assert {id.split("-")[0] for id, _, _ in cells(tmp_path, content, "a.csv")} == {"1"}
    assert "a.csv:2: a quoted cell takes in 12 lines" in caplog.text


@pytest.mark.parametrize(
    ("content", "offset"),
    [
        ('id,text,"Any other\ncomments?"\n1,"Yes, go.",no\n', 0),
        ('id, text\n1, "Yes, go."\n', 0),
        ("id;text\n1;  Yes, go.\n", 2),
    ],
)
def test_spans_index_the_cell(tmp_path, content, offset):
    assert cells(tmp_path, content, "a.csv") == [("1-1", offset, "Yes, go.")]


def test_entities_and_tags_in_a_cell_are_undone_and_spans_still_index_it(tmp_path):
    cell = '<p>It <del>surely </del>wasn&amp;#39;t <a href="/?a&b">caf&eacute;</a></p>A <name> &c;'
    first, second = read(save(tmp_path, as_csv([["text"], [cell]]), "a.csv"))
    assert first.forms == ["It", "was", "n’t", "café"]
    assert [cell[slice(*x.span)] for x in first.tokens] == [
        "It",
        "was",
        "n&amp;#39;t",
        "caf&eacute;",
    ]
    assert first.text.split() == ["It", "wasn&amp;#39;t", "caf&eacute;"]
    assert (second.text, second.offset) == ("A <name> &c;", cell.index("A <"))


@pytest.mark.parametrize(
    "cell",
    [
        "It did **not** go",
        "\x1b[1;32mIt did not\x1b[0m go",
        "It did <del><b>indeed</b> </del>n&#111t go",
        "It did <ABBR lang>not</abbr> go<o:p></o:p>",
        "It did <!-- <b>yet</b> --><font size=2>not go<br/ >",
    ],
)
def test_markup_in_a_cell_is_no_word(tmp_path, cell):
    [sentence] = read(save(tmp_path, as_csv([["text"], [cell]]), "a.csv"))
    assert sentence.forms == ["It", "did", "not", "go"]


@pytest.mark.parametrize(
    "cell", ["If a<b and c=1 or b>c go", "Ask <Name of Buyer> or <ana@example.org>"]
)
def test_angle_brackets_that_are_no_tags_stay_in_a_cell(tmp_path, cell):
    sentences = read(save(tmp_path, as_csv([["text"], [cell]]), "a.csv"))
    assert "".join(form for each in sentences for form in each.forms) == cell.replace(" ", "")


def test_nested_missing_and_long_fields(tmp_path, caplog):
    long = "x" * 501
    posts = [{"body": "Go.", "by": "Al"}, {"body": None}, {}, {"body": float("nan")}]
    records = [{"post": post, "n": float("inf"), "html": long, "raw": long} for post in posts]
    path = save(tmp_path, "\n".join(map(json.dumps, records)))
    reader = read_all(path, field="post.body", keep=["raw"])
    assert summary(reader) == [("1-1", "Go.", {"post": {"by": "Al"}, "n": None, "raw": long})]
    with caplog.at_level("INFO", "sdp_gnn"):
        reader.report()
    assert "characters: html." in caplog.text
    assert "Records: 4 read, 3 empty, 0 skipped." in caplog.text


def test_a_folder_is_one_stream_with_unique_ids(tmp_path, caplog):
    folder, elsewhere = tmp_path / "data", tmp_path / "elsewhere"
    for place in (folder, elsewhere):
        place.mkdir()
        save(place, "Dogs bark.", "a b.txt")
    (folder / "link").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(folder)
    for name in (".hidden", "a b.txt~", "README.md", "logo.PNG"):
        save(folder, "Cats purr.", name)
    with caplog.at_level("INFO", "sdp_gnn"):
        reader = read_all(folder)
        assert (reader.format, [s.id for s in reader]) == ("text", ["a_b-1", "a_b.2-1"])
    assert [caplog.text.count(x) for x in ("README.md", "logo.PNG")] == [1, 1]
    with pytest.raises(SdpError, match=r"a \.png file cannot be read"):
        read(folder / "logo.PNG")


@pytest.mark.parametrize("name", ["a.conllu", "out.jsonl", "out.sdp.gz"])
def test_a_parse_beside_its_text_is_not_read_twice(tmp_path, name):
    write(read(save(tmp_path, "The dogs <b>bark</b>. Cats purr.", "a.html")), tmp_path / name)
    save(tmp_path, SDP, "other.sdp")
    paths = [Path(sentence.path).name for sentence in read_all(tmp_path)]
    assert paths == ["a.html"] * 2 + ["other.sdp"] * 3


def test_a_cut_off_file_costs_itself_alone(tmp_path):
    records = "".join(json.dumps({"text": f"Go {n * n}."}) + "\n" for n in range(500))
    save(tmp_path, gzip.compress(records.encode())[:-200], "a.jsonl.gz")
    save(tmp_path, '{"text": "Stay."}', "b.jsonl")
    with pytest.raises(SdpError, match="cut short"):
        list(read_all(tmp_path))
    texts = [sentence.text for sentence in read_all(tmp_path, skip_invalid=True)]
    assert (texts[0], texts[-1]) == ("Go 0.", "Stay.")


def test_a_corpus_keeps_its_ids_until_they_repeat(tmp_path):
    path = save(tmp_path, SDP, "a.sdp")
    ids = [sentence.id for sentence in read_all([path, path])]
    assert (ids[0], ids[3], len(set(ids))) == ("20000001", "a.2-20000001", 6)


def test_a_missing_file_is_noticed_before_any_work(tmp_path):
    with pytest.raises(SdpError, match="absent: cannot read"):
        read_all([save(tmp_path, TEXT), tmp_path / "absent"])


@pytest.mark.parametrize("keep", ["url", "url, raw", ["url"]])
def test_one_name_to_keep_needs_no_list(tmp_path, caplog, keep):
    record = {"text": "Go.", "url": "x" * 501, "raw": "", "u": "x" * 501}
    reader = read_all(save(tmp_path, json.dumps(record)), field="text", keep=keep)
    assert [sentence.record for sentence in reader] == [{"url": "x" * 501, "raw": ""}]
    reader.report()
    assert "no record has" not in caplog.text


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        (
            'id\ttext\tby\n1\t"No.\tA\n2\tNo.\tA\n3\tGo."\tJo\n4\tYes.\n5\t"Go," I said.\tJo\n',
            ['"No.', "No.", 'Go."', "Yes.", '"Go," I said.'],
        ),
        ('id,text\n1, "Yes, go."\n2,Hello, you\n3, "No, stay."\n', ["Yes, go.", None, "No, stay."]),
        ('id,text,by\n1, "Yes, go.",Al\n2, "No, stay."\n', ["Yes, go.", "No, stay."]),
    ],
    ids=["unquoted", "a wide row", "a short row"],
)
def test_one_ragged_row_does_not_change_how_the_others_are_quoted(tmp_path, table, texts):
    lines = TextFile(save(tmp_path, table, "a.csv")).numbered("")
    records = [record for _, record in table_records(lines, "a.csv", "text")]
    assert [None if isinstance(x, str) else x["text"] for x in records] == texts


def test_the_marks_of_a_sentences_start_and_end_do_not_strike_it_out(tmp_path):
    [sentence] = read(save(tmp_path, '{"text": "<s>The board left.</s>"}\n', "a.jsonl"))
    assert sentence.text == "The board left."
