import gzip
import os
import sys
from types import SimpleNamespace

import pytest

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.experiments.bench import measuring
from sdp_gnn.experiments.bench.parts import spacy

SPACY = measuring.find_python("spacy", os.environ.get("SPACY_PYTHON"))


def usage(code):
    command = [sys.executable, "-S", measuring.WORKERS / "usage.py", 1, sys.executable, "-Sc", code]
    return measuring.run_worker(command, {}, fault="failed: {}")


def test_a_commands_peak_memory_is_its_own():
    ballast = b"1" * 2**27
    idle = usage("pass")["megabytes"]
    assert idle < len(ballast) / 2**22
    assert usage("b'1' * 2**26")["megabytes"] == pytest.approx(idle + 64, abs=10)


def test_a_command_that_fails_gives_its_reason():
    with pytest.raises(SdpError, match="failed: ZeroDivisionError"):
        usage("1 / 0")


@pytest.mark.parametrize("save", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_the_text_keeps_its_paragraphs_and_has_the_wanted_words(tmp_path, save):
    (path := tmp_path / "text").write_bytes(
        save("\r\nDogs\r\nbark.\r\n \r\n\r\nCafés  do not.\r\n")
    )
    assert spacy.take(spacy.paragraphs(path), 6) == "Dogs bark.\n\nCafés do not.\n\nDogs"


@pytest.mark.parametrize(("content", "message"), [(b" \n", "no words"), (b"A caf\xe9.", "UTF-8")])
def test_an_unusable_text_is_refused(tmp_path, content, message):
    (path := tmp_path / "text").write_bytes(content)
    with pytest.raises(SdpError, match=message):
        spacy.paragraphs(path)


def test_the_sides_alternate_and_the_start_is_left_out_of_the_speed(sdp, monkeypatch):
    """Mocks with known costs take the place of the two commands."""
    calls = []

    def parse(_, side, source, n_threads):
        calls.append(side)
        costs = {"parse": (1, 3000, 300), "extract": (2, 1000, 400), "spaCy": (4, 2000, 200)}
        start, speed, size = costs[side]
        seconds = len(source.read_text().partition("\n")[2].split()) / speed / n_threads
        return {"wall": start + seconds, "cpu": start / 2 + seconds, "megabytes": size}

    monkeypatch.setattr(spacy, "parse", parse)
    monkeypatch.setattr(measuring, "find_python", lambda *_: "mock")
    result = sdp("bench", "spacy", "--scale", 0.01)
    assert set(result.out.splitlines()) >= {
        "| 1 | words a second | 3,000 | 1,000 | 2,000 | 1.50x | 0.50x |",
        "| 2 | words a second | 6,000 | 2,000 | 4,000 | 1.50x | 0.50x |",
        "| 1 | start to first parse, CPU seconds | 0.5 | 1 | 2 | 0.25x | 0.50x |",
        "| 1 | start to first parse, wall seconds | 1 | 2 | 4 | 0.25x | 0.50x |",
        "| 2 | peak MB | 300 | 400 | 200 | 1.50x | 2.00x |",
    }
    assert calls == ["parse", "extract", "spaCy"] * 14


def test_our_side_is_the_real_command(sdp, plain, tmp_path, monkeypatch):
    monkeypatch.setattr(
        spacy, "run_worker", lambda words, *_, fault: sdp(*words[words.index("sdp_gnn") + 1 :])
    )
    (source := tmp_path / "text.txt").write_text("Dogs bark.\n\nCats do not.")
    for side in ("parse", "extract"):
        bench = SimpleNamespace(scratch=tmp_path, model=plain)
        assert spacy.parse(bench, side, source, 1).status == 0
    assert "status" in (tmp_path / "extract.csv").read_text()
    assert [len(sentence) for sentence in read(tmp_path / "parse.conllu")] == [3, 4]


@pytest.mark.skipif(not SPACY, reason="no en_core_web_sm here, and SPACY_PYTHON is not set")
def test_spacy_writes_lemmas_tags_and_trees(tmp_path):
    (source := tmp_path / "text.txt").write_text("It rained. The dogs barked.\n\nCats slept.")
    spacy.parse(SimpleNamespace(scratch=tmp_path, spacy=SPACY), "spaCy", source, 2)
    output = tmp_path / "spaCy.conllu"
    assert [len(sentence) for sentence in read(output)] == [3, 4, 3]
    assert "2\tdogs\tdog\tNOUN\tNNS\t_\t3\tnsubj\t" in output.read_text()
