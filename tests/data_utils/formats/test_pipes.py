import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn import read, read_all
from tests.data_utils.formats.samples import SDP

TEXT = "We met Mr.\r\nLee at the café.\r\n\r\nHe left."


class Pipe(io.RawIOBase):
    """Gives one block at each read, as a slow writer does."""

    def __init__(self, blocks, is_terminal=False):
        self.blocks, self.isatty = iter(blocks), lambda: is_terminal

    def readable(self):
        return True

    def readinto(self, buffer):
        block = next(self.blocks, b"")
        buffer[: len(block)] = block
        return len(block)


def feed(patch, blocks, **options):
    patch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Pipe(blocks, **options))))


@given(
    st.sampled_from([TEXT.encode(), TEXT.encode("utf-16"), gzip.compress(SDP.encode(), mtime=0)]),
    st.integers(1, 12),
)
def test_how_a_pipe_cuts_its_bytes_changes_nothing(content, size):
    with pytest.MonkeyPatch.context() as patch:
        feed(patch, [content])
        whole = list(read("-"))
        feed(patch, (content[n : n + size] for n in range(0, len(content), size)))
        assert list(read("-")) == whole
    assert whole[0].format == "sdp" or whole[0].text == "We met Mr.\nLee at the café."


@pytest.mark.parametrize(
    ("lines", "is_terminal"),
    [
        (["dogs bark\n", "Cats purr\n"], True),
        (["dogs bark\n", "Cats purr\n"], False),
        (['{"text": "dogs bark"}\n', '{"text": "Cats purr"}\n'], False),
    ],
)
def test_each_line_is_answered_before_the_next_is_read(monkeypatch, lines, is_terminal):
    sent = []
    feed(monkeypatch, (sent.append(x) or x.encode() for x in lines), is_terminal=is_terminal)
    reader = read_all("-", by_line=not is_terminal)
    assert reader.by_line
    assert [(s.text, s.line, len(sent)) for s in reader] == [
        ("dogs bark", 1, 1),
        ("Cats purr", 2, 2),
    ]
