"""The checkpoint: one file with all that an interrupted stage of training needs to go on."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open

from sdp_gnn.data_utils.errors import reporting_damage
from sdp_gnn.data_utils.files.atomic import write_bytes
from sdp_gnn.experiments.training.migrations import checkpoint_progress
from sdp_gnn.experiments.training.updates import Updater
from sdp_gnn.models.devices import to_array
from sdp_gnn.models.storage.files import encode_tensors
from sdp_gnn.models.storage.migrations import migrate_weight_name

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    best_epoch: float = 0
    best: dict[str, float] = field(default_factory=dict)  # the dev scores of `best_epoch`
    # Sums over the current epoch.
    losses: dict[str, float] = field(default_factory=dict)
    n_words: int = 0
    update_seconds: float = 0.0


def write_checkpoint(folder: Path, updater: Updater, progress: Progress) -> None:
    tensors = {}
    for name, parameter in updater.parameters.items():
        tensors[f"weight/{name}"] = to_array(parameter)
        for key, value in updater.optimizer.state.get(parameter, {}).items():
            tensors[f"{key}/{name}"] = to_array(value)
    write_bytes(
        folder / CHECKPOINT, encode_tensors(tensors, {"progress": json.dumps(asdict(progress))})
    )


def read_checkpoint(folder: Path, updater: Updater) -> Progress:
    """Restore the weights and the optimiser's state from the folder's checkpoint, if it has one."""
    if not (path := folder / CHECKPOINT).exists():
        return Progress()
    remedy = "Delete it, and resuming will train this stage again from its start."
    with reporting_damage(path, remedy), safe_open(path, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        progress = Progress(**checkpoint_progress(file.metadata()))
    for full_name, array in tensors.items():
        key, name = full_name.split("/", 1)
        parameter, tensor = updater.parameters[migrate_weight_name(name)], torch.from_numpy(array)
        if key == "weight":
            parameter.data.copy_(tensor)
        else:
            updater.optimizer.state[parameter][key] = tensor.to(parameter.device, copy=True)
    return progress
