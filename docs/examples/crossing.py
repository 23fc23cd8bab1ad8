"""A new relation for E-GNN, and a study that measures what it adds:

sdp experiment crossing.py --corpus data/deepbank-dm
sdp train --code crossing.py --train train.sdp --dev dev.sdp --out runs/crossing \
    'egnn.relations=[sib,cop,grdp,grds,crossing]'
"""

from typing import Any

import torch

import sdp_gnn


@sdp_gnn.register_relation("crossing")
def crossing(pair: Any, other: Any) -> torch.Tensor:
    """Two arcs cross if one end of the other lies between this one's ends, and one beyond them."""
    left, right = pair.head.minimum(pair.dependent), pair.head.maximum(pair.dependent)
    inside = [(left < end) & (end < right) for end in other]
    outside = [(end < left) | (right < end) for end in other]
    return (inside[0] & outside[1]) | (outside[0] & inside[1])


STUDY = sdp_gnn.Study(
    name="crossing",
    question="Do edges gain from hearing of the edges that would cross them?",
    variants={
        "four": {"parser": "egnn-pruned"},
        "five": {
            "parser": "egnn-pruned",
            "egnn.relations": ["sib", "cop", "grdp", "grds", "crossing"],
        },
    },
)
