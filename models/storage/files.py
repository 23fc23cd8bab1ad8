"""A model as named files: versioned JSON and safetensors. docs/storage.md gives the format."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from sdp_gnn.data_utils.errors import DamagedFileError, SdpError
from sdp_gnn.data_utils.plugins import MissingCodeError
from sdp_gnn.models.description import Description
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.storage.migrations import migrate_description, migrate_weight_name

FORMAT = 4
DESCRIPTION = "model.json"
WEIGHTS = "model.safetensors"
SEGMENTER = "segmenter.safetensors"
TRANSFORMER = "transformer"
EXPORTED = "onnx"
PARTS = (DESCRIPTION, WEIGHTS, SEGMENTER, TRANSFORMER, EXPORTED)
LICENCES = "licences"  # copied with the model, but without checksums, so users may add files
NEXT = ".next"  # the suffix of a file that waits for model.json to list it

Files = dict[str, bytes]  # by their paths in the model's folder


class Stored(NamedTuple):
    description: Description
    weights: Mapping[str, np.ndarray]  # as the file has them, and so perhaps rounded
    exported: Mapping[str, bytes]  # the files of the ONNX runtime, if there is one


def encode(stored: Stored) -> Files:
    description, outline = stored.description, stored.description.outline
    files = {WEIGHTS: encode_tensors(stored.weights)}
    if description.segmenter:
        files[SEGMENTER] = description.segmenter
    folders = {TRANSFORMER: outline.files if outline else {}, EXPORTED: stored.exported}
    for folder, own in folders.items():
        files |= {f"{folder}/{name}": own[name] for name in sorted(own)}
    checksums = {name: checksum(content) for name, content in files.items()}
    values = {"format": FORMAT, "files": checksums, **description.to_json()}
    files |= {f"{LICENCES}/{name}": content for name, content in description.licences.items()}
    return files | {DESCRIPTION: json.dumps(values | {"checksum": _seal(values)}).encode()}


def encode_tensors(
    tensors: Mapping[str, np.ndarray], metadata: dict[str, str] | None = None
) -> bytes:
    return save({name: np.asarray(array, order="C") for name, array in tensors.items()}, metadata)


def decode(place: str, names: Collection[str], read: Callable[[str], bytes]) -> Stored:
    """Read a model, which `place` names in error messages, and verify its checksums.

    Only the files in `names` are read, so that a description cannot name a path outside the model.
    """

    def verified(name: str, expected: str | None = None) -> bytes:
        versions = [each for each in (name, name + NEXT) if each in names]
        for content in map(read, versions):
            if expected is None or checksum(content) == expected:
                return content
        fault = "does not match its checksum" if versions else "is missing"
        raise DamagedFileError(f"{name} {fault}")

    try:
        values = json.loads(verified(DESCRIPTION))
        if values["format"] > FORMAT:
            raise MissingCodeError(
                f"the model has format {values['format']}, and this release reads formats up to "
                f"{FORMAT}. Upgrade sdp-gnn."
            )
        if values["format"] > 1 and values.pop("checksum") != _seal(values):
            raise DamagedFileError(f"{DESCRIPTION} has been edited")
        settled = [name for name in names if not name.endswith(NEXT)]
        values = migrate_description(values, settled)
        listed = values["files"] | {x: None for x in settled if x.startswith(f"{LICENCES}/")}
        files = {name: verified(name, expected) for name, expected in listed.items()}
        return _assemble(values, files)
    except MissingCodeError as error:
        raise SdpError(f"{place}: {error}") from None
    except SafetensorError as error:
        raise damaged(place, f"{WEIGHTS} cannot be read: {error}") from error
    except DamagedFileError as error:
        raise damaged(place, str(error)) from error
    except (OSError, ValueError, LookupError, TypeError, AttributeError, SdpError) as error:
        raise damaged(place, f"{DESCRIPTION} cannot be read: {error}") from error


def damaged(place: str, reason: str) -> SdpError:
    summary = " ".join(reason.split())[:300]
    return SdpError(f"{place}: the model is damaged ({summary}). Copy it again, or retrain it.")


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _seal(values: dict[str, Any]) -> str:
    """The checksum of model.json's own values, which reveals an edit."""
    return checksum(json.dumps(values, sort_keys=True).encode())


def _assemble(values: dict[str, Any], files: Files) -> Stored:
    def folder(name: str) -> Files:
        parts = ((*path.partition("/"), content) for path, content in files.items())
        return {rest: content for top, _, rest, content in parts if top == name and "/" not in rest}

    outline = None
    if values["config"]["inputs.transformer"]:
        outline = Outline(folder(TRANSFORMER))
        try:
            outline.splitter(values["config"]["inputs.transformer_window"])
        except Exception as error:  # the tokenizers library raises nothing narrower
            raise DamagedFileError(f"{TRANSFORMER}/ cannot be read: {error}") from error
    description = Description.from_json(
        values, outline=outline, segmenter=files.get(SEGMENTER), licences=folder(LICENCES)
    )
    renamed = {migrate_weight_name(name): array for name, array in load(files[WEIGHTS]).items()}
    return Stored(description, renamed, folder(EXPORTED))
