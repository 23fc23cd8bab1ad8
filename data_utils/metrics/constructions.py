"""The constructions that an edge takes part in, according to its sentence's gold graph.

A spurious edge is also classified by the gold graph around its words, so that each construction has
a precision as well as a recall.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from sdp_gnn.data_utils.metrics.counts import Item, Pieces
from sdp_gnn.data_utils.sentence import ROOT

SIBLING, CO_PARENT, GRANDPARENT = "sibling", "co-parent", "grandparent"
CONSTRUCTIONS = ("several heads", "coordination", "control", SIBLING, CO_PARENT, GRANDPARENT)

# The labels of DM, PAS, PSD, UD and PropBank that join conjuncts, and that lead to a complement.
_CONJUNCT = re.compile(r"_.+_c|coord_ARG\d|.+\.member|conj(:.+)?")
_COMPLEMENT = re.compile(r"(verb_)?ARG[1-4]|(PAT|EFF)-arg|xcomp")

Target = int | Pieces


class Constructions:
    """Finds the constructions of the edges of one sentence. A top is in none."""

    def __init__(self, gold: Iterable[Item]) -> None:
        self._targets = defaultdict[int, set[Target]](set)
        self._sources = defaultdict[Target, set[int]](set)
        # For each word, the sources of the targets that start or end on it.
        self._parents = defaultdict[int, set[int]](set)
        # For each word inside a complement, the words that take that complement.
        self._governors = defaultdict[int, set[int]](set)
        self._conjuncts = defaultdict[Target, set[Target]](set)
        joined = defaultdict[int, set[Target]](set)
        for item in (item for item in gold if item.source != ROOT):
            source, target, label = item
            self._targets[source].add(target)
            self._sources[target].add(source)
            for word in item.ends:
                self._parents[word].add(source)
            for start, end in item.pieces if _COMPLEMENT.fullmatch(label) else ():
                for word in range(start, end + 1):
                    self._governors[word].add(source)
            if _CONJUNCT.fullmatch(label):
                joined[source] |= {source, target}
        for conjuncts in joined.values():
            for conjunct in conjuncts:
                self._conjuncts[conjunct] |= conjuncts - {conjunct}

    def of(self, item: Item) -> list[str]:
        source, target, label = item
        if source == ROOT:
            return []
        sources, targets, ends = self._sources[target], self._targets[source], item.ends
        is_shared = self._conjuncts[source] & sources or self._conjuncts[target] & targets
        found = (
            len(sources) > 1,
            is_shared or _CONJUNCT.fullmatch(label),
            (self._governors[source] - {source}) & sources,
            targets - {target},
            any(self._parents[word] - {source} for word in ends),
            self._parents[source] or any(self._targets[word] for word in ends),
        )
        return [name for name, holds in zip(CONSTRUCTIONS, found, strict=True) if holds]
