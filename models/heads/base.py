"""One output of a model: the layer that it predicts, with its vocabulary, loss and dev score."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np

from sdp_gnn.data_utils.batching.batch import Counts, Gold, join
from sdp_gnn.data_utils.sentence import GRAPH, Sentence
from sdp_gnn.models.config import ModelConfig

if TYPE_CHECKING:
    from sdp_gnn.models.layers.output import OutputLayer

MIN_KNOWN_SHARE = 0.5  # a head suits a corpus if it knows this share of the corpus's labels
Figures = dict[str, float]
Module: TypeAlias = "OutputLayer"  # named without importing torch


@dataclass(frozen=True)
class Head(ABC):
    """Its dataclass fields are saved with the model. Every method but `module` works in numpy, so
    that the torch and ONNX runtimes share it."""

    kind: ClassVar[str]  # the name that it is registered under, and that of its layer
    is_shared: ClassVar[bool] = True  # whether corpora of different formalisms can share it
    weight: ClassVar[float] = 1.0  # its loss's weight, relative to the other heads beside the graph
    # The layer that holds the graph of its corpus in this parse. It is not saved.
    graph: str = field(default=GRAPH, kw_only=True)

    @property
    def layer(self) -> str:
        """The name of the layer that it writes."""
        return self.kind

    @property
    def needs(self) -> tuple[str, ...]:
        """The layers that decoding reads, which are predicted first."""
        return ()

    def beside(self, task: str) -> Self | None:
        """The head to use when its own corpus is `task` but `Sentence.edges` holds the graph of
        another corpus. None means that the head does not run then."""
        return self if self.is_shared else replace(self, graph=task)

    # The corpus

    @classmethod
    def read(cls, sentence: Sentence) -> Sequence[Any] | None:
        """The gold layer, or None if the sentence lacks it."""
        return sentence.layer(cls.kind)

    @classmethod
    def is_wanted(cls, config: ModelConfig, sentences: Sequence[Sentence]) -> bool:
        """Whether a model with these settings should learn this output from this corpus."""
        return any(map(cls.read, sentences))

    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        """Whether these sentences can train and score it."""
        return any(map(self.read, sentences))

    @classmethod
    def digest(cls, sentences: Sequence[Sentence]) -> str | None:
        """A hash of the corpus's gold layer, or None if the corpus lacks that layer."""
        layers = [list(cls.read(sentence) or ()) for sentence in sentences]
        return hashlib.sha256(ascii(layers).encode()).hexdigest() if any(layers) else None

    @classmethod
    def fit(cls, config: ModelConfig, sentences: Sequence[Sentence], start: Self | None) -> Self:
        """Build the head's vocabulary from a corpus. `start` is the head that is being fine-tuned,
        if any, and its classes keep their numbers."""
        return start or cls()

    def known_share(self, sentences: Sequence[Sentence]) -> float:
        """The share of a corpus's labels that are in the head's vocabulary."""
        return 1.0

    def agrees_with(self, other: Self) -> bool:
        """Whether the two heads' labels are of one scheme, so that an ensemble may pool them."""
        return True

    # Training

    @abstractmethod
    def module(self, config: ModelConfig, input_width: int) -> Module:
        """The torch module that scores word states and computes the loss. Import torch inside this
        method, so that an exported model loads without it."""

    def loss_weight(self, config: ModelConfig) -> float:
        """The weight of its loss, unless it is a graph head."""
        from sdp_gnn.models.parsers.registry import parser_class

        scale = parser_class(config.parser).graph_weight if config.outputs.relative_weight else 1
        return self.weight * (scale * config.outputs.weight)

    @abstractmethod
    def target(self, sentence: Sentence) -> np.ndarray: ...

    @abstractmethod
    def gold(self, targets: Sequence[np.ndarray], counts: Counts) -> Any:
        """A batch's targets, as the module's `loss` takes them."""

    @abstractmethod
    def score(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> Figures:
        """The dev scores by name. The first one counts in choosing the best epoch, and must be 1
        for a perfect output."""

    def variants(self, config: ModelConfig) -> list[Self]:
        """Copies of the head that decode differently, to be tried on dev. The best one is saved,
        and the first wins a tie."""
        return [self]

    def diagnose(self, gold: Sequence[Sentence], scores: Any) -> dict[str, list[bool]]:
        """Outcomes that need a batch's raw scores. The share of true ones is a dev figure."""
        return {}

    # Parsing

    @abstractmethod
    def decode(self, sentences: Sequence[Sentence], scores: Any) -> list[Sentence]:
        """Add this head's layer to the sentences, given what its module's `predict` returned."""

    @classmethod
    @abstractmethod
    def pool(cls, heads: Sequence[Self], scores: Sequence[Any]) -> tuple[Self, Any]:
        """Combine an ensemble's heads into one that has all their classes, and average their
        probabilities."""

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "graph"}


@dataclass(frozen=True)
class EdgeHead(Head):
    """Its scores are `EdgeScores`, and each target is [edges, 3]: head, dependent, label."""

    labels: list[str]

    @cached_property
    def ids(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.labels)}

    def gold(self, targets: Sequence[np.ndarray], counts: Counts) -> Gold:
        edges = join(targets)
        return Gold(edges[:, :3], edges[:, 3], counts)


def overlap(first: Collection[str], second: Collection[str]) -> bool:
    """Whether at least half of the smaller vocabulary is also in the larger."""
    return 2 * len(set(first) & set(second)) >= min(len(first), len(second))


def mean_by_name(
    names: Sequence[str], each_names: Sequence[Sequence[str]], probabilities: Sequence[np.ndarray]
) -> np.ndarray:
    """Average arrays of probabilities, [..., classes], matching their classes by name, and return
    the logarithm. A class that an array lacks has probability zero there."""
    ids = {name: index for index, name in enumerate(names)}
    total = np.full((*probabilities[0].shape[:-1], len(names)), 1e-30)
    for own, each in zip(each_names, probabilities, strict=True):
        total[..., [ids[name] for name in own]] += each / len(probabilities)
    return np.log(total)
