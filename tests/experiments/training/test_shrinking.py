"""The settings train.transformer_units and encoder.kind, with --init."""

import pytest
import torch

from sdp_gnn import SdpError, load, train
from sdp_gnn.data_utils.metrics import labelled_f1
from sdp_gnn.experiments.training import fine_tuning
from sdp_gnn.experiments.training.updates import Updater
from sdp_gnn.models.export.exporter import export
from sdp_gnn.models.storage.folder import read_model, write_model
from tests.models.test_pretrained import make_bert
from tests.training import dev_sentences, quick_train, reversed_graphs, weights

GOLD = dev_sentences()[:12]
SHRINK = {"train.transformer_units": 10, "encoder.kind": "convolution", "train.imitate": 1}


def go_on(start, out, settings, corpus=GOLD, device="cpu", **options):
    settings = {"train.epochs": 2, "train.batch_tokens": 60, "train.precision": "fp32"} | settings
    return train(corpus, corpus, out, init=start, settings=settings, device=device, **options)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    source, out = tmp_path_factory.mktemp("bert"), tmp_path_factory.mktemp("large")
    torch.manual_seed(0)
    make_bert(source).save_pretrained(source)
    quick_train(out, settings={"inputs.transformer": str(source), "train.epochs": 4}, train=GOLD)
    return out


@pytest.fixture(scope="module")
def small(large, tmp_path_factory):
    go_on(large, out := tmp_path_factory.mktemp("small"), SHRINK)
    return out


def shape(folder):
    stored = read_model(folder)
    sizes = {len(x) for name, x in stored.weights.items() if ".intermediate." in name}
    assert sizes == {stored.description.outline.config["intermediate_size"]}
    return sizes.pop(), any(".lstm." in name for name in stored.weights)


def test_it_keeps_its_size_under_init_and_can_be_pruned_again(large, small, tmp_path):
    go_on(small, tmp_path / "same", {"train.epochs": 1})
    go_on(small, tmp_path / "less", {"train.epochs": 1, "train.transformer_units": 4})
    found = [shape(each) for each in (large, small, tmp_path / "same", tmp_path / "less")]
    assert found == [(24, True), (10, False), (10, False), (4, False)]


def test_it_keeps_the_heads_imitates_the_whole_encoder_and_resumes(
    large, small, tmp_path, monkeypatch
):
    whole, update = load(large, device="cpu").network, Updater.__call__

    def interrupted(self, batches, *, step):
        torch.testing.assert_close(self.imitated.state_dict(), whole.encoder.state_dict())
        if step == 0:
            torch.testing.assert_close(
                self.model.network.heads.state_dict(), whole.heads.state_dict()
            )
        if step == 2:
            raise MemoryError
        return update(self, batches, step=step)

    settings = SHRINK | {"train.checkpoint_seconds": 0}
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(Updater, "__call__", interrupted)
        go_on(large, tmp_path, settings)
    go_on(large, tmp_path, settings, resume=True)
    assert weights(tmp_path) == weights(small)


@pytest.mark.parametrize(
    ("device", "attention"),
    [("cpu", "eager"), pytest.param("cuda", "sdpa", marks=pytest.mark.cuda)],
)
def test_the_attention_suits_the_runs_device(large, tmp_path, monkeypatch, device, attention):
    found, update = set(), Updater.__call__

    def watched(self, batches, *, step):
        for encoder in (self.model.network.encoder, self.imitated):
            found.add(encoder.transformer.network.config._attn_implementation)
        return update(self, batches, step=step)

    monkeypatch.setattr(Updater, "__call__", watched)
    go_on(large, tmp_path, {"train.imitate": 1, "train.max_steps": 1}, device=device)
    assert found == {attention}


def test_a_start_for_a_gpu_does_not_keep_the_cpus_attention(large, monkeypatch):
    monkeypatch.setattr(fine_tuning, "choose_device", torch.device)
    start = fine_tuning.Start(large, device="cuda")
    assert start.transformer.config._attn_implementation == "sdpa"


def test_it_exports(small, tmp_path):
    write_model(tmp_path, export(read_model(small), place="it"))
    ours, theirs = (load(tmp_path, backend=name).parse(GOLD) for name in ("onnx", "torch"))
    assert any(each.edges for each in ours) and labelled_f1(theirs, ours) > 0.99


def test_pruning_needs_a_transformer_and_a_head_that_suits(large, trained, tmp_path):
    other = [s.with_layer("tags", None).with_layer("lemmas", None) for s in reversed_graphs(GOLD)]
    for start, corpus, message in [
        (large, other, "none suits this data"),
        (trained(), GOLD, "without inputs.transformer never reads train.transformer_units"),
        (None, GOLD, "Name it with --init"),
    ]:
        with pytest.raises(SdpError, match=message):
            go_on(start, tmp_path / "run", {"train.transformer_units": 10}, corpus)
    assert not (tmp_path / "run").exists()


def test_a_convolution_is_not_replaced_by_an_untrained_bilstm(small, tmp_path):
    with pytest.raises(SdpError, match=r"has encoder\.kind=convolution, and --init keeps"):
        go_on(small, tmp_path, {"encoder.kind": "lstm"})


def test_hosdps_vanilla_parser_starts_with_the_kept_tagger(large, tmp_path):
    settings = {"parser": "hosdp-gcn", "train.epochs": 1, "train.learning_rate": 0}
    go_on(large, tmp_path, settings)
    old, new = (
        {name: x for name, x in read_model(folder).weights.items() if "/tags." in name}
        for folder in (large, tmp_path / "stages/vanilla")
    )
    assert old and {x: y.tolist() for x, y in new.items()} == {x: old[x].tolist() for x in old}


def test_hosdps_two_transformers_each_keep_units_of_their_own(large, tmp_path):
    go_on(large, tmp_path / "whole", {"parser": "hosdp-gcn", "train.epochs": 1})
    frozen = {"train.learning_rate": 0, "train.transformer_learning_rate": 0}
    shrink = {"train.epochs": 1, "train.transformer_units": 10}
    go_on(tmp_path / "whole", tmp_path / "pruned", frozen | shrink)
    old, new = (read_model(tmp_path / name).weights for name in ("whole", "pruned"))
    units = {
        name: {tuple(row) for row in old[name].tolist()}
        for name in old
        if name.endswith("intermediate.dense.weight")
    }
    own = [name for name in units if name.startswith("vanilla.")]
    assert own and all(units[name] != units[name.removeprefix("vanilla.")] for name in own)
    for name, rows in units.items():
        assert len(new[name]) == 10 and {tuple(row) for row in new[name].tolist()} < rows
