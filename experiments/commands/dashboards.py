"""`sdp dashboards`"""

from typing import Annotated

from typer import Argument, Option

from sdp_gnn.data_utils.errors import SdpError


def dashboards(
    entity: Annotated[str, Option(envvar="WANDB_ENTITY", help="Your W&B user or team.")],
    studies: Annotated[
        list[str] | None, Argument(help="Names or Python files; by default all bundled studies.")
    ] = None,
    project: Annotated[str, Option(help="The W&B project that the runs are in.")] = "sdp-gnn",
    dry_run: Annotated[bool, Option("--dry-run", help="Build them, and send nothing.")] = False,
) -> None:
    """Publish a W&B dashboard for each study, and print its address."""
    from sdp_gnn.experiments.studies import STUDIES, find_study
    from sdp_gnn.experiments.tracking.session import logged_in, turn_off_error_reports

    turn_off_error_reports()
    chosen = [find_study(name) for name in studies or STUDIES]
    if not dry_run and not logged_in():
        raise SdpError("Publishing needs a W&B account. Run `wandb login`, or try --dry-run.")
    from sdp_gnn.experiments.runner.output.dashboards import dashboard

    for study in chosen:
        workspace = dashboard(study, entity=entity, project=project)
        if dry_run:
            parts = (f"{section.name} ({len(section.panels)})" for section in workspace.sections)
            print(f"{study.name}: {', '.join(parts)}")
            continue
        try:
            print(f"{study.name}: {workspace.save().url}")
        except Exception as error:  # W&B's errors share no base class
            raise SdpError(
                f"W&B did not take the dashboard of {study.name} ({error}). Check the connection, "
                f"and that the project {entity}/{project} exists and is yours to write to."
            ) from error
