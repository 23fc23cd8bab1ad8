import math

import numpy as np
import pytest

from sdp_gnn.data_utils.spans import Span, find_spans, loose_ends, span_edges
from sdp_gnn.models.decoding.spans import choose_spans

LABELS = ["root", "B-A", "E-A", "S-A", "B-Z", "E-Z"]  # no Z of one word was ever seen


def every_choice(predicate, first, n_words):
    """Every set of spans from word `first` on that neither overlap nor hold the predicate."""
    if first > n_words:
        yield []
        return
    yield from every_choice(predicate, first + 1, n_words)
    for last in range(first, predicate if first <= predicate else n_words + 1):
        for role in "A" if first == last else "AZ":
            for rest in every_choice(predicate, last + 1, n_words):
                yield [Span(predicate, first, last, role), *rest]


@pytest.mark.parametrize("seed", range(30))
def test_the_spans_are_the_best_of_all_well_formed_ones(seed):
    random = np.random.default_rng(seed)
    lengths, threshold = random.integers(2, 8, size=2), random.choice([0.3, 0.5, 0.7])
    logits = random.uniform(-3, 4, size=(2, lengths.max(), lengths.max()))
    labels = random.normal(scale=2, size=(*logits.shape, len(LABELS)))
    graphs = choose_spans(
        logits.copy(), lengths, lambda pairs: labels[tuple(pairs.T)], LABELS, threshold=threshold
    )
    margins = logits - math.log(threshold / (1 - threshold))
    gains = margins[..., None] + labels - np.logaddexp.reduce(labels, axis=-1, keepdims=True)

    for graph, own, tops, length in zip(graphs, gains, margins[:, 0], lengths, strict=True):

        def gain(spans, own=own):
            return sum(
                own[e.head, e.dependent, LABELS.index(e.label)] for e in span_edges((), spans)
            )

        predicates = [word for word in range(1, length) if tops[word] > 0]
        best = [max(every_choice(word, 1, length - 1), key=gain) for word in predicates]
        assert [edge.dependent for edge in graph if edge.head == 0] == predicates
        assert [span[:4] for span in find_spans(graph)] == [x[:4] for spans in best for x in spans]
        assert not loose_ends(graph)
