"""The labelled graph, scored by any of the parsers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import fmean
from typing import Any, Self

import numpy as np

from sdp_gnn.data_utils.batching.batch import EdgeScores, FirstPass, integers
from sdp_gnn.data_utils.batching.vocabulary import LABEL_JOINER, frequent, pair_labels, union
from sdp_gnn.data_utils.enhanced import LabelLexicon
from sdp_gnn.data_utils.metrics.counts import Matches, scored_items
from sdp_gnn.data_utils.sentence import GRAPH, ROOT, Edge, Sentence
from sdp_gnn.data_utils.spans import has_spans
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.decoding.edges import choose_edges, sigmoid, softmax
from sdp_gnn.models.decoding.rules import Rules
from sdp_gnn.models.decoding.spans import choose_spans
from sdp_gnn.models.heads.base import EdgeHead, Figures, Module, mean_by_name, overlap
from sdp_gnn.models.heads.tree import TreeHead

LABELLED_AT_ONCE = 4096
THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.65, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)


@dataclass(frozen=True)
class GraphHead(EdgeHead):
    top_labels: list[str]  # the labels that an edge from the root may take
    word_labels: list[str]  # the labels that an edge between two words may take
    rules: Rules
    # For enhanced UD: takes the word out of a label such as `obl:in`, and puts it back in a parse.
    lexicon: LabelLexicon | None = None
    threshold: float = 0.5  # the probability above which a pair is an edge
    spans: bool = False  # whether the edges are the ends of spans, as in data_utils/spans.py
    first_pass_threshold: float = 0.5  # the threshold of HOSDP's vanilla parser

    kind = GRAPH
    is_shared = False

    @property
    def layer(self) -> str:
        return self.graph

    @classmethod
    def read(cls, sentence: Sentence) -> list[tuple[int, int, str]]:
        return sorted(edge[:3] for edge in sentence.edges)

    @classmethod
    def is_wanted(cls, config: ModelConfig, sentences: Sequence[Sentence]) -> bool:
        return any(map(pair_labels, sentences))

    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        graphs = [sentence.layer(self.layer) for sentence in sentences]
        return None not in graphs and any(graphs)

    @classmethod
    def fit(cls, config: ModelConfig, sentences: Sequence[Sentence], start: Self | None) -> Self:
        old = start or cls([], [], [], Rules(acyclic=True, reachable=True, tops="one"))
        lexicon = start.lexicon if start else LabelLexicon.fit(sentences)
        labelled = [item for sentence in sentences for item in _classes(sentence, lexicon).items()]
        rules = Rules.loosest(Rules.fit(sentences), old.rules)
        if TreeHead.is_wanted(config, sentences):  # UD requires it, though some treebanks slip
            rules = replace(rules, reachable=True)
        return cls(
            union(old.labels, frequent(label for _, label in labelled)),
            union(old.top_labels, frequent(x for (source, _), x in labelled if source == ROOT)),
            union(old.word_labels, frequent(x for (source, _), x in labelled if source != ROOT)),
            rules.overridden(config.decoding),
            lexicon,
            old.threshold,
            has_spans(sentences),
            old.first_pass_threshold,
        )

    def known_share(self, sentences: Sequence[Sentence]) -> float:
        """Edges labelled `orphan` do not count: converters add them in every formalism."""
        labelled = (item for each in sentences for item in _classes(each, self.lexicon).items())
        labels = (x for (source, _), x in labelled if source != ROOT and x != "orphan")
        return fmean([label in self.ids for label in labels] or [1])

    def agrees_with(self, other: Self) -> bool:
        return overlap(self.word_labels, other.word_labels)

    def module(self, config: ModelConfig, input_width: int) -> Module:
        from sdp_gnn.models.parsers.registry import parser_class

        parser = parser_class(config.parser)
        return parser(config, input_width=input_width, n_labels=len(self.labels))

    def target(self, sentence: Sentence) -> np.ndarray:
        """An edge whose label is unknown, as one from a teacher model may be, is left out."""
        if self.graph != GRAPH:
            sentence = sentence.with_graph(sentence.layer(self.graph))
        classes = _classes(sentence, self.lexicon).items()
        rows = [(*pair, self.ids[name]) for pair, name in classes if name in self.ids]
        return integers(rows).reshape(-1, 3)

    def first_pass(self, parsed: Sentence) -> FirstPass:
        """Another parser's edges in one sentence."""
        classes = _classes(parsed, self.lexicon)
        return FirstPass(
            integers(list(classes)).reshape(-1, 2),
            integers([self.ids.get(name, len(self.labels)) for name in classes.values()]),
        )

    def score(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> Figures:
        """Precision, recall and F1 over the edges and tops, or over the spans of semantic roles."""
        expected, found = (
            {(i, *x) for i, each in enumerate(side) for x in scored_items(each, spans=self.spans)}
            for side in (gold, parsed)
        )
        labelled = Matches.of(expected, found).figures("L")
        unlabelled = Matches.of({x[:-1] for x in expected}, {x[:-1] for x in found})
        return {"LF": labelled["LF"], **labelled, "UF": unlabelled.f1, "threshold": self.threshold}

    def variants(self, config: ModelConfig) -> list[Self]:
        tried = THRESHOLDS if config.decoding.fit_threshold else ()
        return [replace(self, threshold=x) for x in dict.fromkeys([self.threshold, *tried])]

    def diagnose(self, gold: Sequence[Sentence], scores: EdgeScores) -> dict[str, list[bool]]:
        """Which gold edges are among a pruned parser's candidates, which limits its recall."""
        if scores.candidates is None:
            return {}
        pairs = {(i, e.head, e.dependent) for i, each in enumerate(gold) for e in each.edges}
        kept = pairs.intersection(map(tuple, scores.candidates.tolist()))
        return {"candidate_recall": [pair in kept for pair in pairs]}

    def decode(self, sentences: Sequence[Sentence], scores: EdgeScores) -> list[Sentence]:
        lengths = integers([len(sentence) + 1 for sentence in sentences])
        if self.spans:
            labels = partial(self._allowed_scores, scores)
            graphs = choose_spans(
                scores.logits, lengths, labels, self.labels, threshold=self.threshold
            )
        else:
            graphs = self._edges(scores, lengths)
        if self.lexicon:
            pairs = zip(sentences, graphs, strict=True)
            graphs = [list(self.lexicon.restore(s.with_graph(own)).edges) for s, own in pairs]
        return [s.with_layer(self.graph, own) for s, own in zip(sentences, graphs, strict=True)]

    @classmethod
    def pool(cls, heads: Sequence[Self], scores: Sequence[EdgeScores]) -> tuple[Self, EdgeScores]:
        pooled = cls(
            union(*(head.labels for head in heads)),
            union(*(head.top_labels for head in heads)),
            union(*(head.word_labels for head in heads)),
            Rules.loosest(*(head.rules for head in heads)),
            next((head.lexicon for head in heads if head.lexicon), None),
            fmean(head.threshold for head in heads),
            heads[0].spans,
            graph=heads[0].graph,
        )

        def labels(pairs: np.ndarray) -> np.ndarray:
            """Average P(edge) P(label | edge), so that a member which doubts an edge has little say
            in its label."""
            joint = [
                sigmoid(own.logits[tuple(pairs.T)].astype(float))[:, None]
                * softmax(head._allowed_scores(own, pairs))
                for head, own in zip(heads, scores, strict=True)
            ]
            return mean_by_name(pooled.labels, [head.labels for head in heads], joint)

        logits = np.stack([own.logits for own in scores])
        log_yes, log_no = (np.logaddexp.reduce(-np.logaddexp(0, z)) for z in (-logits, logits))
        return pooled, EdgeScores(log_yes - log_no, labels)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        lexicon = values["lexicon"] and LabelLexicon.from_json(values["lexicon"])
        parts: dict[str, Any] = {"rules": Rules(**values["rules"]), "lexicon": lexicon}
        return cls(**values | parts)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"lexicon": self.lexicon and self.lexicon.to_json()}

    def _edges(self, scores: EdgeScores, lengths: np.ndarray) -> list[list[Edge]]:
        pairs = choose_edges(scores.logits, lengths, self.rules, threshold=self.threshold)
        labels: list[int] = []
        for start in range(0, len(pairs), LABELLED_AT_ONCE):
            some = pairs[start : start + LABELLED_AT_ONCE]
            labels += self._allowed_scores(scores, some).argmax(-1).tolist()  # HOSDP's (15)
        probabilities = sigmoid(scores.logits[tuple(pairs.T)]).tolist()
        graphs: list[list[Edge]] = [[] for _ in lengths]
        rows = zip(pairs.tolist(), labels, probabilities, strict=True)
        for (index, source, dependent), label, probability in rows:
            for name in self.labels[label].split(LABEL_JOINER):
                graphs[index].append(Edge(source, dependent, name, probability))
        return graphs

    def _allowed_scores(self, scores: EdgeScores, pairs: np.ndarray) -> np.ndarray:
        return scores.labels(pairs) + self.penalties[(pairs[:, 1] == ROOT).astype(int)]

    @cached_property
    def penalties(self) -> np.ndarray:
        """[2, labels]: -inf for the labels that an edge may not take. Row 0 is for edges between
        words, and row 1 for tops."""
        kinds = [set(kind or self.labels[:1]) for kind in (self.word_labels, self.top_labels)]
        return np.where([[name in kind for name in self.labels] for kind in kinds], 0, -np.inf)


def _classes(sentence: Sentence, lexicon: LabelLexicon | None) -> dict[tuple[int, int], str]:
    return pair_labels(lexicon.strip(sentence) if lexicon else sentence)
