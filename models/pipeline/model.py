"""A trained parser, as users hold it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from sdp_gnn.data_utils.batching.budget import parsing_batches
from sdp_gnn.data_utils.batching.featurizer import Example, Featurizer
from sdp_gnn.data_utils.batching.vocabulary import pair_labels
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.workers import count_threads, in_threads
from sdp_gnn.data_utils.sentence import GRAPH, MAX_WORDS, Sentence
from sdp_gnn.models.description import Description, Heads
from sdp_gnn.models.pipeline.annotator import LocalAnnotator, Scored
from sdp_gnn.models.runtimes.base import Placement, Runtime, takes_onnx
from sdp_gnn.models.storage import files
from sdp_gnn.models.storage import folder as storage
from sdp_gnn.models.storage.files import Stored
from sdp_gnn.models.storage.manifest import Manifest
from sdp_gnn.models.storage.quantisation import compress

if TYPE_CHECKING:
    from sdp_gnn.models.network import Network
    from sdp_gnn.models.parsers.base import LayerAttention
    from sdp_gnn.models.runtimes.eager import TorchRuntime

logger = logging.getLogger(__name__)


class Model(LocalAnnotator):
    """A trained model, which `load` returns. Pickling it stores the bytes of its saved files."""

    def __init__(self, description: Description, runtime: Runtime) -> None:
        super().__init__([description])
        self.description, self.runtime = description, runtime
        self.config = config = description.config
        outline = description.outline
        splitter = outline.splitter(config.inputs.transformer_window) if outline else None
        self.featurizer = Featurizer(description.vocabularies, splitter)

    @classmethod
    def restore(cls, stored: Stored, placement: Placement, *, place: str) -> "Model":
        """Build the model in ONNX Runtime or in torch. `place` names it in error messages."""
        if takes_onnx(placement, is_exported=bool(stored.exported), place=place):
            from sdp_gnn.models.runtimes.exported import OnnxRuntime

            return cls(stored.description, OnnxRuntime(stored, placement, place=place))
        from sdp_gnn.models.runtimes.eager import TorchRuntime

        return cls(stored.description, TorchRuntime.restore(stored, placement, place=place))

    @property
    def network(self) -> "Network":
        """The torch module. A model that runs in ONNX Runtime has none."""
        return cast("TorchRuntime", self.runtime).network

    def attention(self, sentence: Sentence, head: int, dependent: int) -> "list[LayerAttention]":
        """For each E-GNN layer and relation, the weight of each neighbour of one pair."""
        from sdp_gnn.models.runtimes.eager import TorchRuntime

        runtime, name = self.runtime, f"{self.task}/{GRAPH}"
        if not isinstance(runtime, TorchRuntime):  # an ONNX graph does not output its attention
            runtime = TorchRuntime.restore(self.stored(), Placement("cpu"), place="the model")
        network = runtime.network.eval()
        if (parser := network.parsers.get(name)) is None:
            raise SdpError("This model predicts no graph, so it has no attention. Use an E-GNN.")
        if parser.windowed and len(sentence) > self.config.decoding.window:
            raise SdpError(
                f"{sentence.place}: the sentence is too long to show its attention. Choose one of "
                f"at most {self.config.decoding.window} words."
            )
        [chunk] = self.chunks([sentence])
        attend = runtime.on_arrays(
            lambda batch: parser.attention(network.encode(batch, [name])[name], (head, dependent))
        )
        layers = attend(self.featurizer.batch(self.examples(chunk)))
        if layers is None:
            raise SdpError(
                f"{sentence.place}: the pair {head} -> {dependent} is not in this model's edge "
                "graph. Take an edge that the model predicts."
            )
        return layers

    def save(self, folder: str | Path, *, compact: bool = False, force: bool = False) -> None:
        """Write the model to a folder. `compact` rounds the weights to 8 bits or fewer, and `force`
        replaces a model that the folder already holds."""
        if not force and any((Path(folder) / part).exists() for part in storage.PARTS):
            raise SdpError(f"{folder} holds a model already. Choose another, or pass force=True.")
        stored = self.stored()
        for name, weight in stored.weights.items():
            if not np.isfinite(weight).all():
                raise SdpError(
                    f"{folder}: the model was not saved, because its weight {name} is not finite. "
                    "Train it again with a lower learning rate."
                )
        if compact:
            factors = Manifest.of(stored.exported).factors if stored.exported else ()
            stored = stored._replace(weights=compress(stored.weights, factors=factors))
        storage.write_model(Path(folder), stored)

    def stored(self) -> Stored:
        return self.runtime.stored(self.description)

    def examples(
        self,
        sentences: Sequence[Sentence],
        first_pass: Sequence[Sentence] | None = None,
        *,
        with_gold: bool = False,
    ) -> list[Example]:
        """Featurize the sentences. `with_gold` adds training targets for each head whose layer they
        have."""
        graphs = [self.description.graphs[self.task].first_pass(each) for each in first_pass or ()]
        examples = list(starmap(self.featurizer.example, zip_longest(sentences, graphs)))
        if not with_gold:
            return examples
        heads = self.description.trained_by(self.task, sentences)
        return [
            replace(
                example,
                targets={name: head.target(sentence) for name, head in heads.items()},
                n_edges=len(pair_labels(sentence)),
            )
            for example, sentence in zip(examples, sentences, strict=True)
        ]

    def score(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None
    ) -> Iterator[Scored]:
        examples = self.prepare(sentences, first_pass)
        runs = parsing_batches(examples, share=self.runtime.share)
        heads = self.description.select(self.task, self.asked)
        n_threads = count_threads() if self.runtime.uses_one_thread else 1
        return in_threads(partial(self.score_run, heads, examples), runs, n_threads=n_threads)

    def prepare(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None
    ) -> list[Example]:
        """Check that first-pass graphs are given only where they can be used, and featurize."""
        reads = self.runtime.reads_first_pass
        if first_pass is not None and not reads:
            raise SdpError("This model reads no first-pass graphs. Leave out --first-pass.")
        if first_pass is not None and self.asked is not None and GRAPH not in self.asked:
            raise SdpError("First-pass graphs are for the layer `graph`. Ask for that layer too.")
        if first_pass is None and reads and self.config.hosdp.first_pass == "file":
            raise SdpError("This model refines graphs from a file. Give them with --first-pass.")
        window = self.config.decoding.window
        cut = [sentence for sentence in sentences if window < len(sentence) <= MAX_WORDS]
        if cut and self.runtime.is_windowed:
            logger.warning(
                "%s: %d sentence(s) of over %d words are scored in windows, which can miss an edge "
                "between words that are more than %d apart. Split them, or use a parser without "
                "windows, such as egnn-pruned.",
                *(cut[0].place, len(cut), window, window // 4),
            )
        return self.examples(sentences, first_pass)

    def score_run(self, heads: Heads, examples: Sequence[Example], run: list[int]) -> Scored:
        batch = self.featurizer.batch([examples[index] for index in run])
        scores = self.runtime.predict(batch, list(heads))
        return Scored(run, {head.layer: (head, scores[name]) for name, head in heads.items()})

    def __reduce__(self) -> tuple[Any, ...]:
        saved = files.encode(self.stored())
        choices = {"task": self.task, "threshold": self.threshold, "asked": self.asked}
        return _unpickled, (saved, self.runtime.placement), choices

    def __repr__(self) -> str:
        return f"<Model {self.config.parser}: {', '.join(self.description.heads)}>"


def _unpickled(saved: files.Files, placement: Placement) -> Model:
    place = "a copied model"
    return Model.restore(files.decode(place, saved, saved.__getitem__), placement, place=place)
