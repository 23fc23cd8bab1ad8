"""Converting models of earlier formats to the current one. No other module knows those formats."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from sdp_gnn.models.settings import flatten

Absent = Mapping[int, Mapping[str, Any]]

# The settings that each format lacks, with the values that reproduce its models' behaviour.
MODEL_ABSENT: Absent = {
    1: {
        "inputs.frozen_layers": None,
        "egnn.messages": True,
        "outputs.lemmas": False,
        "outputs.universal": False,
        "outputs.relative_weight": False,
        "decoding.fit_threshold": False,
    },
    2: {"outputs.edit_share": 0.0, "outputs.rolesets": None, "outputs.share": False},
    3: {
        "encoder.kind": "lstm",
        "egnn.scale_scores": False,
        "hosdp.withhold": 0.0,
        "hosdp.labels": False,
        "hosdp.trust": 1.0,
        "hosdp.threshold": 0.5,
        "hosdp.own_seed": False,
    },
}
_TASK = "main"  # the name of the one task of format 1
_WORD_HEADS = {"frames": "frames", "tags": "output_tags"}  # each head's vocabulary in format 1
_RENAMED = {
    r"parser\.": rf"heads.{_TASK}/graph.",
    r"classifiers\.(\w+)\.0\.": rf"heads.{_TASK}/\2.hidden.",
    r"classifiers\.(\w+)\.1\.": rf"heads.{_TASK}/\2.output.",
}


def migrate_description(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Convert the values of model.json to the current format. `names` are the model's files."""
    format = values["format"]
    if format == 1:
        own = [name for name in names if name.startswith("transformer/")]
        values = _from_format_1(values) | {"files": dict.fromkeys(["model.safetensors", *own])}
    if format <= 2:  # in these formats no head is shared between tasks
        tasks: dict[str, list[str]] = {}
        for name, _ in values["heads"]:
            tasks.setdefault(name.partition("/")[0], []).append(name)
        values = values | {"tasks": list(tasks.items())}
    return values | {"config": migrate_config(values["config"], format)}


def migrate_config(config: Mapping[str, Any], format: int, *more: Absent) -> dict[str, Any]:
    """The config under dotted keys, with the settings that its format lacks: a model's, and
    those in `more`."""
    tables = (own for each in (MODEL_ABSENT, *more) for old, own in each.items() if old >= format)
    settings = {key: table[key] for table in tables for key in table} | flatten(config)
    if format <= 2 and settings["outputs.universal"] and not settings["inputs.lemmas"]:
        settings["outputs.lemmas"] = True  # in these formats `universal` implies lemmas
    return settings


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Format 1 lists no heads. It has one graph, and settings say whether it has frames and
    tags."""
    known = values["vocabularies"]
    _check_vocabularies(known)
    graph = {key: known[key] for key in ("labels", "top_labels", "word_labels")}
    heads = {"graph": graph | {"rules": values["rules"], "lexicon": values["lexicon"]}}
    for kind, key in _WORD_HEADS.items():
        if values["config"]["outputs"][kind]:
            heads[kind] = {"classes": known[key]}
    named = [[f"{_TASK}/{kind}", head] for kind, head in heads.items()]
    return {"config": values["config"], "origin": None, "vocabularies": known, "heads": named}


def migrate_weight_name(name: str) -> str:
    """Rename a weight of format 1. Names of later formats stay as they are."""
    for old, new in _RENAMED.items():
        name = re.sub(rf"^(vanilla\.)?{old}", rf"\1{new}", name)
    return name


def old_segmenter_header(content: bytes) -> dict[str, Any]:
    """The first format of a segmenter has its settings in the metadata, which safetensors gives
    only for a path. The file begins with eight bytes for the size of the JSON that holds it."""
    size = int.from_bytes(content[:8], "little")
    header = json.loads(json.loads(content[8 : 8 + size])["__metadata__"]["segmenter"])
    return {key: value for key, value in header.items() if key != "checksum"}


def _check_vocabularies(known: dict[str, list[str]]) -> None:
    """Format 1 has no checksum. Its three lists of labels are all in order of frequency, though, so
    an edit to one makes it disagree with the others."""
    for name, items in known.items():
        if len(set(items)) < len(items):
            raise ValueError(f"its {name} have a repeat")
    labels, tops, others = known["labels"], known["top_labels"], known["word_labels"]
    agree = set(labels) == {*tops, *others} and all(
        [x for x in labels if x not in rest] == [x for x in own if x not in rest]
        for own, rest in ((tops, others), (others, tops))
    )
    if not agree:
        raise ValueError("its lists of labels disagree, so one has been edited")
