"""`sdp experiment`"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.metrics.bootstrap import MAX_SAMPLES
from sdp_gnn.data_utils.plugins import load_code
from sdp_gnn.experiments.commands import options
from sdp_gnn.experiments.commands.model_options import MAX_JOBS, Code

logger = logging.getLogger(__name__)

MAX_SEEDS = 1000


def experiment(
    name: Annotated[
        str | None, Argument(help="A study, or its Python file. Without one, all are listed.")
    ] = None,
    settings: options.Overrides = None,
    corpus: Annotated[
        list[Path] | None, Option(help="A folder with train, dev and test files; repeatable.")
    ] = None,
    preset: Annotated[
        str | None, Option(help="tiny, cpu, pretrained or paper; by default the study's.")
    ] = None,
    inputs: options.Inputs = None,
    config: options.ConfigFile = None,
    seeds: Annotated[
        int, Option(min=1, max=MAX_SEEDS, help="How many seeds, counting up from train.seed.")
    ] = 3,
    only: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Run only these variants or parsers; repeatable."),
    ] = None,
    jobs: Annotated[
        int,
        Option(min=1, max=MAX_JOBS, help="How many runs to train at once. They share the threads."),
    ] = 1,
    dev_only: Annotated[bool, Option("--dev-only", help="Never open a test file.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List the runs, and do nothing.")] = False,
    report_only: Annotated[
        bool, Option("--report-only", help="Write up the finished runs, and train none.")
    ] = False,
    retrain: Annotated[
        bool, Option("--retrain", help="Train a finished run again if it is no longer in --store.")
    ] = False,
    store: Annotated[
        Path, Option(help="The folder for the models, which all studies share.")
    ] = options.STORE,
    out: Annotated[
        Path | None,
        Option(help="The folder for the tables, figures and records; by default results/NAME."),
    ] = None,
    samples: Annotated[
        int, Option(min=1, max=MAX_SAMPLES, help="How many samples the paired bootstrap draws.")
    ] = 2000,
    pdf: Annotated[bool, Option("--pdf", help="Write the figures as PDF too.")] = False,
    force: Annotated[
        bool, Option("--force", help="Replace the write-up in --out, whatever that loses.")
    ] = False,
    code: Code = None,
    device: options.Device = "auto",
    backend: options.Backend = "auto",
) -> None:
    """Train and compare a study's variants, and print its tables as Markdown."""
    from sdp_gnn.experiments.studies import STUDIES, find_study

    if name is None:
        for each in STUDIES.values():
            print(f"{each.name:<19}{each.question}")
        return
    load_code(code or ())
    study = find_study(name)
    if not corpus:
        raise SdpError("A study needs data. Give --corpus a folder that `sdp data` wrote.")

    from sdp_gnn.experiments.runner.archive import Archive
    from sdp_gnn.experiments.runner.corpora import open_corpora
    from sdp_gnn.experiments.runner.output.folder import REPORT, refuse_foreign
    from sdp_gnn.experiments.runner.plan import by_priority, plan_runs, refuse_unread, with_parsers
    from sdp_gnn.experiments.runner.results import StudyResults
    from sdp_gnn.experiments.runner.run import Choices, Run
    from sdp_gnn.experiments.runner.schedule import finish_runs
    from sdp_gnn.experiments.runner.write_up import write_up
    from sdp_gnn.experiments.settings.files import parse_overrides, read_settings

    stated = parse_overrides(settings or [])  # a --config file may serve other studies too
    choices = Choices(
        store=store.resolve(),
        out=out or Path("results", study.name + "-dev" * dev_only),
        preset=preset or study.preset,
        inputs=inputs,
        settings=(read_settings(config) if config else {}) | stated,
        n_seeds=seeds,
        only=[variant.strip() for names in only or () for variant in names.split(",")],
        code=[*(code or ()), *[Path(name)] * name.endswith(".py")],
        device=device,
        backend=backend,
    )
    study, corpora = with_parsers(study, choices.only), open_corpora(corpus, dev_only=dev_only)
    archive = Archive(choices.store, choices.out)
    runs = list(map(archive.renamed, plan_runs(study, corpora, choices)))
    if runs:
        refuse_unread(study, runs, stated)
        for overlap in filter(None, (each.overlap for each in corpora)):
            logger.warning("%s", overlap)
    archive.check_settings(study, runs, refuse=not (force or dry_run or report_only))
    states = [(archive.state(run, retrain=retrain), run) for run in by_priority(study, runs)]
    waiting: dict[tuple[str, str], Run] = {}  # variants that come to the same settings count once
    for run in (run for state, run in states if state != "finished"):
        waiting.setdefault((run.name, run.corpus.name), run)
    if dry_run:
        for state, run in states:
            print(f"{state:<11}{run.name:<26}{run}")
        print(f"{len(waiting)} of {len(runs)} runs to do")
        return
    if not force:
        refuse_foreign(choices.out)  # now, and not after hours of training
    for run in runs:
        archive.keep(run)
    to_do = [
        run
        for run in waiting.values()
        if not report_only or (run.state() == "to parse" and not run.is_locked())
    ]
    try:
        failures = finish_runs([run for run in to_do if not run.members], n_jobs=jobs)
        ensembles = archive.possible([run for run in to_do if run.members], retrain=retrain)
        failures += finish_runs(ensembles, n_jobs=jobs)
    except KeyboardInterrupt:
        logger.info("Interrupted. The same command goes on from the last checkpoints.")
        raise Exit(130) from None
    archive = Archive(choices.store, choices.out)  # the runs may have rewritten their records
    results = StudyResults(study, corpora, choices, runs, archive, samples)
    print(write_up(results, pdf=pdf, to_wandb=not report_only, force=force))
    logger.info(
        "Wrote %s, which also has the figures and the tables of errors.", choices.out / REPORT
    )
    if failures:
        raise SdpError(f"{len(failures)} run(s) failed and are missing. The first: {failures[0]}")
