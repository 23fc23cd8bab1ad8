"""Collapsing enhanced UD's empty nodes, as the IWPT shared tasks did before scoring."""

import re
from dataclasses import replace

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Edge, Sentence

MAX_PATHS = 100_000  # per sentence; paths multiply where empty nodes depend on one another
_DEPS = 8
_HEAD_AND_LABEL = re.compile(r"([0-9.]+):([^|]+)")  # an item of DEPS, such as 5.1:conj:and


def collapsed(sentence: Sentence) -> Sentence:
    """Each path from a word through empty nodes to a word becomes an edge, like conj:and>obj."""
    if not sentence.extras.empty_node_edges:
        return sentence
    rows = (row.split("\t") for _, row in sentence.extras.extra_rows)
    heads = {cells[0]: _HEAD_AND_LABEL.findall(cells[_DEPS]) for cells in rows}
    edges = {edge[:3]: edge for edge in sentence.edges}
    # A path grows upwards from its last word, and visits no empty node twice.
    paths = [([node], word, label) for node, word, label in sentence.extras.empty_node_edges]
    for nodes, word, labels in paths:
        for head, label in heads.get(nodes[-1], ()):
            longer = f"{label}>{labels}"
            if "." not in head:
                edges.setdefault((int(head), word, longer), Edge(int(head), word, longer))
            elif head not in nodes:
                paths.append(([*nodes, head], word, longer))
        if len(paths) > MAX_PATHS:
            raise SdpError(
                f"{sentence.place}: more than {MAX_PATHS:,} paths lead through this sentence's "
                "empty nodes. Mend its DEPS, or score with --no-collapse."
            )
    return replace(sentence, edges=tuple(edges.values())).with_extras(empty_node_edges=())
