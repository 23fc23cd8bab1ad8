"""All that is kept of a finished run: its figures in a .json, and its mistakes in a .npz.

With the corpus, the mistakes give back the run's graphs, and so any table of errors. The files
are small and hold neither sentences nor paths, so that they may be committed.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sdp_gnn.data_utils.errors import reporting_damage
from sdp_gnn.data_utils.files.atomic import atomic_path, write_text
from sdp_gnn.data_utils.metrics.breakdowns import SENTENCE_LENGTH_LIMITS, Group, range_of
from sdp_gnn.data_utils.metrics.comparison import Tally, tallies
from sdp_gnn.data_utils.metrics.counts import labelled_edges
from sdp_gnn.data_utils.metrics.pairing.matching import match
from sdp_gnn.data_utils.sentence import Edge, Sentence
from sdp_gnn.experiments.runner.corpora import SplitFile
from sdp_gnn.experiments.training.run_folder import read_json

RUNS = "runs"  # the subfolder of a study's folder that holds the records
LINES = "runs.jsonl"  # the file beside it that lists the study's finished runs
MAKE_AGAIN = "Restore it, or delete it to have it made again."  # the remedy for a damaged file
# Ranges of edge length. E-GNN's paper finds it level with LBP in the first, and ahead in the last.
EDGE_RANGES = SHORT, LONG, VERY_LONG = (1, "1-5"), (6, "6-10"), (11, "11+")
ALL: Group = (0, "all")


@dataclass
class RunRecord:
    """A finished run's figures in `fields`, and its mistakes in `arrays`.

    Each split has the four arrays that `mistakes` describes. A record of format 2 has only the
    array `counts` instead, of shape [3, 4, sentences]. Its first axis is gold, missed and spurious
    edges, and its second is tops followed by the three EDGE_RANGES.
    """

    fields: dict[str, Any]
    arrays: dict[str, NDArray]  # each under the split's key, a slash and the array's name
    _tallies: dict[tuple[str, str], Tally] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "RunRecord":
        packed = path.with_suffix(".npz")
        with reporting_damage(packed, MAKE_AGAIN), packed.open("rb") as file:
            return cls(read_json(path, MAKE_AGAIN), dict(np.load(file)))

    def write(self, path: Path) -> None:
        # Remove the old figures first, so that a crash never leaves them beside the new mistakes.
        path.unlink(missing_ok=True)
        with atomic_path(path.with_suffix(".npz")) as scratch:
            np.savez_compressed(scratch, allow_pickle=False, **self.arrays)
        write_text(path, json.dumps(self.fields) + "\n")

    def has_graphs(self, split: SplitFile) -> bool:
        return f"{split.key}/missed" in self.arrays

    def graphs(self, split: SplitFile) -> list[Sentence]:
        """The gold sentences with the run's edges in place of their own."""
        missed, counts, spurious, labels = (
            self.arrays[f"{split.key}/{name}"]
            for name in ("missed", "n_spurious", "spurious", "labels")
        )
        is_missed, names = iter(np.unpackbits(missed).tolist()), labels.tolist()
        wrong = (Edge(word + step, word, names[label]) for step, word, label in spurious.T.tolist())
        graphs = []
        for sentence, count in zip(split.sentences, counts.tolist(), strict=True):
            right = [edge for edge in _edges(sentence) if not next(is_missed)]
            graphs.append(sentence.with_graph([*right, *islice(wrong, count)]))
        return graphs

    def tally(self, split: SplitFile, by: str) -> Tally:
        """Count each sentence's gold, system and correct edges in the groups of a breakdown.

        `by` is "all", "sentence-length", "edge-range", "edge-length", "label" or "construction".
        The last three need a record that `has_graphs`.
        """
        if (split.key, by) not in self._tallies:
            self._tallies |= {(split.key, k): v for k, v in self._count(split, by).items()}
        return self._tallies[split.key, by]

    def _count(self, split: SplitFile, by: str) -> dict[str, Tally]:
        if by == "sentence-length":
            whole = self.tally(split, "all")[ALL]
            groups = [range_of(len(each), SENTENCE_LENGTH_LIMITS) for each in split.sentences]
            return {by: {g: whole * [[own == g] for own in groups] for g in set(groups)}}
        if not self.has_graphs(split):
            gold, missed, spurious = self.arrays[f"{split.key}/counts"].astype(int)
            counts = np.stack([gold, gold - missed + spurious, gold - missed], axis=-1)
            ranges = dict(zip(EDGE_RANGES, counts[1:], strict=True))
            return {"all": {ALL: counts.sum(axis=0)}, "edge-range": ranges}
        [matching] = match(split.sentences, [self.graphs(split)])
        if by == "all":
            return {by: {ALL: np.array(matching.sentence_counts())}}
        found = tallies(matching, ["label", "edge-length", "construction"])
        ranges = {group: np.zeros((len(split.sentences), 3), int) for group in EDGE_RANGES}
        for group, counts in found["edge-length"].items():
            ranges[EDGE_RANGES[(group >= LONG) + (group[0] >= VERY_LONG[0])]] += counts
        return found | {"edge-range": ranges}


def mistakes(split: SplitFile, parses: Sequence[Sentence]) -> dict[str, NDArray]:
    """The arrays from which `RunRecord.graphs` rebuilds the parses, given the gold.

    `missed` has a bit for each gold edge, which is set if the parse lacks it. `n_spurious` counts
    each sentence's wrong edges. `spurious` lists those in three rows: head minus dependent, which
    compresses better than the head; the dependent; and the label's index in `labels`.
    """
    missed, spurious = list[bool](), []
    for gold, system in zip(split.sentences, parses, strict=True):
        wanted, found = _edges(gold), set(_edges(system))
        missed += [edge not in found for edge in wanted]
        spurious.append(sorted(found.difference(wanted)))
    wrong = [edge for edges in spurious for edge in edges]
    labels, numbers = np.unique(np.array([e.label for e in wrong], str), return_inverse=True)
    rows = np.array([[e.head - e.dependent for e in wrong], [e.dependent for e in wrong], numbers])
    arrays = {
        "missed": np.packbits(np.array(missed, bool)),
        "n_spurious": _narrow(np.array(list(map(len, spurious)))),
        "spurious": _narrow(rows),
        "labels": labels,
    }
    return {f"{split.key}/{name}": array for name, array in arrays.items()}


def _edges(sentence: Sentence) -> list[Edge]:
    """The distinct edges, sorted, so that their order does not depend on the file's format."""
    items = sorted(labelled_edges(sentence))
    return [Edge(source, cast(int, word), label) for source, word, label in items]


def _narrow(array: NDArray) -> NDArray:
    """The array in the smallest signed integer type that holds its values."""
    return array.astype(np.min_scalar_type(-1 - int(np.abs(array).max(initial=0))))
