"""Building a Hugging Face encoder, with its pretrained weights or blank for a saved model to
fill."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from torch import nn

from sdp_gnn.data_utils.errors import SdpError, first_line
from sdp_gnn.models.encoder.outline import OFFLINE, Outline, import_transformers

_PER_LAYER = ("layer_types", "mlp_layer_types", "attention_window")  # these have an entry a layer
_MAX_NAMED = 4
# A config.json can name a Hub repository as its attention implementation, whose code would run.
_NO_FOREIGN_CODE = {"trust_remote_code": False, "attn_implementation": None}


def fetch(name: str, *, n_layers: int | None = None) -> tuple[Any, Outline]:
    """Load a transformer from the Hub, the Hub's cache or a folder. Pickled weights are refused.

    `n_layers` keeps only the lowest layers.
    """
    transformers = import_transformers()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if n_layers:
            _keep_layers(config, n_layers)
        whole, report = transformers.AutoModel.from_pretrained(
            name,
            config=config,
            use_safetensors=True,
            use_kernels=False,  # otherwise a GPU run downloads and runs code from the Hub
            **_NO_FOREIGN_CODE,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        with TemporaryDirectory() as scratch:
            whole.config.save_pretrained(scratch)
            tokenizer.save_pretrained(scratch)
            files = {f.name: f.read_bytes() for f in Path(scratch).iterdir() if f.is_file()}
    except Exception as error:  # each model family and file reader has its own exceptions
        raise SdpError(
            f"Cannot load the transformer '{name}': {first_line(error)}. Set "
            "inputs.transformer to a Hugging Face name or a folder, with safetensors weights."
        ) from error
    network = _trim(whole)
    _check_weights(name, whole, network, report)
    _check_vocabulary(name, tokenizer, n_rows=getattr(config, "vocab_size", math.inf))
    return network, Outline(files)


def blank(outline: Outline) -> Any:
    """The network with its weights still to be loaded."""
    transformers = import_transformers()
    with outline.as_folder() as folder:
        config = transformers.AutoConfig.from_pretrained(folder, **OFFLINE)
    return _trim(transformers.AutoModel.from_config(config, **_NO_FOREIGN_CODE))


def _keep_layers(config: Any, n_layers: int) -> None:
    config.num_hidden_layers = min(n_layers, config.num_hidden_layers)
    for key in _PER_LAYER:
        if isinstance(values := vars(config).get(key), list):
            setattr(config, key, values[:n_layers])


def _trim(network: Any) -> Any:
    """Keep only what computes the subwords' states, in float32."""
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    # The pooler is unused, but some families always call it, so it becomes an identity. ALBERT
    # keeps its pooler, because saved models hold those weights.
    if getattr(network, "pooler", None) is not None and network.config.model_type != "albert":
        network.pooler = nn.Identity()
    return network.float()


def _check_weights(name: str, whole: Any, used: Any, report: dict[str, Any]) -> None:
    """Refuse a checkpoint in which a weight that we use is missing or has the wrong shape.
    `transformers` would fill that weight with random numbers."""
    misshapen = (key if isinstance(key, str) else key[0] for key in report["mismatched_keys"])
    drawn, kept = {*report["missing_keys"], *misshapen}, set(used.parameters())
    missing = []
    for key, weight in whole.named_parameters(remove_duplicate=False):
        if key in drawn and key.startswith("pooler."):
            nn.init.zeros_(weight)  # random values here would not follow the run's seed
        elif key in drawn and weight in kept:
            missing.append(key)
    if missing:
        more = f" and {len(missing) - _MAX_NAMED} more" * (len(missing) > _MAX_NAMED)
        raise SdpError(
            f"The weights of the transformer '{name}' do not fit its config.json. Missing, or of "
            f"another shape: {', '.join(missing[:_MAX_NAMED])}{more}. Give a checkpoint whose "
            "files belong together."
        )


def _check_vocabulary(name: str, tokenizer: Any, *, n_rows: float) -> None:
    """Refuse a tokenizer that does not fit the embeddings. If its files are missing, `transformers`
    silently makes one to which every word is unknown."""
    special = tokenizer.get_added_vocab()
    ids = [index for piece, index in tokenizer.get_vocab().items() if piece not in special]
    if len(ids) <= 1:
        raise SdpError(f"The transformer '{name}' has no vocabulary. Add its tokenizer's files.")
    if max(ids) >= n_rows:
        raise SdpError(
            f"The tokenizer of the transformer '{name}' has more pieces than its {n_rows:,} "
            "embeddings. Give a checkpoint whose files belong together."
        )
