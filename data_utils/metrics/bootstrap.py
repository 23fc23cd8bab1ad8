"""The paired bootstrap test on labelled F1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.metrics.pairing.matching import Matching, match
from sdp_gnn.data_utils.sentence import Sentence

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

MAX_SAMPLES = 1_000_000
_DRAWS_AT_ONCE = 2**21  # samples × sentences

Runs = Sequence[Iterable[Sentence]]  # a system's output for each training seed
Sides = dict[str, list[Matching]]  # the runs of the "baseline", and then those of the "system"


@dataclass(frozen=True)
class Comparison:
    """Two systems' LF with tops, as fractions, and the uncertainty of their difference."""

    baseline: float
    system: float
    difference: float  # system - baseline
    interval: tuple[float, float]  # holds 95% of the resampled differences
    p_value: float  # two-sided
    n_sentences: int
    n_samples: int


def paired_bootstrap(
    gold: Iterable[Sentence],
    baseline_runs: Runs,
    system_runs: Runs,
    *,
    n_samples: int = 10_000,
    seed: int = 0,
) -> Comparison:
    """Compare two systems, each given as one output per training seed and scored by their mean.

    Each sample draws sentences with replacement, the same for both sides, and then each side's
    runs with replacement, so that luck in training counts as noise too.
    """
    check_samples(n_samples)
    sides = match_sides(gold, baseline_runs, system_runs)
    counts = ([[run.sentence_counts() for run in side]] for side in sides.values())
    return bootstrap_groups(*counts, n_samples=n_samples, seed=seed)[0]


def check_samples(n_samples: int) -> None:
    if not 1 <= n_samples <= MAX_SAMPLES:
        raise SdpError(
            f"A bootstrap draws from 1 to {MAX_SAMPLES:,} samples, not {n_samples:,}. "
            "The default of 10,000 is enough for a p-value of 0.001."
        )


def match_sides(
    gold: Iterable[Sentence], baseline: Runs, system: Runs, *, collapse: bool | None = None
) -> Sides:
    if not baseline or not system:
        raise SdpError("A comparison needs an output on each side.")
    matchings = match(gold, [*baseline, *system], collapse=collapse)
    if not matchings[0].pairs:
        raise SdpError("The gold has no sentences, so there is nothing to compare.")
    return {"baseline": matchings[: len(baseline)], "system": matchings[len(baseline) :]}


def bootstrap_groups(
    baseline: "ArrayLike", system: "ArrayLike", *, n_samples: int, seed: int = 0
) -> list[Comparison]:
    """Test each group of edges separately, using the same random samples for all of them.

    `baseline` and `system` are [groups, runs, sentences, 3]. The last axis has the numbers of gold,
    predicted and correct edges.
    """
    import numpy as np

    # F1 = 2 correct / (gold + system). Each side becomes [2, groups, runs, sentences], where the
    # first axis has that numerator and denominator.
    terms = np.array([[0.0, 0, 2], [1, 1, 0]])
    sides = [np.tensordot(terms, np.asarray(side), (1, 3)) for side in (baseline, system)]
    _, n_groups, _, n_sentences = sides[0].shape
    before, after = (_f1(side, np.ones((n_sentences, 1))).mean(axis=(1, 2)) for side in sides)

    random, sizes = np.random.default_rng(seed), [n_sentences, *(side.shape[2] for side in sides)]
    differences, step = np.empty((n_groups, n_samples)), max(_DRAWS_AT_ONCE // n_sentences, 1)
    for start in range(0, n_samples, step):
        samples = [
            [np.bincount(random.integers(size, size=size), minlength=size) for size in sizes]
            for _ in range(min(step, n_samples - start))
        ]
        # How often each sample draws each sentence, and each run of each side: [drawn, sample]
        sentences, *runs = (np.array(draws, float).T for draws in zip(*samples, strict=True))
        first, second = (
            (_f1(side, sentences) * draws).mean(axis=1)
            for side, draws in zip(sides, runs, strict=True)
        )
        differences[:, start : start + step] = second - first

    tests = []
    for old, new, own in zip(before.tolist(), after.tolist(), differences, strict=True):
        # Centred on the observed difference, the samples show what chance alone would give.
        as_extreme = np.abs(own - (new - old)) >= abs(new - old) - 1e-12
        low, high = np.quantile(own, [0.025, 0.975]).tolist()
        p_value = (int(as_extreme.sum()) + 1) / (n_samples + 1)
        tests.append(Comparison(old, new, new - old, (low, high), p_value, n_sentences, n_samples))
    return tests


def _f1(terms: "NDArray", draws: "NDArray") -> "NDArray":
    """terms [2, group, run, sentence] and draws [sentence, sample] -> F1 [group, run, sample]"""
    numerator, denominator = (terms.reshape(-1, len(draws)) @ draws).reshape(*terms.shape[:3], -1)
    return numerator / denominator.clip(min=1)
