"""The papers' equations, one vector at a time. A module is only a place to read weights from."""

import torch

from tests.models.layers.checking import noise


def linear(layer, x):
    return layer.weight @ x + layer.bias


def leaky_relu(x, slope):
    return torch.where(x > 0, x, slope * x)


def mlp(layer, x):
    return leaky_relu(linear(layer.linear, x), 0.1)


def softmax(scores):
    powers = {key: score.exp() for key, score in scores.items()}
    total = sum(powers.values())
    return {key: power / total for key, power in powers.items()}


def cross_entropy(scores, gold):
    return -(scores[gold].exp() / scores.exp().sum()).log()


def layer_norm(layer, x):
    centred = x - x.mean()
    return layer.weight * centred / (centred.square().mean() + 1e-5).sqrt() + layer.bias


# HOSDP


def biaff(x1, x2, U, W, b):
    """(11), where U is d by c by d."""
    return torch.stack([x1 @ U[:, c] @ x2 for c in range(U.shape[1])]) + W @ torch.cat([x1, x2]) + b


def edge_score(scorer, head, dependent):
    """(7), (9) and (12)"""
    U = scorer.bilinear.weight[:, None]
    W = torch.cat([scorer.bilinear.bias[None], scorer.head_bias.weight], dim=1)
    x1, x2 = mlp(scorer.dependent, dependent), mlp(scorer.head, head)
    return biaff(x1, x2, U, W, scorer.head_bias.bias)[0]


def label_scores(scorer, head, dependent):
    """(8), (10) and (13)"""
    x1, x2 = mlp(scorer.dependent, dependent), mlp(scorer.head, head)
    return biaff(x1, x2, scorer.bilinear.transpose(0, 1), scorer.linear.weight, scorer.linear.bias)


def word_neighbours(i, edges, relation):
    if relation == "heads":
        return [head for head, dependent in edges if dependent == i]
    return [dependent for head, dependent in edges if head == i]


def word_message(layer, relation, r, i, j, labels, weights):
    """W r_j. Our additions change it by its edge's label and weight, which are given by edge."""
    edge = (j, i) if relation == "heads" else (i, j)
    message = layer.neighbours[relation].weight @ r[j]
    if labels:
        g, b = layer.labels[relation][labels[edge]]
        message = (1 + g) * message + b
    return weights[edge] * message if weights else message


def gcn(layer, r, edges, relations, labels=None, weights=None):
    """(5), for the words `r` of one sentence."""
    updated = []
    for i in range(len(r)):
        total = layer.own.weight @ r[i]
        for relation in relations:
            for j in word_neighbours(i, edges, relation):
                total = total + word_message(layer, relation, r, i, j, labels, weights)
        updated.append(total.clamp(min=0))
    return updated


def gat_attention(layer, r, edges, relation, i):
    """For each head, a_ij by neighbour: the coefficients of Veličković et al."""
    u, v = layer.attention[relation]
    return [
        softmax(
            {
                j: leaky_relu(torch.cat([u[m], v[m]]) @ torch.cat([W @ r[i], W @ r[j]]), 0.2)
                for j in word_neighbours(i, edges, relation)
            }
        )
        for m, W in enumerate(layer.neighbours[relation].weight.chunk(len(u)))
    ]


def gat(layer, r, edges, relations, labels=None, weights=None):
    """(6), with the heads side by side."""
    updated = []
    for i in range(len(r)):
        total = layer.own.weight @ r[i]
        for relation in relations:
            heads = gat_attention(layer, r, edges, relation, i)
            for j in word_neighbours(i, edges, relation):
                parts = word_message(layer, relation, r, i, j, labels, weights).chunk(len(heads))
                total = total + torch.cat([a[j] * x for a, x in zip(heads, parts, strict=True)])
        updated.append(total.clamp(min=0))
    return updated


# E-GNN. `e` maps each pair (i, j) that is a node to its state.


def crosses(one, other):
    return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]


def pair_neighbours(i, j, relation, nodes, *, include_self):
    words = sorted({word for pair in nodes for word in pair})
    found = {
        "sib": [(i, k) for k in words],
        "cop": [(k, j) for k in words],
        "grdp": [(k, i) for k in words],
        "grds": [(j, k) for k in words],
        "crossing": [mn for mn in nodes if crosses(sorted((i, j)), sorted(mn))],
    }[relation]
    return [pair for pair in nodes if pair in found or (include_self and pair == (i, j))]


def pooled(layer, x_i, x_j):
    return linear(
        layer.output, linear(layer.head, x_i).tanh() * linear(layer.dependent, x_j).tanh()
    )


def attention(layer, e, config):
    """α[relation][ij][mn]. The model leaves out W's last column, so here it is anything."""
    alpha, width = {}, config.attention_width
    one = torch.ones(1, dtype=torch.float64)
    hidden = {pair: leaky_relu(linear(layer.mlps, e[pair]), 0.1).split(width) for pair in e}
    for index, relation in enumerate(config.relations):
        bilinear = layer.bilinears[relation]
        W = torch.cat([bilinear.weight.T, bilinear.bias[None]])
        W = torch.cat([W, noise(width + 1, 1)], dim=1)
        if config.update == "paper" and config.scale_scores:
            W = W / width**0.5
        a = {pair: torch.cat([hidden[pair][2 * index], one]) for pair in e}
        b = {pair: torch.cat([hidden[pair][2 * index + 1], one]) for pair in e}
        alpha[relation] = {}
        for ij in e:
            around = pair_neighbours(*ij, relation, e, include_self=config.include_self)
            alpha[relation][ij] = softmax({mn: a[ij] @ W @ b[mn] for mn in around})
    return alpha


def paper_update(layer, e, alpha):
    updated = {}
    for ij in e:
        t = sum(weight * e[mn] for rel in alpha for mn, weight in alpha[rel][ij].items())
        updated[ij] = (linear(layer.linear, e[ij]) + t).clamp(min=0)
    return updated


def prenorm_update(layer, e, alpha):
    values = {ij: linear(layer.values, layer_norm(layer.norm, e[ij])).chunk(len(alpha)) for ij in e}
    norm, first, _, second = layer.feed_forward
    updated = {}
    for ij in e:
        t = [
            sum((a * values[mn][index] for mn, a in alpha[rel][ij].items()), 0 * values[ij][index])
            for index, rel in enumerate(alpha)
        ]
        state = e[ij] + linear(layer.output, torch.cat(t))
        updated[ij] = state + linear(second, linear(first, layer_norm(norm, state)).clamp(min=0))
    return updated


def edge_gnn(gnn, e, config):
    """The last states, and each layer's α."""
    prenorm, history = config.update == "prenorm", []
    for m in range(config.n_layers):
        own = 0 if config.share_layers else m
        layer = gnn.updates[own]
        if m == 0 or config.recompute_attention:
            seen = {ij: layer_norm(layer.norm, e[ij]) for ij in e} if prenorm else e
            alpha = attention(gnn.attentions[own], seen, config)
        history.append(alpha)
        e = (prenorm_update if prenorm else paper_update)(layer, e, alpha)
    return ({ij: layer_norm(gnn.norm, e[ij]) for ij in e} if prenorm else e), history
