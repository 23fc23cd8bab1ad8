"""Mirroring a run in W&B. The copy is for viewing: we read only metrics.jsonl and result.json."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sdp_gnn import viz
from sdp_gnn.data_utils.files.atomic import write_text
from sdp_gnn.data_utils.metrics import breakdown
from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.settings.config import RunConfig, WandbConfig
from sdp_gnn.experiments.tracking.session import STUDY_TAG, Session, open_session
from sdp_gnn.experiments.tracking.tracker import MAIN_STAGE, Metrics, read_metrics
from sdp_gnn.models.storage import folder as storage
from sdp_gnn.models.storage.files import LICENCES

IDS = Path("wandb", "ids.json")  # the ids of this folder's W&B runs, by `_key`
# Each picture has its own key, because W&B wants the images in one list to have the same size.
PICTURES = ("best/parse_1", "best/parse_2", "best/parse_3")
_PICTURE_WORDS = 12

Parse = Callable[[], Sequence[Sentence]]  # gives the parses of dev, if W&B is there to take them


@dataclass
class Mirror:
    session: Session
    folder: Path
    config: RunConfig
    ids: dict[str, str]  # what IDS holds

    def log(self, record: Metrics) -> None:
        """Log a line of metrics.jsonl. The keys of an earlier stage get its name as a prefix."""
        if (run := self.session.run) is None:
            return
        prefix = "" if record["stage"] == MAIN_STAGE else f"{record['stage']}/"
        with self.session.guard():
            for section in ("train", "dev"):  # W&B's own step restarts when an offline run resumes
                run.define_metric(f"{prefix}{section}/*", step_metric=f"{prefix}step")
            run.log({prefix + key: value for key, value in record.items() if key != "stage"})

    def conclude(
        self, result: Metrics, dev: Sequence[Sentence], parse: Parse, tests: Metrics | None = None
    ) -> None:
        """Log the results once the best model is saved."""
        if (run := self.session.run) is None:
            return
        with self.session.guard():
            best = {f"best/{name}": value for name, value in result["dev"].items()}
            totals = {f"total/{name}": result[name] for name in ("parameters", "seconds")}
            run.log(best | totals | {"best/epoch": result["best_epoch"], **(tests or {})})
            if "LF" in result["dev"]:
                parses, with_text = parse(), self.config.wandb.log_text
                labels = _label_table(dev, parses, with_text=with_text)
                pictures = self._pictures(dev, parses) if with_text else {}
                run.log({"best/labels": labels} | pictures)
            if self.config.wandb.log_model and (self.folder / storage.DESCRIPTION).exists():
                run.log_artifact(self._artifact(f"{self.config.parser}-{run.id}", result))

    def mark(self, splits: Sequence[str] = ()) -> None:
        """Note that W&B has the run, with its scores on these splits."""
        if (run := self.session.run) is not None:
            self.ids[_key(self.config.wandb, *splits)] = run.id
            with self.session.guard():
                write_text(self.folder / IDS, json.dumps(self.ids))

    def _pictures(self, gold: Sequence[Sentence], parses: Sequence[Sentence]) -> dict[str, Any]:
        """Draw three parses with their mistakes. Every run on this dev set shows the same three."""
        import wandb

        order = sorted(range(len(gold)), key=lambda index: abs(len(gold[index]) - _PICTURE_WORDS))
        images = {}
        for key, index in zip(PICTURES, order, strict=False):
            path = self.folder / "wandb" / f"parse-{index + 1}.png"
            viz.draw(parses[index], path, gold[index])
            images[key] = wandb.Image(str(path), caption=" ".join(gold[index].forms))
        return images

    def _artifact(self, name: str, result: Metrics) -> Any:
        import wandb

        artifact = wandb.Artifact(name, type="model", metadata=result)
        for part in (*storage.PARTS, LICENCES):
            if (path := self.folder / part).exists():
                (artifact.add_dir if path.is_dir() else artifact.add_file)(str(path), name=part)
        return artifact


def _label_table(gold: Sequence[Sentence], parses: Sequence[Sentence], *, with_text: bool) -> Any:
    """Scores by label. Without `with_text`, each label is cut at its first colon, since the rest of
    an enhanced UD label may be a word of the corpus."""
    import wandb

    groups: defaultdict[str, Matches] = defaultdict(Matches)
    for row in breakdown(gold, parses, by="label"):
        label = row["group"] if with_text else row["group"].partition(":")[0]
        groups[label] += Matches(row["gold"], row["system"], row["correct"])
    rows = [
        [label, one.gold, one.system, one.correct, one.precision, one.recall, one.f1]
        for label, one in sorted(groups.items(), key=lambda item: -item[1].gold)
    ]
    return wandb.Table(["label", "gold", "system", "correct", "LP", "LR", "LF"], rows)


@contextmanager
def mirror_run(
    folder: Path, config: RunConfig, *, home: Path | None = None, is_finished: bool = False
) -> Iterator[Mirror]:
    """A resumed run keeps its W&B id. A new W&B run first catches up with metrics.jsonl.

    `home` is where the run will lie in the end. W&B writes there, so that its paths stay valid.
    """
    earlier, key = read_metrics(folder), _key(config.wandb)
    ids = _read_ids(folder) if earlier or is_finished else {}
    from_agent = os.environ.get("WANDB_RUN_ID") if "WANDB_SWEEP_ID" in os.environ else None
    id = from_agent or ids.get(key)
    settings = {key: value for key, value in asdict(config).items() if key != "wandb"}
    with open_session(
        home or folder, config.wandb, id=id, job_type="train", config=settings
    ) as session:
        mirror = Mirror(session, folder, config, ids)
        if session.run is not None and session.run.id != ids.get(key):
            mirror.mark()
            for record in earlier:
                mirror.log(record)
        yield mirror


def is_mirrored(folder: Path, config: WandbConfig, splits: Sequence[str] = ()) -> bool:
    """Whether W&B has the run, with its scores on the splits that `Mirror.mark` named so."""
    return _key(config, *splits) in _read_ids(folder)


def _key(config: WandbConfig, *splits: str) -> str:
    """A folder has a W&B run for each group, and for each study that shares a group."""
    studies = (tag.removeprefix(STUDY_TAG) for tag in config.tags if tag.startswith(STUDY_TAG))
    return " ".join(dict.fromkeys([config.group or "", *studies, *splits]))


def _read_ids(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / IDS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
