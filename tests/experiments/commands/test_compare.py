import json

import pytest

from sdp_gnn.data_utils.formats import write
from tests.data_utils.metrics.graphs import graph

RIGHT, WRONG = graph(2, (1, 2, "ARG1")), graph(2, (1, 2, "ARG2"))


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"{name}.sdp" for name in ("gold", "baseline", "system")]
    for path, n_right in zip(paths, (40, 10, 30), strict=True):
        write([RIGHT] * n_right + [WRONG] * (40 - n_right), path)
    return paths


def test_a_clear_gain_is_reported_with_its_sign(sdp, files):
    figures = json.loads(sdp("compare", *files, "--samples", 199, "--json").out)
    assert (figures["difference"], figures["p_value"]) == (0.5, 0.005)
    gold, baseline, system = files
    assert "-50.00" in sdp("compare", gold, system, baseline, "--samples", 199).out


def test_an_output_of_other_sentences_is_refused(sdp, files):
    write([RIGHT], files[2])
    result = sdp("compare", *files)
    assert result.status == 2
    assert "ends after 1 sentence" in result.err


def test_several_files_a_side_are_compared_by_their_means(sdp, files):
    gold, baseline, system = files
    result = sdp("compare", gold, baseline, system, "vs", gold, "--by", "label", "--json")
    figures = json.loads(result.out)
    assert (figures["baseline"], figures["system"], figures["n_runs"]) == (0.5, 1, [2, 1])
    row = figures["breakdowns"]["label"][0]
    assert (row["baseline_LP"], row["baseline_LR"], row["system_LR"]) == (1, 0.5, 1)
    assert row["baseline"] == pytest.approx((20 / 50 + 60 / 70) / 2)
    assert row["interval"][0] < 1 - 60 / 70 < 1 - 20 / 50 < row["interval"][1]
    assert figures["confusions"] == [
        {"gold": "ARG1", "predicted": "ARG2", "baseline": 40, "system": 0}
    ]


def test_the_sentences_behind_a_cell_are_listed(sdp, files):
    printed = sdp("compare", *files, "--samples", 9, "--confused", "ARG1", "ARG2").out
    assert printed.count("  w1 (1) -ARG1-> w2 (2) taken for ARG2: 1 baseline, 0 system") == 20
    assert printed.count("1 baseline, 1 system") == 10
    result = sdp("compare", *files, "--samples", 9, "--errors", "label=ARG2", "--json")
    rows = json.loads(result.out)["mistakes"]
    assert (len(rows), {(row["mistake"], row["text"]) for row in rows}) == (
        30,
        {("spurious", "w1 w2")},
    )


def test_two_kinds_of_mistake_are_listed_under_one_sentence(sdp, files):
    options = "--samples", 9, "--confused", "ARG1", "ARG2", "--errors", "label=ARG2"
    printed = sdp("compare", *files, *options).out
    assert [printed.count(x) for x in (": w1 w2", "taken for ARG2", "spurious")] == [30, 30, 30]


@pytest.mark.parametrize(
    ("more", "remedy"),
    [
        (["gold.sdp"], "put the word vs"),
        (["vs"], "put the word vs"),
        (["system.sdp", "vs", "gold.sdp"], "stands twice"),
        (["--confused", "ARG1", "arg2"], "Choose from: ARG1, ARG2"),
        (["--errors", "ARG2"], "as in label=ARG2"),
    ],
)
def test_mistakes_get_a_remedy(sdp, files, monkeypatch, more, remedy):
    monkeypatch.chdir(files[0].parent)
    result = sdp("compare", *files, "--samples", 9, *more)
    assert (result.status, remedy in result.err) == (2, True)
