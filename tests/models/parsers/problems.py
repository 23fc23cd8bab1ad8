"""Tiny parsers with random weights, and a padded batch for them."""

from dataclasses import replace
from itertools import product

import torch

from sdp_gnn.data_utils.batching.batch import Counts, FirstPass, Gold
from sdp_gnn.models.config import (
    EgnnConfig,
    HosdpConfig,
    ModelConfig,
    ScorerConfig,
    SecondOrderConfig,
)
from sdp_gnn.models.parsers.base import Words
from sdp_gnn.models.parsers.registry import PARSERS
from tests.models.layers import plain
from tests.models.layers.checking import noise, randomised

WIDTH, N_LABELS, EDGE_WEIGHT = 5, 3, 0.3

# Each sentence's length with the root, and its gold labels. Padding holds noise like the rest.
LENGTHS = (2, 4, 3)
GOLD = ({(0, 1): 2}, {(0, 2): 2, (2, 1): 0, (2, 3): 1, (3, 1): 1}, {})
STATES = noise(len(LENGTHS), max(LENGTHS), WIDTH)
COUNTS = Counts(words=6, pairs=14, edges=5)

CONFIG = ModelConfig(
    scorer=ScorerConfig(edge_width=4, label_width=2, dropout=0, edge_weight=EDGE_WEIGHT),
    second_order=SecondOrderConfig(width=2, n_iterations=3),
    hosdp=HosdpConfig(
        first_pass="vanilla",
        withhold=0,
        labels=False,
        trust=1,
        relations=["heads", "dependents"],
        n_layers=2,
        hidden_width=6,
        n_heads=2,
        dropout=0,
        concatenate=False,
    ),
    egnn=EgnnConfig(
        relations=["sib", "cop", "grdp", "grds"],
        n_layers=2,
        hidden_width=4,
        attention_width=3,
        update="paper",
        dropout=0,
        include_self=False,
        share_layers=False,
        recompute_attention=True,
        matrix_products=True,
        candidates_per_word=1.5,
    ),
)


def build(name, *, backend="auto", **sections):
    changed = {key: replace(getattr(CONFIG, key), **values) for key, values in sections.items()}
    parser = PARSERS[name](replace(CONFIG, **changed), input_width=WIDTH, n_labels=N_LABELS)
    parser.kernel = backend
    return randomised(parser)


def all_pairs(length):
    return list(product(range(length), repeat=2))


def possible_edges(length):
    return [
        (head, dependent) for head, dependent in all_pairs(length) if dependent not in (0, head)
    ]


def table(graphs, device="cpu"):
    """[edges, 3], from each sentence's pairs."""
    rows = [(index, *pair) for index, pairs in enumerate(graphs) for pair in pairs]
    return torch.tensor(rows, dtype=torch.long, device=device).view(-1, 3)


def label_of(pair):
    """The made-up label of a first-pass edge, which may be the unknown one."""
    return (pair[0] + 2 * pair[1]) % (N_LABELS + 1)


def as_first_pass(graphs, device="cpu"):
    pairs = table(graphs, device)
    return FirstPass(pairs, label_of(pairs.T[1:]))


def as_words(states, lengths=LENGTHS, first_pass=None):
    first_pass = None if first_pass is None else as_first_pass(first_pass, states.device)
    return Words(states, torch.tensor(lengths, device=states.device), first_pass)


def as_gold(graphs=GOLD, device="cpu"):
    labels = [label for graph in graphs for label in graph.values()]
    labels = torch.tensor(labels, dtype=torch.long, device=device)
    return Gold(table(graphs, device), labels, counts=COUNTS)


def sentences(states):
    return [list(words[:length]) for words, length in zip(states, LENGTHS, strict=True)]


def read_scores(scores, lengths):
    """The logit and the label scores of each pair that can be an edge."""
    pairs = table(map(possible_edges, lengths), scores.logits.device)
    return {"logits": scores.logits[pairs.unbind(1)], "labels": scores.labels(pairs)}


def run(parser, states, first_pass=None):
    """Everything that a parser computes for the batch."""
    words = as_words(states, first_pass=first_pass)
    return read_scores(parser(words), LENGTHS) | parser.loss(words, as_gold(device=states.device))


# The plain side: each argument has, for each sentence, a dict by pair.


def stacked(graphs):
    pairs = zip(graphs, map(possible_edges, LENGTHS), strict=True)
    return torch.stack([graph[pair] for graph, edges in pairs for pair in edges])


def over_pairs(score, scorer, words):
    return [{(h, d): score(scorer, x[h], x[d]) for h, d in possible_edges(len(x))} for x in words]


def edge_loss(logits):
    """HOSDP's (16) and (17)"""
    total = 0
    for scores, gold in zip(logits, GOLD, strict=True):
        for pair, score in scores.items():
            total = total - (score if pair in gold else -score).sigmoid().log()
    return total / COUNTS.pairs


def label_loss(labels):
    """HOSDP's (16) and (18)"""
    terms = [
        plain.cross_entropy(scores[pair], label)
        for scores, gold in zip(labels, GOLD, strict=True)
        for pair, label in gold.items()
    ]
    return sum(terms) / COUNTS.edges


def biaffine_decoder(parser, words, infer=lambda unary, _: unary):
    """HOSDP's (7) to (19), in the form that `run` returns."""
    logits = list(map(infer, over_pairs(plain.edge_score, parser.edges, words), words))
    labels = over_pairs(plain.label_scores, parser.labels, words)
    return {
        "logits": stacked(logits),
        "labels": stacked(labels),
        "edge": EDGE_WEIGHT * edge_loss(logits),
        "label": (1 - EDGE_WEIGHT) * label_loss(labels),
    }


def egnn_classes(parser, x, nodes):
    """E-GNN's d_ij for the given pairs of one sentence, and each layer's attention."""
    e = {(i, j): plain.pooled(parser.pooling, x[i], x[j]) for i, j in nodes}
    e, history = plain.edge_gnn(parser.gnn, e, parser.config)
    hidden, *_, output = parser.classifier
    d = {ij: plain.linear(output, plain.leaky_relu(plain.linear(hidden, e[ij]), 0.1)) for ij in e}
    return d, history


def log_odds(d):
    null = d[0].exp() / d.exp().sum()
    return (d[1:].exp().sum() / d.exp().sum() / null).log()


def pair_loss(classes):
    """E-GNN's L, with NULL as class 0."""
    terms = [
        plain.cross_entropy(d_ij, gold[ij] + 1 if ij in gold else 0)
        for d, gold in zip(classes, GOLD, strict=True)
        for ij, d_ij in d.items()
    ]
    return sum(terms) / COUNTS.pairs
