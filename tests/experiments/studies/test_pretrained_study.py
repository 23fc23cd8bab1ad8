import transformers

from sdp_gnn import load
from tests.experiments.studies.small import arguments, make_corpus, records
from tests.models.test_pretrained import make_roberta


def test_the_top_eight_layers_of_twelve_learn(sdp, tmp_path, no_pictures):
    make_corpus(tmp_path / "first")
    config = make_roberta(tmp_path).config
    config.num_hidden_layers = 12
    source = transformers.RobertaModel(config)
    source.save_pretrained(tmp_path)
    own = ("--seeds", 1, f"inputs.transformer={tmp_path}", "encoder.hidden_width=16")
    assert sdp(*arguments("pretrained", tmp_path, *own, "train.epochs=1")).status == 0

    [record] = records(tmp_path)
    model = load(tmp_path / "store" / record["run"], device="cpu")
    layers = model.network.encoder.transformer.network.encoder.layer
    unchanged = [
        after.output.dense.weight.equal(before.output.dense.weight)
        for after, before in zip(layers, source.encoder.layer, strict=True)
    ]
    assert unchanged == [True] * 4 + [False] * 8
