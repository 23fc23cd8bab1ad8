"""metrics.jsonl, which gets a line whenever a stage of training scores dev."""

import json
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import reporting_damage
from sdp_gnn.data_utils.files.atomic import write_text

logger = logging.getLogger(__name__)

METRICS = "metrics.jsonl"
MAIN_STAGE = "parser"
CLIMBING = 0.01  # a run is too short if its last score on dev gained more than this

Metrics = dict[str, Any]


def last_gain(curve: Mapping[float, float]) -> float:
    """How far a score, given by epoch, rose above its best of a whole epoch before the end."""
    earlier = [score for epoch, score in curve.items() if epoch <= max(curve) - 1]
    return max(curve.values(), default=0) - max(earlier, default=0)


def read_metrics(folder: Path) -> list[Metrics]:
    path = folder / METRICS
    lines = path.read_bytes().splitlines() if path.exists() else []
    with reporting_damage(path, "Delete it to go on without it."):
        return [json.loads(line) for line in lines]


def log_metrics(folder: Path, record: Metrics) -> None:
    """Add a line. It replaces any that an interrupted run logged after its last checkpoint."""
    stage, step = record["stage"], record["step"]
    kept = [line for line in read_metrics(folder) if line["stage"] != stage or line["step"] < step]
    write_text(folder / METRICS, "".join(json.dumps(line) + "\n" for line in [*kept, record]))
    logger.info("%s", _summary(record))


def _summary(record: Metrics) -> str:
    parts = [f"loss {record['train/loss']:.4f}"] if record["epoch"] else []
    # With several tasks, show each one's own figures, dev/TASK/NAME, in place of their means.
    own = [key for key in record if key.count("/") == 2] or [
        x for x in record if x.startswith("dev/")
    ]
    for key in (key for key in own if key.endswith("/LF")):
        prefix = key.removesuffix("LF")
        lf, lp, lr = (100 * record[prefix + name] for name in ("LF", "LP", "LR"))
        parts.append(f"{prefix.replace('/', ' ')}LF {lf:.2f} (P {lp:.2f}, R {lr:.2f})")
    for key in (key for key in own if key.endswith(("_accuracy", "_r", "_LAS"))):
        parts.append(f"{re.sub('[/_]', ' ', key.removeprefix('dev/'))} {record[key]:.3f}")
    if (recall := record.get("dev/candidate_recall")) is not None:
        parts.append(f"candidate recall {100 * recall:.2f}")
    if record["epoch"]:
        parts.append(f"{record['train/tokens_per_second']:,.0f} tokens/s")
    return (
        f"{record['stage']}, epoch {record['epoch']}: {', '.join(parts)}, {record['seconds']:.0f} s"
    )
