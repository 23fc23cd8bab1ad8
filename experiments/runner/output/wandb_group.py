"""Sending a study to W&B: its write-up, its test scores, and the runs that others trained."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.formats import read
from sdp_gnn.experiments.runner.output.exhibits import Picture, Table
from sdp_gnn.experiments.runner.record import RunRecord
from sdp_gnn.experiments.runner.results import StudyResults
from sdp_gnn.experiments.runner.run import Run
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.tracking.mirror import is_mirrored, mirror_run
from sdp_gnn.experiments.tracking.session import STUDY_TAG, asked_mode, open_session
from sdp_gnn.models.settings import fill

Exhibits = Sequence[Table | Picture]


def mirror_study(
    results: StudyResults, exhibits: Exhibits, page: Callable[[Exhibits], str]
) -> None:
    """`page` renders the HTML report from those exhibits that may be sent to W&B."""
    study, choices = results.study, results.choices
    config = fill(RunConfig, study.defaults, choices.settings).wandb
    if asked_mode(config) == "disabled":
        return
    for run, record in results.done:
        parses = results.archive.parses(run).get("dev")
        if parses and not _mirror_run(run, record, parses, mode=config.mode):
            config.mode = "offline"  # or each run would wait for the service in turn

    tags = [*config.tags, STUDY_TAG + study.name]
    summary = replace(config, group=config.group or study.name, name="summary", tags=tags)
    with open_session(choices.store, summary, job_type="summary") as session, session.guard():
        if session.run is not None:
            import wandb

            shown = [each for each in exhibits if config.log_text or not each.has_text]
            tables = (each for each in shown if isinstance(each, Table) and not each.detail)
            logged = {f"tables/{t.name}": wandb.Table(list(t.header), t.texts()) for t in tables}
            session.run.log(logged | {"report": wandb.Html(page(shown), inject=False)})


def _mirror_run(run: Run, record: RunRecord, dev_parses: Path, *, mode: str) -> bool:
    """Send what W&B lacks of one finished run, and return whether that went well.

    The dev results are sent again with the test scores, because `wandb sync` keeps only the last
    summary of a run that was recorded in several parts.
    """
    dev, *tests = run.corpus.scored
    config, keys = fill(RunConfig, run.settings, {"wandb.mode": mode}), [x.key for x in tests]
    if is_mirrored(run.folder, config.wandb, keys):
        return True
    config.wandb.log_model &= not is_mirrored(run.folder, config.wandb)
    result, splits = run.result(), record.fields["splits"]
    result["dev"] = result["dev"] or _figures(splits[dev.key])  # an ensemble has none of its own
    scores = {
        f"{split.name.replace('.', '_')}/{name}": value  # to W&B, a dot means a nested key
        for split in tests
        for name, value in _figures(splits[split.key]).items()
    }
    with mirror_run(run.folder, config, is_finished=True) as mirror:
        mirror.conclude(result, dev.sentences, lambda: list(read(dev_parses)), scores)
        mirror.mark(keys)
    return not mirror.session.has_failed


def _figures(split: Mapping[str, Any]) -> dict[str, float]:
    """LF, which for enhanced UD is ELAS, and the official figures that go with it."""
    official = split["scores"].get("with_tops") or split["scores"].get("spans") or {}
    return {"LF": split["LF"]} | {x: official[x] for x in ("LP", "LR", "UF") if x in official}
