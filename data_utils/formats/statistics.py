"""Counts that describe a corpus, gathered a sentence at a time."""

from collections import Counter
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from sdp_gnn.data_utils.formats.orphans import ORPHAN_LABEL, has_converter_orphans
from sdp_gnn.data_utils.sentence import ROOT, Sentence


@dataclass
class Statistics:
    counts: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    frames: set[str] = field(default_factory=set)
    longest: int = 0

    def add(self, sentence: Sentence) -> None:
        edges = [edge for edge in sentence.edges if edge.head != ROOT]
        tokens, tops = sentence.tokens, sentence.tops
        n_heads = Counter(edge.dependent for edge in edges)
        extra_ids = [row.partition("\t")[0] for _, row in sentence.extras.extra_rows]
        labels = Counter(edge.label for edge in edges)
        self.labels.update(labels)
        self.frames.update(token.frame for token in tokens if token.frame is not None)
        self.longest = max(self.longest, len(tokens))
        self.counts.update(
            {
                "sentences": 1,
                "words": len(tokens),
                "edges": len(edges),
                "tops": len(tops),
                "words with a lemma": sum(token.lemma is not None for token in tokens),
                "words with a tag": sum(token.tag is not None for token in tokens),
                "words with a frame": sum(token.frame is not None for token in tokens),
                "words with several heads": sum(count > 1 for count in n_heads.values()),
                "unattached words": len(tokens) - len({*tops, *n_heads, *(e.head for e in edges)}),
                "sentences with no edge or top": int(not sentence.edges),
                "sentences with no top": int(not tops),
                "sentences with several tops": int(len(tops) > 1),
                "sentences with a cycle": int(_has_cycle(sentence)),
                "parallel edges": len(edges) - len({edge[:2] for edge in edges}),
                "multiword tokens": sum("-" in identifier for identifier in extra_ids),
                "empty nodes": sum("." in identifier for identifier in extra_ids),
                "converter-made orphan edges": labels[ORPHAN_LABEL]
                * has_converter_orphans(sentence),
            }
        )

    def summary(self) -> dict[str, int]:
        main = {name: self.counts[name] for name in ("sentences", "words", "edges", "tops")}
        distinct = {"labels": len(self.labels), "frames": len(self.frames)}
        return main | distinct | {"longest sentence": self.longest, **self.counts}


def _has_cycle(sentence: Sentence) -> bool:
    order: TopologicalSorter[int] = TopologicalSorter()
    for edge in sentence.edges:
        order.add(edge.dependent, edge.head)
    try:
        order.prepare()
    except CycleError:
        return True
    return False
