"""The schedule, the threshold and the advice that follow from the data."""

import json

import numpy as np
import pytest

from sdp_gnn import SdpError, load
from sdp_gnn.data_utils.batching.batch import EdgeScores
from sdp_gnn.data_utils.metrics import labelled_f1
from sdp_gnn.experiments.settings.config import TrainConfig
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.experiments.training.evaluation import labelling_once
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.experiments.training.updates import fit_schedule
from sdp_gnn.models.heads.graph import THRESHOLDS
from tests.training import PARSERS, dev_sentences, metrics, quick_train


@pytest.mark.parametrize(
    ("n_words", "epochs", "every"),
    [(10**7, 8, None), (200_000, 8, None), (25_000, 42, 3), (9, 200, 10)],
)
def test_a_small_corpus_gets_more_epochs_and_a_large_one_eight(n_words, epochs, every):
    config = fit_schedule(TrainConfig(), n_words, fine_tuning=False)
    assert (config.epochs, config.evaluate_every) == (epochs, every)
    assert fit_schedule(TrainConfig(epochs=3), n_words, fine_tuning=False) == TrainConfig(epochs=3)


def test_dev_is_scored_every_few_epochs_and_after_the_last(tmp_path):
    quick_train(tmp_path, settings={"train.epochs": 5, "train.evaluate_every": 2})
    assert [line["epoch"] for line in metrics(tmp_path)] == [2, 4, 5]


def test_the_saved_threshold_is_the_best_on_dev(trained):
    gold, model = dev_sentences()[:12], load(trained("biaffine"))
    by_threshold = {t: labelled_f1(gold, model.parse(gold, threshold=t)) for t in THRESHOLDS}
    dev = json.loads((trained("biaffine") / "result.json").read_text())["dev"]
    assert dev["LF"] == max(by_threshold.values()) == by_threshold[dev["threshold"]]
    assert model.parse(gold) == model.parse(gold, threshold=dev["threshold"])
    assert dev["LF"] == pytest.approx(2 * dev["LP"] * dev["LR"] / (dev["LP"] + dev["LR"]))


def test_a_higher_threshold_keeps_only_the_likelier_edges(trained):
    model = load(trained("biaffine"))
    for loose, strict in zip(
        *(model.parse(dev_sentences(), threshold=t) for t in (0.3, 0.8)), strict=True
    ):
        assert strict.edges == tuple(e for e in loose.edges if e.probability > 0.8 or not e.head)
    with pytest.raises(SdpError, match="no probability"):
        model.parse(dev_sentences(), threshold=50)


def test_a_run_that_max_steps_ended_names_that_setting(tmp_path, caplog):
    quick_train(tmp_path, settings={"train.max_steps": 4})
    assert "Try a larger train.max_steps" in caplog.text


def test_an_epoch_that_max_steps_cuts_short_counts_as_its_fraction(tmp_path, caplog):
    quick_train(tmp_path / "whole", settings={"train.epochs": 1})
    [whole] = metrics(tmp_path / "whole")
    caplog.clear()
    quick_train(tmp_path / "cut", settings={"train.max_steps": whole["step"] + 1})
    first, last = (line["epoch"] for line in metrics(tmp_path / "cut"))
    assert first == 1 and last == pytest.approx(1 + 1 / whole["step"], abs=0.01) and last < 2
    assert "still climbing" in caplog.text  # one more update does not show that dev is flat


def test_a_run_says_what_held_it_back(tmp_path, caplog):
    quick_train(tmp_path, "egnn-pruned", {"train.epochs": 1, "egnn.candidates_per_word": 0.5})
    assert "still climbing when the run ended. Try a larger --epochs" in caplog.text
    assert "Raise egnn" not in caplog.text  # the recall may still be climbing
    caplog.clear()
    flat = {"train.learning_rate": 0, "egnn.candidates_per_word": 0.5}
    quick_train(tmp_path / "flat", "egnn-pruned", flat)
    assert (
        "Raise egnn.candidates_per_word from 0.5" in caplog.text and "climbing" not in caplog.text
    )


@pytest.mark.parametrize("parser", PARSERS)
def test_frames_weigh_the_same_against_the_graph_in_every_parser(parser):
    """A pair's class is its edge and its label at once, where others halve each of the two."""

    def weight(is_relative):
        config = build_config(
            {"parser": parser, "outputs.relative_weight": is_relative}, preset="tiny"
        ).model()
        model = Materials(config, dev_sentences()[:3]).build(config, seed=0)
        return model.network.heads["main/frames"].loss_weight

    assert (weight(False), weight(True)) == (0.3, 0.3 if parser.startswith("egnn") else 0.15)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encoder.n_layers": 10**6}, "from 0 to 256"),
        ({"encoder.hidden_width": 10**30}, "from 1 to 65,536"),
        ({"scorer.label_width": 60_000}, "the limit is 1,000,000,000"),
    ],
)
def test_a_model_past_the_limits_is_refused_at_once(tmp_path, settings, message):
    with pytest.raises(SdpError, match=message):
        quick_train(tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()


def test_a_last_update_that_overflows_the_scores_saves_no_model(tmp_path):
    with pytest.raises(SdpError, match="not finite"):
        quick_train(tmp_path, "egnn-pruned", {"train.max_steps": 1, "train.learning_rate": 1e30})
    assert not (tmp_path / "model.json").exists()


def test_fitting_the_threshold_labels_each_pair_once():
    table, asked = np.random.default_rng(0).normal(size=(2, 4, 4, 3)), []

    def labels(pairs):
        asked.extend(map(tuple, pairs))
        return table[tuple(pairs.T)]

    scores = labelling_once(EdgeScores(table[..., 0], labels))
    for threshold in (0.5, -0.5, 0):
        pairs = np.argwhere(scores.logits > threshold)
        assert (scores.labels(pairs) == table[tuple(pairs.T)]).all()
    assert len(asked) == len(set(asked)) == (scores.logits > -0.5).sum()
