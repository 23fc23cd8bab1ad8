import json

import pytest

from sdp_gnn import SdpError, load, read, write
from sdp_gnn.data_utils.demo import DEV, TRAIN
from sdp_gnn.data_utils.metrics import labelled_f1
from tests.training import dev_sentences, quick_train, reversed_graphs, weights

DM, GOLD = list(read(TRAIN)), dev_sentences()[:20]
TWO = {
    "train": {"dm": DM[:100], "back": reversed_graphs(DM[100:200])},
    "dev": {"back": reversed_graphs(GOLD), "dm": GOLD},
}


def test_each_head_learns_its_own_corpus_and_has_its_own_score(tmp_path):
    result = quick_train(tmp_path, settings={"train.epochs": 8, "train.max_sentences": 100}, **TWO)
    model = load(tmp_path)
    assert model.heads == ["dm", "back"]
    assert model.description.tasks == {
        "dm": ["dm/graph", "dm/frames", "dm/tags", "dm/lemmas"],
        "back": ["back/graph", "dm/tags", "dm/lemmas"],
    }
    assert model.parse(GOLD) == model.parse(GOLD, head="dm")
    for name, gold in TWO["dev"].items():
        parsed = load(tmp_path, head=name).parse(gold)
        assert result["dev"][f"{name}/LF"] == pytest.approx(labelled_f1(gold, parsed))
        assert result["dev"][f"{name}/LF"] > 0.6
        labels = {edge.label for sentence in parsed for edge in sentence.edges if edge.head}
        assert {label.startswith("of-") for label in labels} == {name == "back"}
    assert result["dev"]["LF"] == pytest.approx(
        (result["dev"]["dm/LF"] + result["dev"]["back/LF"]) / 2
    )
    with pytest.raises(SdpError, match="Did you mean 'back'"):
        model.parse(GOLD, head="bak")


@pytest.mark.parametrize("first_pass", ["vanilla", "jackknife"])
def test_each_head_of_hosdp_has_its_own_first_pass(tmp_path, first_pass):
    settings = {"hosdp.first_pass": first_pass, "train.epochs": 1}
    settings |= {"hosdp.n_folds": 2} if first_pass == "jackknife" else {}
    result = quick_train(tmp_path, "hosdp-gcn", settings | {"train.accumulate": 2}, **TWO)
    gold = TWO["dev"]["back"]
    assert result["dev"]["back/LF"] == labelled_f1(gold, load(tmp_path).parse(gold, head="back"))
    beside = [each.with_graph(each.layer("back")) for each in load(tmp_path).parse(gold)]
    assert result["dev"]["back/LF"] == labelled_f1(gold, beside)


def test_several_files_are_one_corpus(sdp, tmp_path):
    parts = {"a=b.sdp": DM[:10], "c.sdp": DM[10:20], "whole.sdp": DM[:20]}
    for name, sentences in parts.items():
        write(sentences, tmp_path / name)
    first, second, whole = (tmp_path / name for name in parts)

    def train(out, *files):
        return sdp("train", "--preset=tiny", "--epochs=1", "--out", tmp_path / out, *files)

    train("one", "--train", whole, "--dev", DEV)
    train("two", "--train", first, "--train", second, "--dev", DEV)
    named = train("named", "--train", f"main={first}", "--train", f"main={second}", "--dev", DEV)
    assert weights(tmp_path / "one") == weights(tmp_path / "two") == weights(tmp_path / "named")
    assert "on 20 sentences" in named.err and json.loads(named.out)["epochs"] == 1
    assert "has no name" in train("x", "--train", f"dm={first}", "--train", whole, "--dev", DEV).err
    missing = train("x", "--train", f"dm={first}", "--train", f"pas={whole}", "--dev", f"dm={DEV}")
    assert (missing.status, "--dev pas=FILE" in missing.err) == (2, True)


def test_a_corpus_can_be_repeated_in_each_epoch(tmp_path, caplog):
    caplog.set_level("INFO", "sdp_gnn")
    quick_train(tmp_path, settings={"train.repeats": [1, 3], "train.max_steps": 1}, **TWO)
    assert "on 30 + 90 sentences" in caplog.text
    with pytest.raises(SdpError, match="for each of the 2 corpora"):
        quick_train(tmp_path, settings={"train.repeats": [2]}, **TWO)


def test_evaluate_takes_the_head_that_knows_the_gold_labels(sdp, trained, tmp_path):
    result = quick_train(tmp_path / "both", settings={"train.epochs": 1}, **TWO)
    write(TWO["dev"]["back"], gold := tmp_path / "back.sdp")
    [scores] = json.loads(
        sdp("evaluate", "--model", tmp_path / "both", gold, "--json").out
    ).values()
    assert scores["with_tops"]["LF"] == pytest.approx(result["dev"]["back/LF"])
    for options in (["--model", trained()], ["--model", tmp_path / "both", "--head", "dm"]):
        done = sdp("evaluate", *options, gold)
        assert (done.status, done.out) == (2, "") and "another formalism" in done.err
