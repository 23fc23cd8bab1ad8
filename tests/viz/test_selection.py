import re

import pytest

from sdp_gnn import SdpError, Sentence, Token
from sdp_gnn.viz.selection import with_id


@pytest.mark.parametrize(
    ("ids", "listed"),
    [("abc", "a, b, c"), ("abcd", "a, b, c, d"), ("abcdef", "a, b, c, ..., f")],
)
def test_an_unknown_id_lists_the_first_three_and_the_last(ids, listed):
    sentences = [Sentence((Token("Hi"),), id=id) for id in ids]
    with pytest.raises(SdpError, match=re.escape(f"Its ids are {listed}.")):
        with_id(sentences, "z", "file")
