"""What a model predicts, by kind. A new head is one file here and one line below, or a plug-in."""

from sdp_gnn.models.heads.base import Head
from sdp_gnn.models.heads.columns import FrameHead, TagHead, UposHead
from sdp_gnn.models.heads.graph import GraphHead
from sdp_gnn.models.heads.lemmas import LemmaHead
from sdp_gnn.models.heads.ratings import FactualityHead
from sdp_gnn.models.heads.senses import SenseHead
from sdp_gnn.models.heads.tree import TreeHead

# Heads annotate a sentence in this order, and plug-in heads come after them.
HEADS: dict[str, type[Head]] = {
    head.kind: head
    for head in (
        GraphHead,
        FrameHead,
        TagHead,
        LemmaHead,
        UposHead,
        TreeHead,
        SenseHead,
        FactualityHead,
    )
}
