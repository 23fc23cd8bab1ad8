"""Two systems side by side: the bootstrap test, where they differ, and in which sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from statistics import fmean

import numpy as np

from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.metrics import breakdowns
from sdp_gnn.data_utils.metrics.bootstrap import Sides, bootstrap_groups
from sdp_gnn.data_utils.metrics.breakdowns import Group, Row
from sdp_gnn.data_utils.metrics.counts import Item, Matches, Pair
from sdp_gnn.data_utils.metrics.pairing.matching import Matching
from sdp_gnn.data_utils.metrics.tables import Scores
from sdp_gnn.data_utils.sentence import ROOT

SIDES = ("baseline", "system")

Tally = dict[Group, np.ndarray]  # for each group, [sentences, 3]: gold, system and correct counts


def compare(
    sides: Sides, by: Sequence[str], confusions: int | None, *, n_samples: int, seed: int
) -> Scores:
    """The tables of `sdp compare`."""
    by, draws = breakdowns.check_breakdowns(by), {"n_samples": n_samples, "seed": seed}
    counts = ([[run.sentence_counts() for run in side]] for side in sides.values())
    scores = Scores(asdict(bootstrap_groups(*counts, **draws)[0]))
    scores["n_runs"], scores.notes = list(map(len, sides.values())), sides["baseline"][0].notes
    if by:
        first, second = ([tallies(run, by) for run in side] for side in sides.values())
        scores["breakdowns"] = {
            name: compare_groups([x[name] for x in first], [x[name] for x in second], name, **draws)
            for name in by
        }
    scores.update(breakdowns.confusions_of(sides, confusions, by))
    return scores


def tallies(matching: Matching, by: Sequence[str]) -> dict[str, Tally]:
    """For each breakdown, the counts that a bootstrap draws from."""
    found: dict[str, Tally] = {name: {} for name in by}
    for number, (gold, system) in enumerate(matching.items()):
        for name, tally in found.items():
            for group, items in breakdowns.grouped(matching, number, (gold, system), name).items():
                if group not in tally:
                    tally[group] = np.zeros((len(matching.pairs), 3), np.int32)
                wanted = items & gold
                tally[group][number] = len(wanted), len(items & system), len(wanted & system)
    return found


def compare_groups(
    baseline: Sequence[Tally], system: Sequence[Tally], by: str, *, n_samples: int, seed: int = 0
) -> list[Row]:
    """A row for each group, from each run's tally. Figures are means over a side's runs."""
    counts = {group: own for tally in (*system, *baseline) for group, own in tally.items()}
    groups = breakdowns.in_order({group: own[:, 0].sum() for group, own in counts.items()}, by)
    rows = []
    for start in range(0, len(groups), 64):  # limits memory, since UD has hundreds of labels
        some, empty = groups[start : start + 64], np.zeros_like(counts[groups[0]])
        sides = [
            np.array([[x.get(g, empty) for x in side] for g in some]) for side in (baseline, system)
        ]
        tests = bootstrap_groups(*sides, n_samples=n_samples, seed=seed)
        for index, (group, test) in enumerate(zip(some, tests, strict=True)):
            row = {"group": group[1], "gold": int(counts[group][:, 0].sum())}
            for name, side in zip(SIDES, sides, strict=True):
                totals = [Matches(*run) for run in side[index].sum(axis=1).tolist()]
                row[f"{name}_LP"] = fmean(each.precision for each in totals)
                row[f"{name}_LR"] = fmean(each.recall for each in totals)
                row[name] = getattr(test, name)
            rows.append(row | {"difference": test.difference, "interval": test.interval})
    return rows


def mistakes(sides: Sides, confused: tuple[str, str] | None, errors: str | None) -> list[Row]:
    """The mistakes in the gold's order, each with the number of runs on each side that make it."""
    for label in confused or ():
        _check_group(sides, "label", label)
    by, _, group = (errors or "").partition("=")
    if errors and not group:
        raise SdpError(f"Give --errors a breakdown and a group, as in label=ARG2, not '{errors}'.")
    if errors:
        _check_group(sides, breakdowns.check_breakdowns(by)[0], group)
    rows: dict[tuple[int, Item, str], Row] = {}
    for name, side in sides.items():
        for run in side:
            for key in _found(run, confused, by, group):
                rows.setdefault(key, _described(run.pairs, *key))[name] += 1
    return [rows[key] for key in sorted(rows)]


def _check_group(sides: Sides, by: str, group: str) -> None:
    known: dict[str, None] = {}
    for run in chain(*sides.values()):
        known |= dict.fromkeys(row["group"] for row in breakdowns.rows_of(run, by))
        if group in known:
            return
    raise unknown_name(by, group, known)


def _found(
    run: Matching, confused: tuple[str, str] | None, by: str, name: str
) -> Iterator[tuple[int, Item, str]]:
    """Yield the index of the sentence, the item and a description for each mistake asked for."""
    for number, (gold, system) in enumerate(run.items()):
        for item, label in breakdowns.swapped(gold, system) if confused else ():
            if (item.label, label) == confused:
                yield number, item, f"taken for {label}"
        if by:
            for group, items in breakdowns.grouped(run, number, (gold, system), by).items():
                for item in items & (gold ^ system) if group[1] == name else ():
                    yield number, item, "missed" if item in gold else "spurious"


def _described(pairs: Sequence[Pair], number: int, item: Item, kind: str) -> Row:
    gold, system = pairs[number]
    forms, (source, _, label) = (system if kind == "spurious" else gold).forms, item
    return {
        "sentence": gold.id or str(number + 1),
        "text": " ".join(gold.forms),
        "source": "top" if source == ROOT else f"{forms[source - 1]} ({source})",
        "label": label,
        "target": " … ".join(f"{' '.join(forms[a - 1 : b])} ({a})" for a, b in item.pieces),
        "mistake": kind,
        **dict.fromkeys(SIDES, 0),
    }
