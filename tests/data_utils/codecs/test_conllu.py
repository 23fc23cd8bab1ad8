import re
from dataclasses import replace

import pytest

from sdp_gnn.data_utils.documents.segments import Segment
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.sentence import Edge
from tests.data_utils.formats.samples import CONLLU, save, table

PLUS = table("""
    # global.columns = ID FORM MY:NER UPOS
    # sent_id = 1
    1-2 Al's _ _
    1 Al B-PER PROPN
    2 's O AUX

    1 Go O VERB
""")


def test_plus_is_read_by_its_columns_and_written_back(tmp_path, caplog):
    reader = read(path := save(tmp_path, PLUS))
    assert (reader.format, [t.tag for t in next(reader).tokens]) == ("conllup", ["PROPN", "AUX"])
    write(read(path), tmp_path / "out")
    assert (tmp_path / "out").read_text() == PLUS
    write(read(path), tmp_path / "out.conllu")
    assert read(tmp_path / "out.conllu").format == "conllu"
    assert "Plus's own columns (2 sentences)" in caplog.text


def test_a_parse_adds_the_columns_that_it_needs(tmp_path):
    parsed = (s.with_graph([Edge(0, 1, "root")]) for s in read(save(tmp_path, PLUS)))
    write(parsed, tmp_path / "out")
    assert (tmp_path / "out").read_text() == table("""
        # global.columns = ID FORM MY:NER UPOS DEPS MISC
        # sent_id = 1
        1-2 Al's _ _ _ _
        1 Al B-PER PROPN 0:root _
        2 's O AUX _ _

        1 Go O VERB 0:root _
    """)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLUS.replace("\tB-PER", ""), ":4: 3 tab-separated columns, but global.columns names 4"),
        (PLUS.replace("FORM", "WORD"), ":1: global.columns lacks FORM"),
        (CONLLU.replace("1-2", "2-1"), ":4: the range 2-1 runs backwards"),
        (CONLLU.replace("1-2", "1-8"), ":4: the range 1-8 runs past the last word"),
        (CONLLU.replace("1-2", "1-1"), ":4: the range 1-1 covers one word"),
        (CONLLU.replace("1-2", "2-3"), ":4: the range 2-3 does not stand just before word 2"),
        (CONLLU.replace("\n2\t", "\n2-3" + "\t_" * 9 + "\n2\t"), ":6: the range 2-3 overlaps"),
        (CONLLU.replace("6.1", "9.1"), ":11: the empty node 9.1 follows word 9"),
    ],
    ids=range(8),
)
def test_faults(tmp_path, content, message):
    with pytest.raises(SdpError, match=re.escape(message)):
        list(read(save(tmp_path, content)))


def test_spans_are_read_back_and_still_index_the_text(tmp_path, caplog):
    text = "Rain fell.\n\nThe  dog\nbarked, twice."
    write(sentences := list(read(save(tmp_path, text))), tmp_path / "a.conllu")
    for before, after in zip(sentences, read(tmp_path / "a.conllu"), strict=True):
        assert [token.span for token in after.tokens] == [token.span for token in before.tokens]
        assert (after.offset, after.text) == (before.offset, before.text.replace("\n", " "))
    write(map(replace, read(tmp_path / "a.conllu")), tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_text() == (tmp_path / "a.conllu").read_text()
    write(read(tmp_path / "a.conllu"), tmp_path / "a.mrp")
    assert list(read(tmp_path / "a.mrp"))[1].tokens[1].span == (17, 20)
    assert "MISC" not in caplog.text


class DoNot:
    """A segmenter for the text "don'tGo"."""

    def split(self, text):
        return [Segment(["do", "n't"], [(0, 2), (2, 5)], [(0, 1)]), Segment(["Go"], [(5, 7)], [])]


def test_a_multiword_tokens_spacing_is_on_its_row(tmp_path):
    write(read(save(tmp_path, "don'tGo"), segmenter=DoNot()), tmp_path / "out")
    misc = [line.split("\t")[-1] for line in (tmp_path / "out").read_text().split("\n")[2:5]]
    assert misc == ["SpaceAfter=No|TokenRange=0:5", "TokenRange=0:2", "TokenRange=2:5"]


class AtEveryStop:
    """A segmenter that ends a sentence at each full stop, whatever follows."""

    def split(self, text):
        sentences = (found.span() for found in re.finditer(r"[^.]+\.", text))
        words = [list(re.compile(r"\w+|\S").finditer(text, *span)) for span in sentences]
        return [Segment([x[0] for x in own], [x.span() for x in own], []) for own in words]


def test_forms_and_spacing_spell_the_raw_text(tmp_path):
    text = "Yes, go.Then stay. We did."
    write(read(save(tmp_path, text), segmenter=AtEveryStop()), tmp_path / "out")
    sentences = list(read(tmp_path / "out"))
    words = [t.form + " " * ("SpaceAfter=No" not in t.misc) for s in sentences for t in s.tokens]
    assert "".join(words) == text + " "
    assert sentences[1].extras.comments == ("# sent_id = 2", "# text = Then stay.")
