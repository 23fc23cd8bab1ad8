"""The best tree over a sentence's words, by the Chu-Liu-Edmonds algorithm in O(n²)."""

import numpy as np

from sdp_gnn.data_utils.sentence import ROOT


def best_tree(scores: np.ndarray) -> np.ndarray:
    """Each word's head in the best tree with one top. scores: [head, dependent], with the root."""
    scores = scores.astype(float)
    heads = _best_arborescence(scores)
    if (heads == ROOT).sum() > 1:
        # Make each top cost more than any tree could gain by it, so that the best tree has only
        # one.
        scores[ROOT] -= len(scores) * np.ptp(scores) + 1
        heads = _best_arborescence(scores)
    return heads


def _best_arborescence(scores: np.ndarray) -> np.ndarray:
    """A node is a word or a contracted cycle of nodes, and takes its best head from outside itself.
    The second loop expands the cycles again."""
    size = len(scores)
    words = np.arange(size)
    # For each node and head: the score of the best edge between them, and the word that it enters.
    offers = list(scores.T)
    entries = list(np.broadcast_to(words[:, None], scores.shape))
    outermost = words.copy()  # the largest node that holds each word
    cycle_of: dict[int, int] = {}
    head_of: dict[int, int] = {}
    attached = {ROOT}
    for word in range(1, size):
        path: list[int] = []
        node = int(outermost[word])
        while node not in attached:
            if node in head_of:
                start = path.index(node)
                path, cycle, node = path[:start], path[start:], len(offers)
                # An edge into the cycle replaces the edge into one member, and gains the
                # difference.
                gains = np.stack([offers[each] - offers[each][head_of[each]] for each in cycle])
                offers.append(gains.max(0))
                entries.append(np.stack([entries[each] for each in cycle])[gains.argmax(0), words])
                outermost[np.isin(outermost, cycle)] = node
                cycle_of |= dict.fromkeys(cycle, node)
            head_of[node] = int(np.where(outermost == node, -np.inf, offers[node]).argmax())
            path.append(node)
            node = int(outermost[head_of[node]])
        attached.update(path)

    heads, replaced = np.zeros(size, dtype=np.int64), set()
    for node in range(len(offers) - 1, ROOT, -1):
        if node not in replaced:
            inner = int(entries[node][head_of[node]])
            heads[inner] = head_of[node]
            while inner != node:
                replaced.add(inner)
                inner = cycle_of[inner]
    return heads[1:]
