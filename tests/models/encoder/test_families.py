"""A transformer trains, is saved and parses again; or is refused by name before the training."""

import json
from functools import cache

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from sdp_gnn import load
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.experiments.training.materials import ON_CPU, Materials
from sdp_gnn.experiments.training.processes import join_team
from sdp_gnn.experiments.training.updates import Updater
from sdp_gnn.models.config import InputsConfig
from sdp_gnn.models.devices import to_device
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.encoder.pretrained import blank, fetch
from sdp_gnn.models.encoder.transformer import TransformerWords
from tests.models.encoder.families import FAMILIES, TEXT, make_checkpoint
from tests.training import dev_sentences, quick_train

ODD_WORDS = ["NAÏVE", "ﬁn", "e\u0301", "日本", "😀", "\u200b", "", "a b", "<s>", "[MASK]", "</s>"]


@pytest.fixture(scope="module")
def fetched(tmp_path_factory):
    @cache
    def own(family):
        folder = make_checkpoint(family, tmp_path_factory.mktemp(family))
        settings = {"inputs.transformer": str(folder), "inputs.transformer_layers": 2}
        config = build_config(settings, {"parser": "biaffine"}, preset="tiny")
        return Materials(config.model(), dev_sentences()[:3]), config

    return own


def refusal(folder, **settings):
    settings = {f"inputs.{key}": value for key, value in settings.items()}
    with pytest.raises(SdpError) as error:
        quick_train(folder / "run", settings={"inputs.transformer": str(folder)} | settings)
    assert not (folder / "run").exists()
    return str(error.value)


@pytest.mark.parametrize("family", FAMILIES)
def test_its_lowest_layers_train_and_parse_the_same_once_saved(family, fetched, tmp_path):
    (materials, config), sentences = fetched(family), dev_sentences()[:3]
    materials.check(ON_CPU)
    model = materials.build(config.model(), seed=0)
    config.train.precision = "fp32"
    with join_team(torch.device("cpu")) as team:
        update = Updater(model, config.train, n_steps=2, team=team)
        for step in range(2):
            update([model.examples(sentences, with_gold=True)], step=step)
    network = model.network.encoder.transformer.network
    assert network.config.num_hidden_layers == 2
    assert network.get_input_embeddings().weight.grad.any()
    model.save(tmp_path)
    parsed = model.parse(sentences, threshold=0.01)
    assert load(tmp_path, device="cpu").parse(sentences, threshold=0.01) == parsed


@pytest.mark.parametrize("family", FAMILIES)
def test_padding_and_bf16_leave_its_states_as_they_are(family, fetched):
    materials, _ = fetched(family)
    words = TransformerWords(materials.transformer, InputsConfig(fine_tune=False)).eval()

    def states(*sentences):
        subwords = materials.description.outline.splitter(32).collate(sentences, n_positions=12)
        return words(to_device(subwords, "cpu"), torch.Size([len(sentences), 12]))[0]

    alone = states(["dogs", "bark"])
    torch.testing.assert_close(states(["dogs", "bark"], TEXT[0].split()), alone)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        rounded = states(["dogs", "bark"], TEXT[0].split())
    torch.testing.assert_close(rounded, alone, atol=0.1, rtol=0)


@pytest.mark.parametrize("family", FAMILIES)
def test_our_tokenizer_gives_the_ids_of_the_librarys(family, fetched):
    outline = fetched(family)[0].description.outline
    with outline.as_folder() as folder:
        theirs = transformers.AutoTokenizer.from_pretrained(folder)
    ours = outline.tokenizer
    assert not isinstance(ours, transformers.PreTrainedTokenizerBase)
    for key in ("pad_token_id", "unk_token_id", "model_max_length"):
        assert getattr(ours, key) == getattr(theirs, key)
    probe = theirs("a", return_special_tokens_mask=True)
    assert ours("a").items() <= probe.items()
    for word in (*" ".join(TEXT).split(), *ODD_WORDS):
        found, expected = (each(f" {word}", add_special_tokens=False) for each in (ours, theirs))
        assert found["input_ids"] == expected["input_ids"]


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "albert"])
@pytest.mark.parametrize("n_frozen", [0, 1])
def test_the_embeddings_and_the_lowest_layers_freeze(family, n_frozen, fetched):
    network, stack = fetched(family)[0].transformer, FAMILIES[family][1]
    TransformerWords(network, InputsConfig(frozen_layers=n_frozen))
    for number, layer in enumerate(network.get_submodule(stack)):
        assert {weight.requires_grad for weight in layer.parameters()} == {number >= n_frozen}
    free = {n for n, w in network.named_parameters() if w.requires_grad and not n.startswith(stack)}
    # What is left is a final normalisation, or XLNet's unused mask.
    assert {name.split(".")[0] for name in free} <= {
        *("final_layer_norm", "final_norm", "ln_f", "norm", "mask_emb")
    }


def test_shared_layers_cannot_freeze_apart(tmp_path):
    assert "layers of albert" in refusal(make_checkpoint("albert", tmp_path), frozen_layers=1)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"num_hidden_layers": 4}, "encoder.layer.3.attention.self.query.weight"),
        ({"intermediate_size": 9}, "encoder.layer.0.intermediate.dense.weight"),
        ({"model_type": "distilbert", "dim": 12, "n_layers": 1, "hidden_dim": 8}, "more. Give"),
    ],
)
def test_weights_that_do_not_fit_the_config_are_named(tmp_path, change, named):
    path = make_checkpoint("bert", tmp_path) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert named in refusal(tmp_path)


@pytest.mark.parametrize("family", ["albert", "bert", "t5"])
def test_unused_weights_may_be_missing_or_extra(tmp_path, family):
    kind = "AutoModel" if family == "t5" else "AutoModelForMaskedLM"
    path = make_checkpoint(family, tmp_path, kind) / "model.safetensors"
    weights = {name: w for name, w in load_file(path).items() if not name.startswith("decoder.")}
    save_file(weights, path, {"format": "pt"})
    first, second = (fetch(str(tmp_path))[0].state_dict() for _ in range(2))
    torch.testing.assert_close(first, second, atol=0, rtol=0)


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "t5"])
def test_a_checkpoint_needs_its_vocabulary(tmp_path, family):
    for path in make_checkpoint(family, tmp_path).iterdir():
        if path.name not in ("config.json", "model.safetensors"):
            path.unlink()
    assert f"transformer '{tmp_path}'" in refusal(tmp_path)


def test_another_checkpoints_larger_vocabulary_is_refused(tmp_path):
    with (make_checkpoint("bert", tmp_path) / "vocab.txt").open("a") as file:
        file.writelines(f"\nword{number}" for number in range(420))
    assert "more pieces than its 420 embeddings" in refusal(tmp_path)


def test_a_network_that_takes_no_words_is_refused_by_name(tmp_path):
    make_checkpoint("bert", tmp_path)
    config = transformers.ViTConfig(**FAMILIES["bert"][2], image_size=4, patch_size=2)
    config.tokenizer_class = "BertTokenizerFast"
    transformers.ViTModel(config).save_pretrained(tmp_path)
    assert "(vit) cannot encode words" in refusal(tmp_path)


def test_no_kernel_comes_from_the_hub_even_if_the_config_names_one(tmp_path):
    folder = make_checkpoint("bert", tmp_path)
    config = json.loads((folder / "config.json").read_text())
    named = json.dumps(config | {"attn_implementation": "someone/attention"})
    (folder / "config.json").write_text(named)
    network, outline = fetch(str(folder))
    for each in (network, blank(Outline({**outline.files, "config.json": named.encode()}))):
        assert (each.use_kernels, each.config._attn_implementation) == (False, "sdpa")


@pytest.mark.parametrize("hosts_choice", [False, True])
def test_cudnn_attention_is_off_only_while_the_encoder_runs(fetched, monkeypatch, hosts_choice):
    (materials, config), cuda, seen = fetched("bert"), torch.backends.cuda, []
    attend, before = torch.nn.functional.scaled_dot_product_attention, cuda.cudnn_sdp_enabled()

    def watched(*arguments, **options):
        seen.append((cuda.cudnn_sdp_enabled(), cuda.flash_sdp_enabled()))
        return attend(*arguments, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", watched)
    cuda.enable_cudnn_sdp(hosts_choice)
    model = materials.build(config.model(), seed=0)
    model.network.encoder.transformer.network.set_attn_implementation("sdpa")  # as on a GPU
    model.parse(dev_sentences()[:1])
    after = cuda.cudnn_sdp_enabled()
    cuda.enable_cudnn_sdp(before)
    assert (set(seen), after) == ({(False, True)}, hosts_choice)
