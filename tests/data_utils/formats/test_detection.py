import pytest

from sdp_gnn.data_utils.formats import read, read_all
from tests.data_utils.formats.samples import SDP, save


@pytest.mark.parametrize(
    "text",
    [
        "",
        "So do I.",
        "He doesn't know",
        "Nice hotel ! The staff were kind. Book early",
        "Wow ! Lovely view ! Go",
        "It went on . . . and on",
        "What a day!!!",
        "1 Scope\n2 Terms\n3 Annex",
        "Bank cuts rates\nFloods hit the north",
        "Bonjour ! Il pleut, hélas ; on reste.",
        "他想走。",
        "the board met\nben left the room",
        "Great place !\nWe loved it.",
        "Hello, world",
        "1.\tScope",
        "今天下午我们一起去公园散步吧",
    ],
)
def test_running_text(tmp_path, text):
    assert read(save(tmp_path, text)).format == "text"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffThe pilot refused to land .\r\n",
        "Mr. Kim left Acme Corp. in Jan. 1990 .\nHe does n't know .",
        "`` Go , '' he said .\nA heading",
        "It rained .\n" * 9 + "It's late .",
        "他 想 走 。",
    ],
)
def test_tokens(tmp_path, text):
    assert read(save(tmp_path, text)).format == "tokens"


@pytest.mark.parametrize("header", ["id,text,Any comments?", '"Why (briefly)";"Text"'])
def test_a_table_with_no_extension_is_known_by_its_text_column(tmp_path, header):
    row = "1,Go.,no" if "," in header else "no;Go."
    assert [sentence.text for sentence in read(save(tmp_path, f"{header}\n{row}"))] == ["Go."]


def test_psd_as_an_extension_means_graphs(tmp_path):
    (tmp_path / "train.psd").write_text(SDP, encoding="utf-8")
    assert read(tmp_path / "train.psd").format == read_all(tmp_path).format == "sdp"


def test_real_files(shared):
    for name in ("wikipedia.tokens", "news", "fiction"):
        reader = read(shared / "corpora" / "english-text" / f"{name}.txt.gz")
        assert reader.format == ("tokens" if "." in name else "text")
