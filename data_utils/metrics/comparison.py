"""Two systems side by side: the bootstrap test, where they differ, and in which sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np

from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.metrics import breakdowns
from sdp_gnn.data_utils.metrics.bootstrap import bootstrap_groups, bootstrap_matchings
from sdp_gnn.data_utils.metrics.breakdowns import Tally
from sdp_gnn.data_utils.metrics.counts import Item, Matches
from sdp_gnn.data_utils.metrics.pairing.matching import Matching, match
from sdp_gnn.data_utils.metrics.tables import ComparedScores
from sdp_gnn.data_utils.sentence import ROOT, Sentence

SIDES = ("baseline", "system")


def compare(
    gold: Iterable[Sentence],
    baseline_runs: Sequence[Iterable[Sentence]],
    system_runs: Sequence[Iterable[Sentence]],
    *,
    by: Sequence[str] = (),
    confusions: int | None = None,
    confused: tuple[str, str] | None = None,
    errors: str | None = None,
    collapse: bool | None = None,
    n_samples: int = 10_000,
    seed: int = 0,
) -> ComparedScores:
    """What `sdp compare` shows. Each side has an output for each seed."""
    by, draws = breakdowns.check_breakdowns(by), {"n_samples": n_samples, "seed": seed}
    matchings = match(gold, [*baseline_runs, *system_runs], collapse=collapse)
    sides = matchings[: len(baseline_runs)], matchings[len(baseline_runs) :]
    scores = ComparedScores(asdict(bootstrap_matchings(sides[0], sides[1], **draws)))
    scores["n_runs"], scores.notes = list(map(len, sides)), matchings[0].notes
    if by:
        first, second = ([breakdowns.tallies(each, by) for each in side] for side in sides)
        scores["breakdowns"] = {
            name: compare_groups([x[name] for x in first], [x[name] for x in second], name, **draws)
            for name in by
        }
    if limit := breakdowns.n_confusions(confusions, by):
        old, new = (sum(map(breakdowns.swaps, side), Counter()) for side in sides)
        scores["confusions"] = [
            {"gold": key[0], "predicted": key[1], "baseline": old[key], "system": new[key]}
            for key, _ in (old + new).most_common(limit)
        ]
    for label in confused or ():
        _check_group(matchings, "label", label)
    if confused or errors:
        row = _row_of(matchings, errors) if errors else None
        scores["mistakes"] = list(_listed(sides, confused, row))
    return scores


def compare_groups(
    baseline: Sequence[Tally], system: Sequence[Tally], by: str, *, n_samples: int, seed: int = 0
) -> list[dict[str, Any]]:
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


def _row_of(matchings: Sequence[Matching], text: str) -> tuple[str, str]:
    by, _, group = text.partition("=")
    if not group:
        raise SdpError(f"Give --errors a breakdown and a group, as in label=ARG2, not '{text}'.")
    _check_group(matchings, breakdowns.check_breakdowns(by)[0], group)
    return by, group


def _check_group(matchings: Sequence[Matching], by: str, group: str) -> None:
    known: dict[str, None] = {}
    for matching in matchings:
        known |= dict.fromkeys(row["group"] for row in breakdowns.rows_of(matching, by))
        if group in known:
            return
    raise unknown_name(by, group, known)


def _mistakes(
    matching: Matching, confused: tuple[str, str] | None, row: tuple[str, str] | None
) -> Iterator[tuple[int, Item, str]]:
    """Yield the index of the sentence, the item and a description for each mistake asked for."""
    for number, (gold, system) in enumerate(matching.items()):
        for item, label in breakdowns.swapped(gold, system) if confused else ():
            if (item.label, label) == confused:
                yield number, item, f"taken for {label}"
        if row:
            by, name = row
            for group, items in breakdowns.grouped(matching, number, (gold, system), by).items():
                for item in items & (gold ^ system) if group[1] == name else ():
                    yield number, item, "missed" if item in gold else "spurious"


def _listed(
    sides: Sequence[Sequence[Matching]],
    confused: tuple[str, str] | None,
    row: tuple[str, str] | None,
) -> Iterator[dict[str, Any]]:
    """The mistakes in the gold's order, each with the number of runs on each side that make it."""
    counts = defaultdict[tuple[int, Item, str], Counter[str]](Counter)
    words: dict[tuple[int, Item, str], Sentence] = {}
    for name, side in zip(SIDES, sides, strict=True):
        for matching in side:
            for number, item, kind in _mistakes(matching, confused, row):
                counts[number, item, kind][name] += 1
                words[number, item, kind] = matching.pairs[number][kind == "spurious"]
    for key in sorted(counts):
        number, item, kind = key
        gold, forms = sides[0][0].pairs[number][0], words[key].forms
        source, _, label = item
        yield {
            "sentence": gold.id or str(number + 1),
            "text": " ".join(gold.forms),
            "source": "top" if source == ROOT else f"{forms[source - 1]} ({source})",
            "label": label,
            "target": " … ".join(f"{' '.join(forms[a - 1 : b])} ({a})" for a, b in item.pieces),
            "mistake": kind,
            **{name: counts[key][name] for name in SIDES},
        }
