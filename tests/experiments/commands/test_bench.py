import json
import os

import pytest

from sdp_gnn.data_utils import demo
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.experiments.bench import bench, measuring
from sdp_gnn.experiments.bench.parts import lengths, peer, pruning
from sdp_gnn.experiments.bench.results import Results
from sdp_gnn.models.parsers.registry import PARSERS

SUPAR = measuring.find_python("supar", os.environ.get("SUPAR_PYTHON"))
needs_supar = pytest.mark.skipif(not SUPAR, reason="no SuPar here, and SUPAR_PYTHON is not set")


@pytest.fixture
def run(sdp, tmp_path, monkeypatch):
    """At tiny sizes and in this process. Measuring in other processes has its own tests."""
    monkeypatch.setattr(bench, "in_new_process", lambda work, threads: work())
    sizes = {"EMBEDDING": 8, "N_LAYERS": 1, "LSTM": 12, "MLP": 16, "SECOND_ORDER": 4}
    for name, size in sizes.items():
        monkeypatch.setattr(peer, name, size)
    monkeypatch.setattr(pruning, "PRESET", "tiny")
    monkeypatch.setattr(pruning, "LENGTHS", [12])
    options = ("--preset", "tiny", "--threads", 1, "--results", tmp_path / "bench.json")
    return lambda *arguments: sdp("bench", "--scale", 0.005, *options, *arguments)


@pytest.fixture
def no_supar(monkeypatch):
    monkeypatch.setattr(measuring, "find_python", lambda *_: None)


def figures(folder):
    stored = json.loads((folder / "bench.json").read_text())["measurements"]
    return {name: measurement["figures"] for name, measurement in stored.items()}


def rows(markdown):
    return [line[2:-2].split(" | ") for line in markdown.splitlines() if line.startswith("|")]


def test_lengths_covers_each_parser_skips_what_is_too_big_and_resumes(run, tmp_path, monkeypatch):
    monkeypatch.setattr(lengths, "SECONDS", 0)
    arguments = ("lengths", "--length", 6, "--length", 1000, "--megabytes", 5)
    first = run(*arguments)
    measured = figures(tmp_path)
    assert {name.split("/")[1] for name in measured} == set(PARSERS)
    assert {"lengths/egnn/products/6", "lengths/egnn/torch/6"} <= set(measured)
    assert not any(name.endswith("/1000") for name in measured)
    assert all(row[3].startswith("not run") for row in rows(first.out) if row[0] in PARSERS)
    assert run(*arguments) == (0, first.out, "")


def test_the_printed_ratios_are_those_of_the_stored_figures(run, tmp_path, no_supar):
    result = run("peer", "pruning")
    assert result.status == 0
    assert result.err.count("SuPar") == 1
    measured, table = figures(tmp_path), {row[0]: row for row in rows(result.out)}
    assert table["mfvi, equal sizes"][3:] == ["-"] * 2
    slow, fast = (measured[f"pruning/{parser}/12"]["seconds"] for parser in ("egnn", "egnn-pruned"))
    assert table["12"][-1] == f"{slow / fast:.2f}x"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lenghts"], "Did you mean 'lengths'"),
        (["race-supar"], "--supar"),
        (["race"], "race-supar"),
        (["spacy"], "--spacy"),
        (["peer", "--test", "absent.sdp"], "absent.sdp"),
        (["peer", "--train", demo.TRAIN], "--dev"),
        (["peer", "--model", "nowhere"], "nowhere"),
    ],
)
def test_mistakes_end_before_any_measurement(run, no_supar, arguments, message):
    result = run(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_missing_interpreter_is_named(run, tmp_path):
    result = run("peer", "--supar", tmp_path / "python")
    assert result.status == 2
    assert str(tmp_path / "python") in result.err


def test_supar_trains_once_with_the_given_settings(run, monkeypatch):
    """A mock that copies the gold takes SuPar's place."""
    jobs = []

    def run_supar(_, job):
        jobs.append(job)
        write(read(job["dev"]), job["parses"][0][1])
        return {"curve": [{"seconds": 2.5, "tokens": 1000, "dev_lf": 0.5}]}

    monkeypatch.setattr(measuring, "find_python", lambda *_: "mock")
    monkeypatch.setattr(bench.Bench, "run_supar", run_supar)
    options = ("--minutes", 0.005, "--supar-setting", "lr=0.01", "--setting", "inputs.lemmas=true")
    assert run("race-supar", *options).status == 0
    result = run("race-supar", *options, "--setting", "train.learning_rate=0")
    [job] = jobs
    assert job["lr"] == 0.01
    assert "lemma" in job["model"]["feat"]
    assert ["2.5", "1,000", "50.00"] in rows(result.out)
    assert rows(result.out)[-1] == [demo.DEV.name, *["100.00"] * 3]
    assert "Did you mean 'lr'" in run("race-supar", "--supar-setting", "lr_=1").err


def test_supar_parses_test_files_blind_and_we_score_them(run, tmp_path, monkeypatch):
    """The mock gives every sentence the first edge of its gold graph, and no other."""
    gold = list(read(demo.DEV))[:20]
    write(gold, test := tmp_path / "test.sdp")

    def run_supar(_, job):
        for (source, output), graphs in zip(job["parses"], (read(demo.DEV), gold), strict=True):
            assert not any(sentence.edges for sentence in read(source))
            pairs = zip(read(source), graphs, strict=True)
            write((blind.with_graph(graph.edges[:1]) for blind, graph in pairs), output)
        return {"curve": []}

    monkeypatch.setattr(measuring, "find_python", lambda *_: "mock")
    monkeypatch.setattr(bench.Bench, "run_supar", run_supar)
    result = run("race-supar", "--test", test)
    recall = sum(bool(s.edges) for s in gold) / sum(len(s.edges) for s in gold)
    expected = {"file": "test.sdp", "LP": 1, "LR": recall, "LF": 2 * recall / (1 + recall)}
    assert figures(tmp_path)["race/supar"]["scores"][1] == pytest.approx(expected)
    assert rows(result.out)[-1][:3] == ["test.sdp", "100.00", f"{100 * recall:.2f}"]


@needs_supar
def test_supar_and_we_have_equal_sizes_and_write_the_same_edges(run, tmp_path):
    session = bench.Bench(
        train_file=demo.TRAIN,
        dev_file=demo.DEV,
        results=Results(tmp_path / "bench.json", threads=1),
        scratch=tmp_path,
        preset="tiny",
        supar=SUPAR,
        scale=0.02,
    )
    peer.run(session)
    measured = figures(tmp_path)
    ours, theirs = (measured[f"peer/{side}/biaffine"]["parameters"] for side in ("ours", "supar"))
    assert ours == pytest.approx(theirs, rel=0.1)

    def pairs(name):
        return [{edge[:2] for edge in s.edges if edge.head} for s in read(tmp_path / name)]

    assert pairs("supar-mfvi.conllu") == pairs("supar-biaffine.conllu")
    assert pairs("supar-mfvi.conllu") == pairs("parsed-text.conllu")
    assert any(pairs("parsed-text.conllu"))


@needs_supar
def test_our_scorer_agrees_with_supars_on_its_predictions(run, tmp_path):
    settings = ("n_lstm_layers=1", "n_lstm_hidden=32", "evaluations=1", "lr=0.02", "batch_size=200")
    options = [part for setting in settings for part in ("--supar-setting", setting)]
    assert (
        run("race-supar", "--supar", SUPAR, "--minutes", 0.04, "--test", demo.DEV, *options).status
        == 0
    )
    supar = figures(tmp_path)["race/supar"]
    dev, test = supar["scores"]
    assert dev["LF"] == pytest.approx(supar["curve"][-1]["dev_lf"], abs=0.01)
    assert test["LF"] == dev["LF"] > 0
