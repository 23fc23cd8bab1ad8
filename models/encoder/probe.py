"""Trying a transformer out, so that one that cannot be trained or saved fails before any work."""

from copy import deepcopy
from typing import Any

import torch

from sdp_gnn.data_utils.errors import SdpError, first_line
from sdp_gnn.models.config import InputsConfig
from sdp_gnn.models.devices import autocast, choose_precision, to_device
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.encoder.pretrained import blank
from sdp_gnn.models.encoder.transformer import TransformerWords

_SENTENCES = (["Yes"], ["The", "dogs", "bark", "."])


def probe(
    network: Any, outline: Outline, inputs: InputsConfig, device: torch.device, precision: str
) -> None:
    """Run one forward and backward pass on a padded batch, then rebuild the network as loading a
    saved model would."""
    precision = choose_precision(precision, device)
    try:
        words = TransformerWords(deepcopy(network), inputs)
        shape = torch.Size([len(_SENTENCES), len(_SENTENCES[-1]) + 1])
        splitter = outline.splitter(inputs.transformer_window)
        subwords = to_device(splitter.collate(_SENTENCES, n_positions=shape[1]), device)
        with autocast(precision, device):
            states = words.to(device).train()(subwords, shape)
        states.sum().backward()
        if not states.isfinite().all():
            raise ValueError("its states are not finite")
        with torch.device("meta"):
            blank(outline).load_state_dict(network.state_dict(), assign=True)
    except SdpError:
        raise
    except Exception as error:  # each model family has its own exceptions
        remedy = "Try train.precision=fp32, or choose" if precision == "bf16" else "Choose"
        raise SdpError(
            f"The transformer '{inputs.transformer}' ({network.config.model_type}) cannot encode "
            f"words here: {first_line(error)}. {remedy} another inputs.transformer."
        ) from error
