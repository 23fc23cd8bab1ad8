"""Learning where a treebank's words and sentences end."""

from sdp_gnn.models.segmenter.training.ends import add_transformer
from sdp_gnn.models.segmenter.training.gold import can_train
from sdp_gnn.models.segmenter.training.loop import train_segmenter

__all__ = ["add_transformer", "can_train", "train_segmenter"]
