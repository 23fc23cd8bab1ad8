import json
import os

import pytest
import torch

from sdp_gnn.data_utils import demo
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.experiments.bench import bench, measuring
from sdp_gnn.experiments.bench.parts import lengths, peer, pruning, race
from sdp_gnn.experiments.bench.workers.supar_worker import Job
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.models.parsers.registry import PARSERS

SUPAR = measuring.find_python("supar", os.environ.get("SUPAR_PYTHON"))
needs_supar = pytest.mark.skipif(not SUPAR, reason="no SuPar here, and SUPAR_PYTHON is not set")


@pytest.fixture
def run(sdp, monkeypatch):
    """At tiny sizes and in this process. Measuring in other processes has its own tests."""
    monkeypatch.setattr(bench, "in_new_process", lambda work, threads: work())
    sizes = {"EMBEDDING": 8, "N_LAYERS": 1, "LSTM": 12, "MLP": 16, "SECOND_ORDER": 4}
    for name, size in sizes.items():
        monkeypatch.setattr(peer, name, size)
    monkeypatch.setattr(pruning, "PRESET", "tiny")
    monkeypatch.setattr(pruning, "LENGTHS", [12])
    options = ("--scale", 0.005, "--preset", "tiny", "--threads", 1)
    return lambda *arguments: sdp("bench", *options, *arguments)


@pytest.fixture
def no_supar(monkeypatch):
    monkeypatch.setattr(measuring, "find_python", lambda *_: None)


def rows(markdown):
    return [line[2:-2].split(" | ") for line in markdown.splitlines() if line.startswith("|")]


def test_lengths_covers_each_parser_and_skips_what_is_too_big(run, monkeypatch):
    monkeypatch.setattr(lengths, "SECONDS", 0)
    result = run("lengths", "--length", 6, "--length", 1000, "--megabytes", 5)
    measured = [row for row in rows(result.out) if row[0] not in ("parser", "---")]
    assert {row[0] for row in measured} == set(PARSERS)
    assert {"products", "torch"} <= {row[1] for row in measured if row[0] == "egnn"}
    assert all(float(row[2].replace(",", "")) > 0 for row in measured)
    assert all(row[3].startswith("not run") for row in measured)
    assert "lengths/egnn/torch/6" in result.err
    assert "/1000" not in result.err


def test_peer_measures_our_side_alone_without_supar(run, no_supar, plain):
    result = run("peer", "--model", plain)
    assert result.status == 0
    assert result.err.count("SuPar") == 1
    assert [row[3:] for row in rows(result.out)[2:]] == [["-", "-"]] * 5
    assert rows(result.out)[-1][0].startswith("our trained model")
    header = result.out.splitlines()[0]
    assert f"instructions {torch.backends.cpu.get_cpu_capability()};" in header
    assert f"torch {torch.__version__.partition('+')[0]}" in header


def test_each_command_prints_the_ratios_of_its_own_measurements(run, tmp_path, monkeypatch):
    """Mocks with known times take the place of both sides."""
    ours, theirs = {"training": 2, "parsing": 1}, {"training": 3, "parsing": 4}

    def run_worker(command, *_, fault):
        job = Job(**json.loads(command[-1]))
        assert (job.kind, job.threads, len(job.batches)) == ("speed", 1, peer.N_BATCHES)
        return theirs

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(measuring, "find_python", lambda *_: "mock")
    monkeypatch.setattr(peer, "measure", lambda *_: ours)
    monkeypatch.setattr(bench, "run_worker", run_worker)
    assert [row[-1] for row in rows(run("peer").out)[2:]] == ["1.50x", "4.00x"] * 2 + ["4.00x"]
    ours["parsing"] = 8
    assert rows(run("peer").out)[-1][-1] == "0.50x"
    assert not any(tmp_path.iterdir())


def test_the_printed_ratios_are_those_of_the_stored_figures(run, tmp_path):
    result = run("pruning", "scaling", "limit", "--results", tmp_path / "bench.json")
    stored = json.loads((tmp_path / "bench.json").read_text())["measurements"]
    seconds = {name: own["figures"].get("seconds") for name, own in stored.items()}
    table = {row[0]: row for row in rows(result.out)}
    for row, slow, fast in [
        ("12", "pruning/egnn/12", "pruning/egnn-pruned/12"),
        ("parsing, seconds", "scaling/parse/10", "scaling/parse/1"),
        ("training, seconds", "scaling/train/10", "scaling/train/1"),
    ]:
        assert table[row][-1] == f"{seconds[slow] / seconds[fast]:.2f}x"
    # A backward pass makes two products for each of the forward pass.
    assert 2 < float(table["training"][1]) / float(table["parsing"][1]) < 5


def test_stored_figures_are_reused_until_anything_differs(
    run, no_supar, plain, tmp_path, monkeypatch
):
    def n_measured(*options):
        result = run("peer", "--results", tmp_path / "runs" / "bench.json", *options)
        assert result.status == 0
        return result.err.count("Measuring")

    monkeypatch.setattr(peer, "measure", lambda *_: {"training": 2, "parsing": 1})
    assert [n_measured(), n_measured(), n_measured("--redo", "peer/ours/mfvi")] == [3, 0, 1]
    options = []
    for change in [
        ("--threads", 2),
        ("--scale", 0.006),
        ("--setting", "encoder.n_layers=2"),
        ("--train", demo.DEV, "--dev", demo.DEV),
        ("--model", plain),
    ]:
        options += change
        assert [n_measured(*options), n_measured(*options)] == [3, 0], change
    monkeypatch.setattr(bench, "describe_machine", lambda: {"processor": "another"})
    assert n_measured(*options) == 3


def test_supar_is_measured_again_under_another_python(run, tmp_path, monkeypatch):
    figures = {"training": 2, "parsing": 1}
    monkeypatch.setattr(measuring, "find_python", lambda _, python: python)
    monkeypatch.setattr(peer, "measure", lambda *_: figures)
    monkeypatch.setattr(peer, "measure_supar", lambda *_: figures)
    options = ("peer", "--results", tmp_path / "bench.json", "--supar")
    counts = [run(*options, python).err.count("Measuring") for python in ("old", "old", "new")]
    assert counts == [5, 0, 2]


@pytest.mark.parametrize("content", ["[1]", "text", '{"machine": {}}'])
def test_a_foreign_results_file_is_refused_and_left_alone(run, tmp_path, content):
    (path := tmp_path / "results.json").write_text(content)
    result = run("limit", "--results", path)
    assert (result.status, path.read_text()) == (2, content)
    assert "--results" in result.err


def test_an_interrupted_command_has_printed_the_parts_that_ended(run, no_supar, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(peer, "run", interrupt)
    result = run("--length", 1000, "--megabytes", 0)
    assert result.status == 130
    assert {row[0] for row in rows(result.out)} >= set(PARSERS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lenghts"], "Did you mean 'lengths'"),
        (["race-supar"], "--supar"),
        (["race"], "--supar"),
        (["spacy"], "--spacy"),
        (["peer", "--test", "absent.sdp"], "absent.sdp"),
        (["peer", "--text", "absent.txt"], "absent.txt"),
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


def test_supar_trains_with_the_given_settings(run, monkeypatch):
    """A mock that copies the gold takes SuPar's place."""
    jobs = []

    def run_supar(_, job):
        jobs.append(Job(**job, threads=1))
        write(read(job["dev"]), job["parses"][0][1])
        return {"curve": [{"seconds": 2.5, "tokens": 1000, "dev_lf": 0.5}]}

    monkeypatch.setattr(measuring, "find_python", lambda *_: "mock")
    monkeypatch.setattr(bench.Bench, "run_supar", run_supar)
    options = ("--minutes", 0.005, "--supar-setting", "lr=0.01", "--setting", "inputs.lemmas=true")
    result = run("race-supar", *options)
    [job] = jobs
    assert (job.kind, job.lr, job.seconds) == ("race", 0.01, 0.3)
    assert "`lr=0.01`" in result.out
    assert "lemma" in job.model["feat"]
    assert ["2.5", "1,000", "50.00"] in rows(result.out)
    assert rows(result.out)[-1] == [demo.DEV.name, *["100.00"] * 3]
    assert "Did you mean 'lr'" in run("race-supar", "--supar-setting", "lr_=1").err


def test_the_race_goes_on_from_supars_half(run, tmp_path, monkeypatch):
    """A mock that copies the gold takes SuPar's place, so no budget of ours can match it."""
    jobs = []

    def run_supar(_, job):
        jobs.append(job)
        write(read(job["dev"]), job["parses"][0][1])
        return {"curve": [{"seconds": 0.3, "tokens": 1000, "dev_lf": 1}]}

    monkeypatch.setattr(measuring, "find_python", lambda *_: "mock")
    monkeypatch.setattr(bench.Bench, "run_supar", run_supar)
    monkeypatch.setattr(race, "DIVISORS", (16, 8, 4))
    options = ("--minutes", 0.005, "--results", tmp_path / "bench.json")
    assert run("race-supar", *options).status == 0
    supar, *ours = rows(run("race", *options).out)[-3:]
    assert len(jobs) == 1
    assert supar == ["SuPar", "0.3", "100.00", "-"]
    assert [row[-1] for row in ours] == ["lower LF"] * 2
    assert "hosdp.first_pass=joint" in run("race", "--setting", "parser=hosdp-gcn").err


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
    expected = [f"{100 * score:.2f}" for score in (1, recall, 2 * recall / (1 + recall))]
    assert rows(result.out)[-1] == ["test.sdp", *expected]


@needs_supar
def test_supar_and_we_have_equal_sizes_and_write_the_same_edges(run, tmp_path, monkeypatch):
    session = bench.Bench(
        config=build_config({}, preset="tiny"),
        train_file=demo.TRAIN,
        dev_file=demo.DEV,
        scratch=tmp_path,
        threads=1,
        supar=SUPAR,
        scale=0.02,
    )
    subjects, theirs = [], []
    measure, run_supar = peer.measure, session.run_supar
    monkeypatch.setattr(peer, "measure", lambda *x: subjects.append(x[0]) or measure(*x))
    session.run_supar = lambda job: theirs.append(run_supar(job)) or theirs[-1]
    peer.run(session)
    ours = sum(weight.numel() for weight in subjects[0].build().network.parameters())
    assert ours == pytest.approx(theirs[0]["parameters"], rel=0.1)

    def pairs(name):
        return [{edge[:2] for edge in s.edges if edge.head} for s in read(tmp_path / name)]

    assert pairs("supar-mfvi.conllu") == pairs("supar-biaffine.conllu")
    assert pairs("supar-mfvi.conllu") == pairs("parsed-text.conllu")
    assert any(pairs("parsed-text.conllu"))


@needs_supar
def test_our_scorer_agrees_with_supars_on_its_predictions(run):
    settings = ("n_lstm_layers=1", "n_lstm_hidden=32", "evaluations=1", "lr=0.02", "batch_size=200")
    options = [part for setting in settings for part in ("--supar-setting", setting)]
    result = run("race-supar", "--supar", SUPAR, "--minutes", 0.04, "--test", demo.DEV, *options)
    assert result.status == 0
    supars, dev, test = (float(rows(result.out)[line][-1]) for line in (2, -2, -1))
    assert dev == pytest.approx(supars, abs=1)
    assert test == dev > 0
