import json
from itertools import islice

import networkx
import pytest

from sdp_gnn import load, train
from sdp_gnn.data_utils.demo import DEV, TRAIN
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.metrics import labelled_f1, score
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from sdp_gnn.experiments.training import stages
from sdp_gnn.experiments.training.corpus import read_split
from sdp_gnn.experiments.training.loop import Loop
from sdp_gnn.experiments.training.run_folder import locked
from sdp_gnn.models.devices import to_device
from tests.training import FORMAT_3, dev_sentences, quick_train, triples, weights


def records(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def test_the_saved_model_is_the_best_epochs(trained):
    result = json.loads((trained() / "result.json").read_text())
    gold = dev_sentences()[:12]
    official = score(gold, load(trained()).parse(gold))["with_tops"]
    assert result["dev"]["score"] == max(record["dev/score"] for record in records(trained()))
    firsts = ("LF", "frames_accuracy", "tags_accuracy", "lemmas_accuracy")
    assert result["dev"]["score"] == pytest.approx(sum(map(result["dev"].get, firsts)) / 4)
    assert [result["dev"][key] for key in ("LF", "UF")] == pytest.approx(
        [official["LF"], official["UF"]]
    )
    assert official["UR"] <= result["dev"]["candidate_recall"] <= 1


def test_training_stops_without_gain(tmp_path):
    settings = {"train.epochs": 9, "train.patience": 2, "train.learning_rate": 0}
    gold = [Sentence((Token("Go", tag="VB"),), (Edge(0, 1, "root"),))]
    assert quick_train(tmp_path, settings=settings, dev=gold)["best_epoch"] == 1
    assert [record["epoch"] for record in records(tmp_path)] == [1, 2, 3]


def test_dev_is_scored_unfiltered(tmp_path):
    """Sentences over the training limit, edgeless ones and unseen labels all count."""
    gold = dev_sentences()[:12]
    gold[0] = gold[0].with_graph(())
    gold[1] = gold[1].with_graph(edge._replace(label="unseen") for edge in gold[1].edges)
    assert max(map(len, gold)) > 8
    result = quick_train(tmp_path, settings={"train.max_length": 8, "train.epochs": 6}, dev=gold)
    parsed = load(tmp_path).parse(gold)
    wanted, found = ({(s.id, *e[:3]) for s in side for e in s.edges} for side in (gold, parsed))
    assert result["dev"]["LF"] == pytest.approx(
        2 * len(wanted & found) / (len(wanted) + len(found))
    )
    assert result["dev"]["LF"] > 0


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("joint", ["parser"]),
        ("vanilla", ["vanilla", "parser"]),
        ("noised", ["vanilla", "parser"]),
        ("jackknife", ["vanilla", "fold-1", "fold-2", "parser"]),
    ],
)
def test_hosdp_trains_its_stages_into_one_model(tmp_path, source, expected):
    settings = {"hosdp.first_pass": source, "train.epochs": 1}
    settings |= {"hosdp.n_folds": 2} if source == "jackknife" else {}
    result = quick_train(tmp_path / "run", "hosdp-gcn", settings)
    assert [record["stage"] for record in records(tmp_path / "run")] == expected
    (tmp_path / "alone").mkdir()
    for name in ("model.json", "model.safetensors"):
        (tmp_path / "run" / name).rename(tmp_path / "alone" / name)
    gold = dev_sentences()[:12]
    assert labelled_f1(gold, load(tmp_path / "alone").parse(gold)) == result["dev"]["LF"]


def test_a_jackknifed_graph_comes_from_a_parser_that_never_saw_it(tmp_path, monkeypatch):
    seen, parsed = [], []
    fit, graphs = stages.Stages.fit, stages.Stages.graphs

    def record_fit(self, stage, description, train, **more):
        seen.append({sentence.id for sentence in train["main"].sentences})
        return fit(self, stage, description, train, **more)

    def record_graphs(self, parser, splits):
        sentences = splits["main"].sentences
        assert not seen[-1] & {sentence.id for sentence in sentences}
        parsed.extend(sentence.id for sentence in sentences)
        return graphs(self, parser, splits)

    monkeypatch.setattr(stages.Stages, "fit", record_fit)
    monkeypatch.setattr(stages.Stages, "graphs", record_graphs)
    quick_train(tmp_path, "hosdp-gcn", {"hosdp.first_pass": "jackknife", "train.epochs": 1})
    assert sorted(parsed) == sorted(seen[-1])


@pytest.mark.parametrize("threshold", [None, 0.1])
def test_hosdp_is_trained_on_the_first_pass_that_the_saved_model_makes(
    tmp_path, monkeypatch, threshold
):
    given, run = {}, Loop.run

    def record_run(loop, **options):
        given[loop.stage] = loop.config.seed, loop.train["main"]
        return run(loop, **options)

    monkeypatch.setattr(Loop, "run", record_run)
    hosdp = {"first_pass": "vanilla", "threshold": threshold, "labels": True, "own_seed": True}
    quick_train(tmp_path, "hosdp-gcn", {"hosdp": hosdp, "train.epochs": 4})
    assert given["vanilla"][0] != given["parser"][0]
    model, split = load(tmp_path, device="cpu"), given["parser"][1]
    vanilla = load(tmp_path / "stages" / "vanilla", device="cpu")
    fitted = vanilla.description.graphs["main"].threshold
    assert fitted != 0.5

    def edges(examples):
        batch = to_device(model.featurizer.batch(examples), "cpu")
        [words] = model.network.eval().encode(batch, ["main/graph"]).values()
        rows = zip(*(column.tolist() for column in words.first_pass), strict=True)
        return {tuple(pair): label for pair, label in rows}

    made = edges(model.examples(split.sentences))
    assert edges(model.examples(*split)) == made
    batch = to_device(vanilla.featurizer.batch(vanilla.examples(split.sentences)), "cpu")
    [scores] = vanilla.network.eval().predict(batch, ["main/graph"]).values()
    lowest = min(scores.logits[pair].sigmoid().item() for pair in made)
    assert lowest == pytest.approx(threshold or fitted, abs=0.02)


def test_first_pass_graphs_from_a_file(tmp_path):
    gold = dev_sentences()
    settings = {"train.epochs": 6, "train.max_sentences": 100}
    quick_train(tmp_path, "hosdp-gat", settings, dev=DEV, first_pass=(TRAIN, DEV))
    model, empty = load(tmp_path), [sentence.with_graph(()) for sentence in gold]
    with_gold, without = (labelled_f1(gold, model.parse(gold, first_pass=g)) for g in (gold, empty))
    assert with_gold > without + 0.02
    for graphs, message in [
        (None, "Give them with --first-pass"),
        (gold[:-1], "has no first-pass graph"),
        (gold[::-1], "the words differ"),
        ([*gold, gold[0]], "has no sentence"),
    ]:
        with pytest.raises(SdpError, match=message):
            model.parse(gold, first_pass=graphs)


def test_a_words_only_model_predicts_tags(tmp_path):
    settings = {"inputs.tags": False, "outputs.tags": True, "train.epochs": 8}
    quick_train(tmp_path, settings=settings | {"train.max_sentences": 100})
    gold = dev_sentences()
    parsed = load(tmp_path).parse([sentence.forms for sentence in gold])
    tags = [
        [token.tag for sentence in side for token in sentence.tokens] for side in (gold, parsed)
    ]
    assert sum(a == b for a, b in zip(*tags, strict=True)) > 0.8 * len(tags[0])


def test_a_file_without_edges_is_refused(tmp_path):
    write([sentence.with_graph(()) for sentence in dev_sentences()], tmp_path / "bare.conllu")
    with pytest.raises(SdpError, match=r"bare\.conllu: there are no edges to learn from"):
        quick_train(tmp_path / "run", train=tmp_path / "bare.conllu")


def test_two_runs_cannot_share_a_folder(tmp_path):
    with locked(tmp_path), pytest.raises(SdpError, match="another process is training"):
        quick_train(tmp_path)


@pytest.mark.parametrize(
    "name", ["ud-english-ewt/en_ewt", "ud-tamil-ttb/ta_ttb", "ud-finnish-tdt/fi_tdt"]
)
def test_enhanced_ud_trains_and_every_word_is_reachable(shared, tmp_path, name):
    path = shared / "corpora" / f"{name}-ud-dev.conllu.gz"
    gold = list(islice(read(path), 40))
    settings = {"train.max_sentences": 150, "train.batch_tokens": 200}
    result = quick_train(tmp_path, "egnn-pruned", settings, train=path, dev=gold)
    write(load(tmp_path).parse(gold), tmp_path / "parsed.conllu")
    parsed = list(read(tmp_path / "parsed.conllu"))
    assert score(gold, parsed)["ELAS"] == pytest.approx(result["dev"]["LF"])
    assert [s.extras.extra_rows for s in parsed] == [s.extras.extra_rows for s in gold]
    for sentence in parsed:
        assert len(networkx.descendants(sentence.to_networkx(), 0)) == len(sentence), triples(
            sentence
        )


def test_the_tags_of_mrp_nodes_are_not_read(tmp_path, tagged):
    """Without our own `tokens` key, only the words in the graph have a tag."""
    write(dev_sentences(), tmp_path / "ours.mrp")
    records = [json.loads(line) for line in (tmp_path / "ours.mrp").read_text().splitlines()]
    official = tmp_path / "official.mrp"
    official.write_text("\n".join(json.dumps(r) for r in records if r.pop("tokens")))
    assert "probability" not in official.read_text()
    quick_train(tmp_path / "run", settings={"inputs.tags": True}, train=official, dev=official)
    assert not load(tmp_path / "run").config.inputs.tags
    with pytest.raises(SdpError, match="reads tags"):
        load(tagged).parse(read(official))


def test_a_faulty_dev_sentence_still_counts(tmp_path):
    (tmp_path / "dev.sdp").write_text(DEV.read_text().replace("\n2\t", "\n9\t", 1))
    dev = read_split(tmp_path / "dev.sdp", None, role="dev", skip_invalid=True).sentences
    assert (len(dev), dev[0].edges) == (len(dev_sentences()), ())


def test_dev_loss_and_training_lf_are_those_of_the_other_split(tmp_path):
    """Nothing is learned or dropped, so swapping the splits swaps the figures."""
    still = {f"{part}.dropout": 0 for part in ("inputs", "encoder", "scorer")}
    still |= {"train.learning_rate": 0, "train.epochs": 1, "decoding.fit_threshold": False}
    gold, start = dev_sentences(), FORMAT_3 / "hosdp-gcn"
    still |= {"outputs": dict.fromkeys(("frames", "tags", "lemmas"), False), "hosdp.dropout": 0}
    for name, one, other in [("a", gold[:9], gold[9:18]), ("b", gold[9:18], gold[:9])]:
        quick_train(tmp_path / name, None, still, train=one, dev=other, init=start)
    a, b = (records(tmp_path / name)[-1] for name in "ab")
    assert a["train/LF"] == pytest.approx(b["dev/LF"]) != a["dev/LF"]
    assert a["dev/loss"] == pytest.approx(b["train/loss"], rel=1e-4) != a["train/loss"]


def test_measuring_overfitting_leaves_the_weights_alone(tmp_path, monkeypatch):
    quick_train(tmp_path / "with", "egnn-pruned")
    monkeypatch.setattr(Loop, "overfitting", lambda *_: {})
    quick_train(tmp_path / "without", "egnn-pruned")
    assert weights(tmp_path / "with") == weights(tmp_path / "without")


def test_a_folder_stands_for_its_files(sdp, tmp_path):
    gold, data = dev_sentences(), tmp_path / "data"
    files = {"train/a.sdp": gold[:5], "train/more/b.sdp.gz": gold[5:10], "dev/c.sdp": gold[10:14]}
    for name, sentences in (files | {"test/d.sdp": gold[:2]}).items():
        write(sentences, data / name)
    (data / "train/README.md").write_text("Not data.")

    def run(train, dev, out):
        folders = ("--train", data / train, "--dev", data / dev, "--exclude", data / "test")
        return sdp("train", *folders, "--out", tmp_path / out, "--preset=tiny", "train.max_steps=1")

    assert run("train", "dev", "folders").status == 0
    settings = {"train.max_steps": 1}
    train(gold[2:10], gold[10:14], tmp_path / "lists", preset="tiny", settings=settings)
    assert weights(tmp_path / "folders") == weights(tmp_path / "lists")
    assert "both training and dev data" in run(".", "dev/c.sdp", "run").err
    assert "both training and dev data" in run("train/a.sdp", ".", "run").err
    assert "inside the input folder" in run("train", "dev", "data/train/run").err
