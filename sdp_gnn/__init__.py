"""Semantic dependency parsing.

Each public name is imported when it is first used, so `import sdp_gnn` does not load torch.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

_PACKAGES = ("data_utils", "models", "viz", "experiments", "nn")
_NAMES = {
    "data_utils.errors": ["SdpError"],
    "data_utils.formats": ["read", "read_all", "write"],
    "data_utils.graphs.heterographs": ["edge_graph", "word_graph"],
    "data_utils.metrics": ["score"],
    "data_utils.sentence": ["Edge", "Sentence", "Token"],
    "experiments.runner": ["STUDY_DEFAULTS", "Study"],
    "experiments.training.run": ["train"],
    "models.events.glossary": ["explain"],
    "models.heads.ratings": ["RatingHead"],
    "models.heads.registry": ["register_head"],
    "models.heads.words": ["WordHead"],
    "models.parsers.base": ["EdgeScores", "Gold", "Parser", "Words"],
    "models.parsers.egnn_pruned": ["PrunedEgnnParser"],
    "models.parsers.registry": ["register_parser", "register_relation"],
    "models.pipeline.loading": ["load"],
    "models.pipeline.model": ["Model"],
    "models.segmenter.lists": ["whole_items"],
    "viz": ["draw"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if TYPE_CHECKING:  # `X as X` tells type checkers and editors that a name is public
    from sdp_gnn.data_utils.errors import SdpError as SdpError
    from sdp_gnn.data_utils.formats import read as read
    from sdp_gnn.data_utils.formats import read_all as read_all
    from sdp_gnn.data_utils.formats import write as write
    from sdp_gnn.data_utils.graphs.heterographs import edge_graph as edge_graph
    from sdp_gnn.data_utils.graphs.heterographs import word_graph as word_graph
    from sdp_gnn.data_utils.metrics import score as score
    from sdp_gnn.data_utils.sentence import Edge as Edge
    from sdp_gnn.data_utils.sentence import Sentence as Sentence
    from sdp_gnn.data_utils.sentence import Token as Token
    from sdp_gnn.experiments.runner import STUDY_DEFAULTS as STUDY_DEFAULTS
    from sdp_gnn.experiments.runner import Study as Study
    from sdp_gnn.experiments.training.run import train as train
    from sdp_gnn.models.events.glossary import explain as explain
    from sdp_gnn.models.heads.ratings import RatingHead as RatingHead
    from sdp_gnn.models.heads.registry import register_head as register_head
    from sdp_gnn.models.heads.words import WordHead as WordHead
    from sdp_gnn.models.parsers.base import EdgeScores as EdgeScores
    from sdp_gnn.models.parsers.base import Gold as Gold
    from sdp_gnn.models.parsers.base import Parser as Parser
    from sdp_gnn.models.parsers.base import Words as Words
    from sdp_gnn.models.parsers.egnn_pruned import PrunedEgnnParser as PrunedEgnnParser
    from sdp_gnn.models.parsers.registry import register_parser as register_parser
    from sdp_gnn.models.parsers.registry import register_relation as register_relation
    from sdp_gnn.models.pipeline.loading import load as load
    from sdp_gnn.models.pipeline.model import Model as Model
    from sdp_gnn.models.segmenter.lists import whole_items as whole_items
    from sdp_gnn.viz import draw as draw
else:
    __all__ = sorted(_HOMES)

# In a checkout, the four packages are symbolic links in this folder. Git on Windows writes links as
# plain files, and the packages are then found at the top of the checkout instead.
if not Path(__file__).with_name("models").is_dir():
    __path__.append(str(Path(__file__).parents[1]))


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*_HOMES, *_PACKAGES, "__version__"]
