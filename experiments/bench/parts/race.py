"""SuPar trains for a fixed time. How much of that does our default need for the same dev LF?"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, islice
from time import perf_counter, process_time

import torch

from sdp_gnn.data_utils.batching.budget import shuffled_batches
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.metrics.official import labelled_f1
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import Figures
from sdp_gnn.experiments.bench.parts import race_supar
from sdp_gnn.experiments.bench.report import percent, ratio, table
from sdp_gnn.experiments.settings.presets import Settings
from sdp_gnn.experiments.training.processes import Team
from sdp_gnn.experiments.training.updates import Updater
from sdp_gnn.models.parsers.registry import parser_class

DIVISORS = (32, 24, 20, 16, 12, 10, 8, 6, 5, 4, 3, 2, 1)  # of SuPar's time, which give our budgets
TICKS = 1_000_000  # the learning rate's schedule cuts a budget into this many steps


def run(bench: Bench, *, changes: Settings, minutes: float) -> list[str]:
    if parser_class(bench.config.parser).reads_first_pass(bench.config):
        raise SdpError("The race trains a single model. Set hosdp.first_pass=joint.")
    supar = race_supar.measure(bench, changes, minutes)
    supars_time, goal = supar["curve"][-1]["seconds"], supar["scores"][0]["LF"]

    def attempt(divisor: int) -> Figures:
        budget = 60 * minutes / divisor
        return bench.measure(f"race/ours/{budget:g}", train_for, bench, budget)

    rows = [["SuPar", supars_time, percent(goal), "-"]]
    for ours in search(attempt, goal):
        lead = ratio(supars_time, ours["seconds"]) if ours["LF"] >= goal else "lower LF"
        rows.append([f"our {bench.config.parser}", ours["seconds"], percent(ours["LF"]), lead])
    header = ["parser", "seconds", "dev LF", "SuPar's time over ours"]
    caption = "Time in training steps. Each of our rows is a run from the start:"
    return [*race_supar.run(bench, changes=changes, minutes=minutes), table(caption, header, rows)]


def search(attempt: Callable[[int], Figures], goal: float) -> list[Figures]:
    """Bisect for the smallest budget that reaches the goal, and return all the attempts."""
    attempts: dict[int, Figures] = {}

    def reaches(divisor: int) -> bool:
        attempts[divisor] = attempt(divisor)
        return attempts[divisor]["LF"] >= goal

    bisect_left(DIVISORS, True, key=reaches)
    return [attempts[divisor] for divisor in DIVISORS if divisor in attempts]


def train_for(bench: Bench, budget: float) -> Figures:
    """Train as `sdp train` does for `budget` seconds, lowering the learning rate by the clock."""
    settings = replace(bench.config.train, schedule="linear")
    model = bench.materials.build(bench.config.model(), seed=settings.seed)
    examples = model.examples(bench.train, with_gold=True)
    updater = Updater(model, settings, n_steps=TICKS, team=Team())
    plan = partial(shuffled_batches, examples, n_tokens=settings.batch_tokens)
    batches = (batch for epoch in count(1) for batch in plan(seed=f"{settings.seed}/{epoch}"))
    clock = process_time if torch.get_num_threads() == 1 else perf_counter
    start = clock()
    while (elapsed := clock() - start) < budget:
        update = [[examples[i] for i in batch] for batch in islice(batches, settings.accumulate)]
        updater(update, step=int(TICKS * elapsed / budget))
    return {"seconds": elapsed, "LF": labelled_f1(bench.dev, model.parse(bench.dev))}
