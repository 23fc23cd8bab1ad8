import os
from functools import partial

import pytest
import torch

from sdp_gnn.data_utils import demo
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import in_new_process, peak_megabytes, training_steps
from sdp_gnn.experiments.bench.parts import lengths, limit, race
from sdp_gnn.experiments.bench.samples import count_tokens, of_length, sample, typical_batches
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.models.config import EncoderConfig
from sdp_gnn.models.encoder.bilstm import BiLstm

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


def test_each_row_of_egnn_passes_messages_as_it_says(tmp_path):
    files = {"train_file": demo.DEV, "dev_file": demo.DEV, "scratch": tmp_path}
    bench = Bench(**files, config=build_config({}, preset="tiny"), threads=1)
    rows = {way: subject for (parser, way), subject in lengths.subjects(bench) if parser == "egnn"}
    assert {"products", "torch"} <= set(rows)
    for way, subject in rows.items():
        [parser] = subject.build().network.parsers.values()
        assert parser.messages(torch.device("cpu")).endswith(way)


def test_every_sentence_sends_messages_in_a_timed_step_of_hosdp(tmp_path):
    files = {"train_file": demo.DEV, "dev_file": demo.DEV, "scratch": tmp_path}
    bench = Bench(**files, config=build_config({}, preset="tiny"), threads=1)
    subject = dict(lengths.subjects(bench))["hosdp-gcn", "torch"]
    model, batch, heard = subject.build(), bench.train[:20], []
    layer = model.network.parsers["main/graph"].layers[0]
    layer.register_forward_pre_hook(lambda _, given: heard.append(given[0].graph.relations))
    training_steps(model, subject.config.train, [batch])[0]()
    n_edges = sum(len(sentence.edges) for sentence in batch)
    assert sum(len(relations["heads"].sources) for relations in heard) == n_edges


def test_flops_of_an_lstm_are_counted_once():
    lstm = BiLstm(5, EncoderConfig(hidden_width=7, n_layers=1, dropout=0))
    with torch.no_grad():
        flops = limit.count_flops(lambda: lstm(torch.ones(3, 4, 5), torch.tensor([4, 4, 4])))
    n_tokens, n_directions, n_gates = 12, 2, 4
    assert flops == n_tokens * n_directions * n_gates * 2 * 7 * (5 + 7)


@pytest.mark.parametrize("least", race.DIVISORS)
def test_the_race_brackets_the_least_budget(least):
    attempts = race.search(lambda divisor: {"LF": -divisor}, -least)
    tried = [-attempt["LF"] for attempt in attempts]
    just_short = [divisor for divisor in race.DIVISORS if divisor > least][-1:]
    assert {least, *just_short} <= set(tried)
    assert tried == sorted(tried, reverse=True)
    assert len(tried) <= 4
