"""A W&B workspace for each study, as code. Building one needs no account."""

from typing import Any

import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

from sdp_gnn.experiments.runner.study import Study
from sdp_gnn.experiments.tracking.session import MAX_TAG, STUDY_TAG

MAX_RUNS = 100  # in one panel, where W&B's default is 10
CURVES = {
    "dev/LF": "Dev LF",
    "dev/UF": "Dev UF",
    "train/LF": "LF on a sample of the training set",
    "train/loss": "Training loss",
    "dev/loss": "Dev loss",
    "train/learning_rate": "Learning rate",
    "train/tokens_per_second": "Training tokens a second",
    "dev/candidate_recall": "Candidates' recall of gold edges (egnn-pruned only)",
}
BARS = {
    "test_id/LF": "Test LF",
    "test_ood/LF": "Test LF out of domain",
    "best/LF": "Best dev LF",
    "total/seconds": "Seconds",
    "total/parameters": "Parameters",
}


def dashboard(study: Study, *, entity: str, project: str) -> Any:
    """A workspace for the study's runs. A variant's seeds share a name, so they form one band."""
    sections = {"Report": [panels.MediaBrowser(title=study.question, media_keys=["report"])]}
    if study.variants:
        sections |= _run_sections()
    return workspaces.Workspace(
        name=f"sdp-gnn {study.name}",
        entity=entity,
        project=project,
        sections=[
            workspaces.Section(name=name, panels=members, is_open=True)
            for name, members in sections.items()
        ],
        settings=workspaces.WorkspaceSettings(max_runs=MAX_RUNS),
        runset_settings=workspaces.RunsetSettings(
            filters=workspaces.Or(
                workspaces.Metric("Group") == study.name,
                workspaces.Tags().isin([(STUDY_TAG + study.name)[:MAX_TAG]]),
            ),
            groupby=[workspaces.Metric("Name")],
        ),
    )


def _run_sections() -> dict[str, list[Any]]:
    by_variant = {"groupby_rangefunc": "stddev", "max_runs_to_show": MAX_RUNS}
    return {
        "Scores": [
            panels.WeavePanelSummaryTable(table_name="tables/scores"),
            *(
                panels.BarPlot(title=title, metrics=[key], max_bars_to_show=MAX_RUNS, **by_variant)
                for key, title in BARS.items()
            ),
        ],
        "Training": [
            panels.LinePlot(title=title, x="epoch", y=[key], **by_variant)
            for key, title in CURVES.items()
        ],
        "Errors on dev": [
            panels.WeavePanelSummaryTable(table_name="best/labels"),
            *(panels.MediaBrowser(media_keys=[f"best/parse_{number}"]) for number in (1, 2, 3)),
        ],
    }
