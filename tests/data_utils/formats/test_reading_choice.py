import gzip
from itertools import islice

import pytest

from sdp_gnn.data_utils import read
from sdp_gnn.data_utils.formats.reading_choice import choose_reading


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
        "今天下午我们一起去公园散步吧",
    ],
)
def test_running_text(text):
    assert choose_reading(text.splitlines(keepends=True)) == "text"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffThe pilot refused to land .\r\n",
        "Mr. Kim left Acme Corp. in Jan. 1990 .\nHe does n't know .",
        "`` Go , '' he said .\nA heading",
        "It rained .\n" * 9 + "It's late .",
        "dogs bark\ncats sleep",
        "他 想 走 。",
    ],
)
def test_tokens(text):
    assert choose_reading(text.splitlines(keepends=True)) == "tokens"


def test_real_files(shared):
    corpora = shared / "corpora"
    for name in ("wikipedia.tokens", "news", "fiction"):
        with gzip.open(corpora / "english-text" / f"{name}.txt.gz", "rt") as file:
            assert choose_reading(list(islice(file, 200))) == ("tokens" if "." in name else "text")
    for name in ("deepbank-dm/dev.sdp.gz", "ud-english-ewt/en_ewt-ud-dev.conllu.gz"):
        sample = [" ".join(sentence.forms) for sentence in islice(read(corpora / name), 200)]
        assert choose_reading(sample) == "tokens"
