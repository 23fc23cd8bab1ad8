import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdp_gnn.data_utils import SdpError, read, write
from sdp_gnn.data_utils.formats import read_all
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
    "capitals": as_csv([["id", " TEXT ", "by"], *ROWS[1:]]),
    "the header again": as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_records_as_people_save_them(tmp_path, way):
    assert summary(read_all(save(tmp_path, SAVED[way]), field="text")) == EXPECTED


def test_in_a_table_of_one_column_a_comma_is_text(tmp_path):
    reader = read_all(save(tmp_path, 'text\nYes, go.\n"No, stay."\n'), field="text")
    assert [sentence.text for sentence in reader] == ["Yes, go.", "No, stay."]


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
        ('{"text": "Go."}\n{"body": "x"}\n{"text": "Stay."}', ":2: .* no field 'text'.*: body"),
        ('{"text": "Go."}\n\n{"text": null}\n{"text": "Stay."}', ":3: the field 'text' is null"),
        ("n,text\n1,Go.\n2,Yes, sir\n3,Stay.\n", ":3: 3 cells, but the header has 2"),
        ('n,text\n1,Go.\n2,"Yes" sir\n3,Stay.\n', ":3: .* not valid CSV"),
        ('n,text\n1,Go.\n3,Stay.\n4,"Never\nclosed\n', ":4: this record, to line 5"),
        (b"n,text\n1,Go.\n\xe9,Yes.\n3,Stay.\n", ":3: byte 0xE9 is not UTF-8"),
    ],
)
def test_a_bad_record_is_named_or_skipped(tmp_path, content, message):
    path = save(tmp_path, content)
    with pytest.raises(SdpError, match=f"input{message}"):
        list(read_all(path, field="text"))
    reader = read_all(path, field="text", skip_invalid=True, salvage=True)
    assert ([sentence.text for sentence in reader], reader.n_skipped) == (["Go.", "Stay."], 1)


def test_a_forgotten_or_mistaken_field_gets_the_choices(tmp_path, caplog):
    with pytest.raises(SdpError, match="--field, one of: id, text, by"):
        read_all(save(tmp_path, SAVED["json lines"]))
    with pytest.raises(SdpError, match="one of: id, text, by"):
        list(read_all(save(tmp_path, SAVED["commas"]), field="body"))
    read_all(save(tmp_path, SAVED["commas"], "a.csv"))
    assert "Give --field" in caplog.text


def test_a_folder_is_one_stream_with_unique_ids(tmp_path, caplog):
    (tmp_path / "b").mkdir()
    for name in ("a b.txt", "b/a b.txt", ".hidden"):
        save(tmp_path, "Dogs bark.", name)
    save(tmp_path, "%PDF-1.4", "c.pdf")
    with pytest.raises(SdpError, match="a PDF"):
        list(read_all(tmp_path))
    with caplog.at_level("INFO", "sdp_gnn"):
        caplog.clear()
        reader = read_all([tmp_path], skip_invalid=True)
        assert (reader.format, [s.id for s in reader]) == ("text", ["a_b-1", "a_b.2-1"])
    assert (caplog.text.count("read as text"), caplog.text.count("c.pdf")) == (1, 1)


def test_a_corpus_keeps_its_ids_until_they_repeat(tmp_path):
    path = save(tmp_path, SDP, "a.sdp")
    ids = [sentence.id for sentence in read_all([path, path])]
    assert (ids[0], ids[3], len(set(ids))) == ("20000001", "a.2-20000001", 6)


def test_a_missing_file_is_noticed_before_any_work(tmp_path):
    with pytest.raises(SdpError, match="absent: cannot read"):
        read_all([save(tmp_path, TEXT), tmp_path / "absent"])
