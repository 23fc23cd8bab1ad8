"""Named sets of settings. `cpu` is the dataclasses' defaults; the others say what differs."""

from collections.abc import Mapping
from typing import Any

from sdp_gnn.data_utils.errors import check_name
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.parsers.egnn import EgnnParser
from sdp_gnn.models.parsers.lbp import LbpParser
from sdp_gnn.models.parsers.registry import PARSERS, check_code, parser_class, plugin_settings
from sdp_gnn.models.settings import fill, flatten

Settings = Mapping[str, Any]

PRESETS = ("tiny", "cpu", "pretrained", "paper")
MINI_LM = "sentence-transformers/all-MiniLM-L12-v2"
BERT = "google-bert/bert-base-cased"

TINY: Settings = {
    "inputs": {"width": 32, "tag_width": 16, "char_width": 8, "min_count": 1, "dropout": 0.05},
    "encoder": {"n_layers": 1, "hidden_width": 64, "dropout": 0.05},
    "scorer": {"edge_width": 48, "label_width": 24, "dropout": 0.0},
    "second_order": {"width": 16},
    "hosdp": {"hidden_width": 48, "n_heads": 2, "dropout": 0.0},
    "egnn": {"n_layers": 1, "hidden_width": 48, "attention_width": 12},
    "outputs": {"hidden_width": 32},
    "train": {
        "epochs": 20,
        "patience": 20,
        "batch_tokens": 300,
        "learning_rate": 8e-3,
        "precision": "fp32",
    },
}

# The transformer stands in for the words' own embeddings.
PRETRAINED: Settings = {
    "inputs": {"transformer": MINI_LM, "words": False, "dropout": 0.1},
    "encoder": {"n_layers": 1, "hidden_width": 256, "dropout": 0.1},
    "scorer": {"edge_width": 192, "label_width": 64},
    "egnn": {"hidden_width": 128, "attention_width": 32, "candidates_per_word": 4},
    "outputs": {"hidden_width": 128, "edit_share": 1e-5},
    "train": {
        "augment": 0.12,
        "batch_tokens": 800,
        "learning_rate": 2e-3,
        "transformer_learning_rate": 5e-5,
        "warmup": 0.05,
    },
}
# An encoder as narrow as MiniLM wants a higher rate. Of the English one, six layers are kept.
PRETRAINED_MINI_LM: Settings = {"train.transformer_learning_rate": 3e-4}
PRETRAINED_ENGLISH: Settings = {"inputs.transformer_layers": 6}

# The rows of the two papers' Tables 1. HOSDP's also take GloVe, as `inputs.vectors=FILE`.
_BASIC = {"words": True, "tags": True, "lemmas": False, "chars": "none", "transformer": None}
_CHAR_LEMMA = _BASIC | {"lemmas": True, "chars": "lstm"}
INPUTS: dict[str, Settings] = {
    "basic": _BASIC,
    "char-lemma": _CHAR_LEMMA,
    "char-lemma-bert": _CHAR_LEMMA
    | {"transformer": BERT, "fine_tune": False, "transformer_width": 100},
    "lemma-bert": _BASIC | {"words": False, "lemmas": True, "transformer": BERT, "fine_tune": True},
}

_PAPERS: Settings = {
    "inputs": {"width": 100, "tag_width": 100, "char_width": 100, "min_count": 7, "dropout": 0.33},
    "encoder": {"dropout": 0.33},
    "scorer": {"dropout": 0.33, "edge_weight": 0.9},
    "second_order": {"width": 150, "n_iterations": 3},
    "outputs": {"frames": False, "tags": False, "lemmas": False},
    "decoding": {"acyclic": False, "reachable": False, "tops": "any", "fit_threshold": False},
    "train": {
        "batch_tokens": 3000,
        "loss_mean": "items",
        "weight_decay": 0.0,
        "clip": 5.0,
        "precision": "fp32",
    },
}

# HOSDP's first pass with none of our additions: all the vanilla parser's own edges, unlabelled.
PLAIN_FIRST_PASS: dict[str, Any] = {
    "first_pass": "vanilla",
    "withhold": 0.0,
    "labels": False,
    "trust": 1.0,
    "threshold": 0.5,
    "own_seed": False,
}

# HOSDP's Table 3, but for the values of the authors' code where the two differ: the rate is 1e-3
# (1e-2 in print), the betas are 0 and 0.95 (0.95 twice), and λ = 0.1 weights the label loss.
HOSDP_PAPER: Settings = {
    "inputs": _CHAR_LEMMA,
    "encoder": {"n_layers": 3, "hidden_width": 400},
    "scorer": {"edge_width": 600, "label_width": 600},
    "hosdp": {
        **PLAIN_FIRST_PASS,
        "n_layers": 3,
        "hidden_width": 800,
        "n_heads": 8,
        "dropout": 0.33,
        "concatenate": False,
    },
    "train": {
        "optimizer": "adam",
        "learning_rate": 1e-3,
        "beta1": 0.0,
        "beta2": 0.95,
        "epsilon": 1e-12,
        "schedule": "exponential",
        "decay_rate": 0.75,
        "decay_steps": 5000,
        "warmup": 0.0,
        "epochs": 100,
        "patience": 20,
    },
}

# E-GNN's Table 3 and appendix A.
EGNN_PAPER: Settings = {
    "inputs": INPUTS["lemma-bert"],
    "encoder": {"n_layers": 2, "hidden_width": 1000},
    "scorer": {"edge_width": 300, "label_width": 300},
    "egnn": {
        "n_layers": 3,
        "hidden_width": 500,
        "attention_width": 300,
        "update": "paper",
        "dropout": 0.33,
    },
    "train": {
        "optimizer": "adamw",
        "schedule": "linear",
        "learning_rate": 1.5e-3,
        "transformer_learning_rate": 5e-5,
        "beta2": 0.999,
        "warmup": 0.5,
        "epochs": 20,
        "patience": 30,
    },
}
EGNN_PAPER_DM: Settings = {"encoder.n_layers": 1, "train.epochs": 30}


def build_config(
    *settings: Settings,
    preset: str = "cpu",
    inputs: str | None = None,
    representation: str | None = None,
    base: Settings | None = None,
) -> RunConfig:
    """The preset, or `base` in its place; then the named inputs; then each of `settings`."""
    check_name("preset", preset, PRESETS)
    check_name("input setting", inputs, INPUTS, optional=True)
    own: list[Settings] = [flatten(INPUTS[inputs], "inputs.") if inputs else {}, *settings]
    layers = [base] if base else _preset(preset, own, representation)
    config = fill(RunConfig, *layers, *own)
    check_code(config)
    config.plugin = plugin_settings(config)
    return config


def keys_read(config: ModelConfig, *, alone: bool = False) -> list[str]:
    """The keys of the settings that mean something to this model or run. A plug-in may read any
    parser's. A run that is `alone` has one corpus, and no other model or file to learn from."""
    unread = list(PARSERS[config.parser].unread if config.parser in PARSERS else ())
    if config.parser in PARSERS:
        unread += ["egnn.scale_scores"] * (config.egnn.update != "paper")
        unread += ["hosdp.n_folds"] * (config.hosdp.first_pass != "jackknife")
        unread += ["hosdp.noise"] * (config.hosdp.first_pass != "noised")
        is_joint = config.hosdp.first_pass == "joint"
        unread += ["hosdp.withhold", "hosdp.labels", "hosdp.trust"] * is_joint
        has_no_vanilla = config.hosdp.first_pass in ("joint", "file")
        unread += ["hosdp.threshold", "hosdp.own_seed"] * has_no_vanilla
    if not config.inputs.transformer:
        unread += ["inputs.transformer_", "inputs.fine_tune", "inputs.frozen_layers"]
        unread += ["train.transformer_"]
    if isinstance(config, RunConfig) and not config.train.augment:
        unread += ["train.augment_kinds"]
    if alone:
        unread += ["outputs.share", "train.exclude_gold", "train.teach_corpora"]
    return [key for key in flatten(config) if not key.startswith(tuple(unread))]


def _preset(name: str, asked: list[Settings], representation: str | None) -> list[Settings]:
    layers: list[Settings] = [{"outputs.universal": representation == "ud"}]
    if name == "tiny":
        layers.append(TINY)
    elif name == "pretrained":
        transformer = fill(RunConfig, *asked).inputs.transformer or MINI_LM
        layers.append(PRETRAINED)
        layers += [PRETRAINED_MINI_LM] * ("minilm" in transformer.lower())
        layers += [PRETRAINED_ENGLISH] * (transformer == MINI_LM)
    elif name == "paper":
        # `lbp` is the E-GNN paper's own baseline; `biaffine` and `mfvi` are rows of HOSDP's table.
        if issubclass(parser_class(fill(RunConfig, *asked).parser), EgnnParser | LbpParser):
            layers += [_PAPERS, EGNN_PAPER, EGNN_PAPER_DM if representation == "dm" else {}]
        else:
            layers += [_PAPERS, HOSDP_PAPER]
    return layers
