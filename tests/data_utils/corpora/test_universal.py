import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from sdp_gnn.data_utils.corpora import universal
from sdp_gnn.data_utils.corpora.universal import IWPT21_EWT, SPLITS, TREEBANKS, wrapped_text
from sdp_gnn.data_utils.formats import read

SENTENCE = b"1\tHei\thei\tINTJ\t_\t_\t0\troot\t0:root\t_\n\n"


@pytest.fixture
def finnish(server, monkeypatch):
    """A treebank with no known checksums."""
    monkeypatch.setitem(TREEBANKS, "finnish-tdt", replace(TREEBANKS["finnish-tdt"], sha256={}))
    for split in SPLITS:
        server.files[f"/UD_Finnish-TDT/r2.16/fi_tdt-ud-{split}.conllu"] = SENTENCE


def test_the_real_files_pass_their_checksums(sdp, server, shared):
    sources = (shared / "corpora/ud-tamil-ttb").glob("*.gz")
    files = {path.stem: gzip.decompress(path.read_bytes()) for path in sources}
    server.files = {f"/UD_Tamil-TTB/r2.16/{name}": content for name, content in files.items()}
    result = sdp("data", "ud", "tamil-ttb")
    assert "CC BY-NC-SA 3.0" in result.err
    assert "ta_ttb-ud-train.conllu: 400 sentences" in result.out
    assert {p.name: p.read_bytes() for p in Path("data/ud-tamil-ttb").glob("*.conllu")} == files


def test_checksums_and_licences_are_those_of_the_sources(shared):
    for name, treebank in TREEBANKS.items():
        source = (shared / f"corpora/ud-{name}/SOURCE.txt").read_text()
        lines = {line.partition(":")[0]: line for line in source.splitlines()}
        assert lines["Licence"].endswith(treebank.licence)
        assert lines["Repo"].endswith(treebank.repository)
        for split, checksum in treebank.sha256.items():
            assert lines[f"{treebank.prefix}-ud-{split}.conllu"].endswith(checksum)


def test_a_wrong_checksum_is_refused(sdp, server):
    server.files["/UD_English-EWT/r2.16/en_ewt-ud-train.conllu"] = SENTENCE
    result = sdp("data", "ud", "english-ewt")
    assert result.status == 2
    assert "SHA-256" in result.err
    assert not Path("data").exists()


@pytest.mark.parametrize("content", [b"<html>Try later</html>", b""])
def test_a_retry_fetches_only_the_file_that_was_faulty(sdp, server, finnish, content):
    last = "/UD_Finnish-TDT/r2.16/fi_tdt-ud-test.conllu"
    server.files[last] = content
    assert sdp("data", "ud", "finnish-tdt", "-o", "out").status == 2
    assert not Path("out").exists()
    server.files[last] = SENTENCE
    assert sdp("data", "ud", "finnish-tdt", "-o", "out").status == 0
    assert server.requests[3:] == [last]
    assert "--force" in sdp("data", "ud", "finnish-tdt", "-o", "out").err


def test_a_cache_that_cannot_be_written_is_explained(sdp, finnish):
    Path("cache").touch()
    result = sdp("data", "ud", "finnish-tdt")
    assert result.status == 2
    assert "SDP_CACHE" in result.err


def test_a_misspelt_treebank_gets_the_valid_names(sdp):
    assert "Did you mean 'english-ewt'" in sdp("data", "ud", "english").err


def test_iwpt_text_is_wrapped_by_paragraph(sdp, server, monkeypatch):
    def sentence(text, misc="_", comment=""):
        return f"{comment}# text = {text}\n1\tx\tx\tX\t_\t_\t0\troot\t0:root\t{misc}\n\n"

    full = "a" * 76
    content = sentence("Hi.", "SpaceAfter=No") + sentence(f"I {full} well-off.")
    content += sentence(f"{full} Bye", comment="# newpar id = 2\n")
    monkeypatch.setattr(universal, "IWPT21_EWT", replace(IWPT21_EWT, sha256={}))
    for split in SPLITS:
        server.files[f"/UD_English-EWT/r2.7/en_ewt-ud-{split}.conllu"] = content.encode()
    assert sdp("data", "iwpt21").status == 0
    text = Path("data/iwpt21-english-ewt/en_ewt-ud-test.txt").read_text()
    assert text == f"Hi.I\n{full}\nwell-off. \n\n{full} Bye\n"
    assert "--force" in sdp("data", "iwpt21").err


@pytest.mark.parametrize("split", ["dev", "test"])
def test_iwpt_text_is_the_tasks_own(shared, split):
    stem = shared / f"corpora/iwpt21-english-ewt/en_ewt-ud-{split}"
    expected = gzip.decompress(stem.with_suffix(".txt.gz").read_bytes())
    assert wrapped_text(read(stem.with_suffix(".conllu.gz"))).encode() == expected
