import shutil

import pytest

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.experiments.runner.corpora import open_corpora
from sdp_gnn.experiments.studies import STUDIES
from sdp_gnn.experiments.tracking.tracker import read_metrics
from sdp_gnn.experiments.training.loop import Loop
from sdp_gnn.experiments.training.run import train
from sdp_gnn.experiments.training.run_folder import read_json
from sdp_gnn.models.parsers.hosdp import HosdpParser
from tests.experiments.studies.small import arguments, make_corpus, planned, records, states, tables

pytestmark = pytest.mark.usefixtures("no_pictures")

BASELINE = ("--only", "biaffine", "--seeds", 1)


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def folder_of(root, variant):
    return root / "store" / next(r["run"] for r in records(root) if r["variant"] == variant)


def test_only_the_same_config_is_reused(sdp, root):
    before = sorted(root.rglob("*"))
    assert states(sdp, root, "--only", "biaffine") == ["finished", "finished", "to train"]
    assert states(sdp, root, *BASELINE, study="first-pass") == ["finished"]
    assert states(sdp, root, *BASELINE, "wandb.project=other") == ["finished"]
    assert states(sdp, root, *BASELINE, "egnn.n_layers=3", "hosdp.dropout=0.4") == ["finished"]
    assert states(sdp, root, *BASELINE, "encoder.dropout=0.41") == ["to train"]
    assert sorted(root.rglob("*")) == before


@pytest.mark.parametrize(
    ("file", "state"),
    [("train.sdp", "to train"), ("dev.sdp.gz", "to train"), ("test.id.sdp", "to parse")],
)
def test_changed_data_are_noticed(sdp, root, file, state):
    first, *rest = read(root / "first" / file)
    write([first.with_graph(first.edges[1:]), *rest], root / "first" / file)
    assert states(sdp, root, *BASELINE) == [state]


def test_changed_vectors_are_noticed(tmp_path):
    make_corpus(tmp_path / "first")
    settings, names = {"inputs.vectors": str(tmp_path / "vectors")}, set()
    for content in ("dog 1 2\n", "dog 1 2.5\n"):
        (tmp_path / "vectors").write_text(content)
        run = planned("hosdp-layer", tmp_path, settings=settings)["hosdp-gcn"]
        names.add(run.name)
    assert len(names) == 2
    assert str(tmp_path) not in str(run.plan)


def test_two_corpora_that_differ_only_in_their_tests_share_a_run(sdp, root):
    shutil.copytree(root / "first", root / "second")
    write(list(read(root / "first/test.id.sdp"))[1:], root / "second/test.id.sdp")
    result = sdp(*arguments("main", root, *BASELINE, "--corpus", root / "second"))
    assert ("missing" in result.out, "epoch 1" in result.err) == (False, False)
    assert [record["corpus"] for record in records(root)] == ["first", "second"]


def test_depending_on_the_biaffine_run_changes_nothing(root, tmp_path):
    biaffine, hosdp = records(root)[0], records(root)[2]
    folder = root / "store" / hosdp["run"]
    assert {line["stage"] for line in read_metrics(folder)} == {"parser"}
    stage = read_json(folder / "stages/vanilla/result.json")
    assert stage["seconds"] == biaffine["seconds"] < hosdp["seconds"]
    assert hosdp["seconds"] == read_json(folder / "result.json")["seconds"]
    files = (root / "first/train.sdp", root / "first/dev.sdp.gz")
    keys = planned("main", root)["hosdp-gcn"].decisive
    settings = {key: hosdp["settings"][key] for key in keys}
    train(*files, tmp_path / "alone", settings=settings)
    assert weights(tmp_path / "alone") == weights(folder)


def test_an_interrupted_run_resumes(sdp, root, monkeypatch):
    expected = weights(folder_of(root, "biaffine"))
    shutil.rmtree(root / "store")
    shutil.rmtree(root / "out")
    train_epoch, epochs = Loop.train_epoch, []

    def interrupt_once(loop, epoch, **options):
        epochs.append(epoch)
        if epochs == [1, 2]:
            raise KeyboardInterrupt
        train_epoch(loop, epoch, **options)

    monkeypatch.setattr(Loop, "train_epoch", interrupt_once)
    assert sdp(*arguments("main", root, *BASELINE)).status == 130
    assert states(sdp, root, *BASELINE) == ["to resume"]
    assert sdp(*arguments("main", root, *BASELINE)).status == 0
    assert epochs == [1, 2, 2]
    assert weights(folder_of(root, "biaffine")) == expected


def test_dev_only_never_opens_a_test_and_marks_the_gold_bound(sdp, root):
    (root / "first/test.id.sdp").write_bytes(b"\x00 not a corpus")
    more = ("--only", "biaffine,gold", "--seeds", 1, "--dev-only")
    result = sdp(*arguments("first-pass", root, *more))
    assert result.status == 0, result.err
    assert [row["variant"] for row in tables(root)["scores"]] == ["biaffine", "gold (upper bound)"]
    assert "test.id" not in result.out + (root / "out/runs.jsonl").read_text()


def test_a_failure_stops_no_other_run(sdp, root):
    more = ("--only", "hosdp-gat,egnn", "--seeds", 1, "hosdp.n_heads=7", "train.max_steps=2")
    result = sdp(*arguments("main", root, *more, "hosdp.hidden_width=8"))
    assert (result.status, "hosdp.n_heads=7" in result.err.splitlines()[-1]) == (2, True)
    assert [row["first dev"] is None for row in tables(root)["scores"]] == [True, False]


def test_a_bug_in_one_parser_stops_no_other_run_and_shows_its_place(sdp, root, monkeypatch):
    def faulty_forward(*_):
        raise IndexError("off by one")

    monkeypatch.setattr(HosdpParser, "forward", faulty_forward)
    more = ("--only", "hosdp-gat,egnn", "--seeds", 1, "train.max_steps=2")
    result = sdp(*arguments("main", root, *more))
    assert (result.status, "off by one" in result.err.splitlines()[-1]) == (2, True)
    assert "in faulty_forward" in result.err
    assert [row["first dev"] is None for row in tables(root)["scores"]] == [True, False]


def test_a_worker_process_gives_the_same_run(sdp, root):
    folder = folder_of(root, "biaffine")
    expected = weights(folder)
    shutil.rmtree(root / "store")
    shutil.rmtree(root / "out")
    assert sdp(*arguments("main", root, *BASELINE, "--jobs", 2)).status == 0
    assert weights(folder) == expected
    assert "epoch 2" in (folder / "log.txt").read_text()


def test_every_bundled_study_has_distinct_valid_variants(tmp_path):
    make_corpus(tmp_path / "first")
    for split in ("dev", "test.id"):
        (tmp_path / "first" / f"{split}.txt").touch()
    for name in STUDIES:
        runs = planned(name, tmp_path)
        n_repeated = 2 * (name == "claims")  # `all` and `depth-2` are `egnn`
        assert len({run.name for run in runs.values()}) == len(runs) - n_repeated


def test_a_ud_folder_is_a_corpus(tmp_path):
    for split in ("train", "dev", "test"):
        (tmp_path / f"ta_ttb-ud-{split}.conllu.gz").touch()
    [corpus] = open_corpora([tmp_path], dev_only=False)
    assert corpus.splits["test.id"].path.name == "ta_ttb-ud-test.conllu.gz"
    (tmp_path / "dev.sdp").touch()
    with pytest.raises(SdpError, match="could be the dev split"):
        open_corpora([tmp_path], dev_only=False)


@pytest.mark.parametrize(
    ("study", "more", "remedy"),
    [
        ("mian", (), "Did you mean 'main'"),
        ("absent.py", (), "no such file"),
        ("main", ("--only", "egn"), "Did you mean 'egnn'"),
        ("main", ("train.epoch=1",), "Did you mean 'train.epochs'"),
        ("egnn-depth", ("hosdp.n_layers=3",), "No variant of egnn-depth reads hosdp.n_layers"),
        ("main", ("train.transformer_learning_rate=0.1",), "No variant of main reads"),
        ("main", ("--corpus", "absent"), "not a folder"),
        ("main", ("--samples", 2_000_000), "1000000"),
        ("main", ("--seeds", 2222), "1000"),
        ("main", ("--jobs", 10**10), "256"),
    ],
)
def test_mistakes_get_a_remedy(sdp, tmp_path, study, more, remedy):
    make_corpus(tmp_path / "first")
    result = sdp(*arguments(study, tmp_path, *more))
    assert (result.status, remedy in result.err) == (2, True)


def test_a_config_may_hold_settings_that_the_study_does_not_read(sdp, root):
    (config := root / "settings.yaml").write_text("hosdp: {first_pass: joint}")
    more = ("--only", "depth-1", "--seeds", 1, "--config", config)
    assert states(sdp, root, *more, study="egnn-depth") == ["to train"]
