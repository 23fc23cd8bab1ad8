"""Reading an offline W&B run back from its file."""

import json
import struct
from types import SimpleNamespace

HEADER, BLOCK, CHUNK_HEADER = 7, 32768, 7
ENDS_A_RECORD = (1, 4)


def messages(path):
    from wandb.proto.wandb_internal_pb2 import Record

    content, place, parts = path.read_bytes(), HEADER, b""
    while place + CHUNK_HEADER <= len(content):
        if (left := BLOCK - place % BLOCK) < CHUNK_HEADER:
            place += left
            continue
        _, length, kind = struct.unpack_from("<IHB", content, place)
        place += CHUNK_HEADER + length
        parts += content[place - length : place]
        if kind in ENDS_A_RECORD:
            yield Record.FromString(parts)
            parts = b""


def values(items):
    found = {}
    for item in items:
        key, *inner = item.nested_key or [item.key]
        if inner:
            found.setdefault(key, {})[".".join(inner)] = json.loads(item.value_json)
        else:
            found[key] = json.loads(item.value_json)
    return found


def read_runs(folder):
    runs = []
    for path in sorted(folder.glob("wandb/offline-run-*/*.wandb")):
        kinds = {}
        for record in messages(path):
            kind = record.WhichOneof("record_type")
            kinds.setdefault(kind, []).append(getattr(record, kind))
        runs.append(
            SimpleNamespace(
                start=kinds["run"][0],
                config=values(kinds["run"][0].config.update),
                history=[values(record.item) for record in kinds.get("history", [])],
                steps={m.glob_name: m.step_metric for m in kinds.get("metric", [])},
                artifacts=kinds.get("artifact", []),
                exit_code=kinds["exit"][0].exit_code,
                files=path.parent / "files",
            )
        )
    return runs
