import re

from tests.data_utils.formats.samples import CONLLU, SDP, TOKENS, save


def counts(output):
    return dict(re.findall(r"^(\D+?) {2,}(\S+)$", output, re.MULTILINE))


def test_statistics(sdp, tmp_path):
    result = sdp("check", save(tmp_path, CONLLU))
    assert (result.status, result.err) == (0, "")
    expected = {
        "format": "conllu",
        "sentences": "2",
        "words": "8",
        "edges": "7",
        "tops": "2",
        "labels": "6",
        "longest sentence": "7",
        "words with several heads": "2",
        "sentences with a cycle": "1",
        "parallel edges": "1",
        "multiword tokens": "1",
        "empty nodes": "1",
        "converter-made orphan edges": "0",
        "faults": "0",
    }
    assert counts(result.out).items() >= expected.items()


def test_every_fault_is_listed_once(sdp, tmp_path):
    damaged = SDP.replace("\tTO", "").replace("NNP\t-", "NNP\tx").replace("2\tmilk", "3\tmilk")
    result = sdp("check", save(tmp_path, damaged))
    assert re.findall(r"input:(\d+):", result.out) == ["3", "5", "14"]
    assert (result.status, "3 faults" in result.err) == (2, True)
    assert counts(result.out).items() >= {"sentences": "1", "invalid sentences": "2"}.items()


def test_text_is_counted(sdp, tmp_path):
    found = counts(sdp("check", save(tmp_path, TOKENS)).out)
    assert (found["format"], found["words"]) == ("tokens", "13")
