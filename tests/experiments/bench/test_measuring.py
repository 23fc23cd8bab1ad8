import json
import os
from functools import partial

import pytest
import torch

from sdp_gnn.data_utils import demo
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from sdp_gnn.experiments.bench import results
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import in_new_process, peak_megabytes
from sdp_gnn.experiments.bench.parts import lengths
from sdp_gnn.experiments.bench.results import Results
from sdp_gnn.experiments.bench.samples import count_tokens, of_length, sample, typical_batches
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.experiments.training.materials import Materials

CORPUS = list(read(demo.TRAIN))


def untrained(parser, edges_per_word=1.0):
    settings = {"parser": parser, "decoding.tops": "any", "egnn.candidates_per_word": 3}
    config = build_config(settings, preset="tiny")
    return Subject(config, edges_per_word, Materials(config.model(), CORPUS), "torch").build()


def test_joined_sentences_keep_their_whole_edges_and_the_first_top():
    edges = (Edge(0, 2, "root"), Edge(2, 1, "ARG1"), Edge(2, 3, "ARG2"))
    corpus = [Sentence(tuple(map(Token, "abc")), edges)]
    [joined] = of_length(corpus, 5, n_sentences=1)
    assert joined.forms == list("abcab")
    assert joined.edges == (*edges, Edge(5, 4, "ARG1"))


def test_a_sample_just_reaches_its_size_even_past_the_corpus():
    for size in (100, 2 * count_tokens(CORPUS) + 1):
        chosen = sample(CORPUS, size)
        assert count_tokens(chosen[:-1]) < size <= count_tokens(chosen)


def test_typical_batches_fit_and_run_from_short_to_long():
    batches = typical_batches(CORPUS, batch_tokens=100, n_batches=3)
    widths = [max(map(len, batch)) for batch in batches]
    assert widths[0] < widths[1] < widths[2]
    assert all(len(batch) * width <= 100 for batch, width in zip(batches, widths, strict=True))


@pytest.mark.parametrize("parser", ["biaffine", "hosdp-gcn", "egnn-pruned"])
def test_an_untrained_model_predicts_the_wanted_number_of_edges(parser):
    [parsed] = untrained(parser, 0.75).parse(of_length(CORPUS, 40, n_sentences=1))
    assert len(parsed.edges) == 30


def test_untrained_candidates_do_not_crowd_on_a_few_heads():
    [scored] = untrained("egnn-pruned").score(of_length(CORPUS, 100, n_sentences=1), None)
    heads = scored.outputs["graph"][1].candidates[:, 1].tolist()
    assert len(heads) == 300
    assert max(map(heads.count, heads)) < 12


def test_a_process_has_its_own_peak_and_the_given_threads():
    before = in_new_process(peak_megabytes, threads=1)
    ballast = torch.ones(2**26)  # 256 MB here, and as much in a process that then ends
    in_new_process(partial(exec, "b'1' * 2**28", {}), threads=1)
    assert abs(in_new_process(peak_megabytes, threads=1) - before) < ballast.nbytes / 2**22
    assert in_new_process(torch.get_num_threads, threads=3) == 3


def test_a_process_that_dies_is_reported():
    with pytest.raises(SdpError, match="--megabytes"):
        in_new_process(partial(os._exit, 1), threads=1)


def test_results_are_reused_only_under_the_same_conditions(tmp_path):
    numbers = iter(range(10))

    def get(conditions, **options):
        results = Results(tmp_path / "results.json", **{"threads": 1} | options)
        return results.get("part/cell", conditions, lambda: {"n": next(numbers)})["n"]

    assert [get("a"), get("a"), get("a", redo=["other"])] == [0, 0, 0]
    assert [get("a", redo=["part"]), get("b"), get("b", threads=2)] == [1, 2, 3]


@pytest.mark.parametrize("content", ["[1]", "text", '{"machine": {}, "measurements": {}}'])
def test_a_foreign_results_file_is_refused_and_left_alone(tmp_path, content):
    path = tmp_path / "results.json"
    path.write_text(content)
    with pytest.raises(SdpError, match="--results"):
        Results(path, threads=1)
    assert path.read_text() == content


def test_results_name_the_versions(tmp_path):
    Results(tmp_path / "results.json", threads=1)
    machine = json.loads((tmp_path / "results.json").read_text())["machine"]
    assert torch.__version__.startswith(machine["torch"])


def test_results_of_an_earlier_release_are_kept(tmp_path):
    path = tmp_path / "results.json"
    Results(path, threads=1).get("race/supar", "job", lambda: {"dev_lf": 0.5})
    content = json.loads(path.read_text())
    content["machine"]["sdp-gnn"] = "0.0.1"
    path.write_text(json.dumps(content))
    assert Results(path, threads=1).get("race/supar", "job", dict) == {"dev_lf": 0.5}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("fpu avx avx2 avx_vnni", "AVX2, no AVX-512, VNNI, no bf16, no AMX"),
        ("avx2 avx512f avx512_vnni avx512_bf16 amx_tile", "AVX2, AVX-512, VNNI, bf16, AMX"),
        ("", "instructions unknown"),
    ],
)
def test_the_instructions_are_named(monkeypatch, flags, expected):
    monkeypatch.setattr(results, "_cpu_info", lambda _: flags)
    assert results.instructions() == expected


def test_each_row_of_egnn_passes_messages_as_it_says(tmp_path):
    files = {"train_file": demo.DEV, "dev_file": demo.DEV, "scratch": tmp_path}
    bench = Bench(**files, results=Results(tmp_path / "results.json", threads=1), preset="tiny")
    rows = {way: subject for (parser, way), subject in lengths.subjects(bench) if parser == "egnn"}
    assert {"products", "torch"} <= set(rows)
    for way, subject in rows.items():
        [parser] = subject.build().network.parsers.values()
        assert parser.messages(torch.device("cpu")).endswith(way)
