"""Cutting text into sentences and words with a learned network."""

from functools import cache
from importlib.resources import files

from safetensors import SafetensorError

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.segmenter.base import unpack
from sdp_gnn.models.segmenter.learned import LearnedSegmenter


def load_segmenter(content: bytes) -> LearnedSegmenter:
    """Raises ValueError if the content is not a segmenter's file, or has a newer format. A file of
    the kind `rules` holds no network, and stands for the English segmenter."""
    try:
        header, arrays = unpack(content)
        if header["kind"] == "transformer":
            from sdp_gnn.models.segmenter.transformer import TransformerSegmenter  # imports torch

            return TransformerSegmenter.restore(arrays)
        if header["kind"] == "rules":
            return english_segmenter()
        return LearnedSegmenter(header, arrays)
    except (SafetensorError, KeyError, TypeError, IndexError) as error:
        raise ValueError(f"the segmenter's file is damaged or incomplete ({error!r})") from error


@cache
def english_segmenter() -> LearnedSegmenter:
    """The bundled segmenter, which cuts words as the DM corpora do."""
    path = files("sdp_gnn") / "models" / "english" / "segmenter.safetensors"
    try:
        return load_segmenter(path.read_bytes())
    except (OSError, ValueError) as error:
        raise SdpError(f"{path}: {error}. Install sdp-gnn again.") from error
