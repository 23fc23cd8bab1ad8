"""The parsing methods that a model, an ensemble and a pool of processes have in common."""

import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

from sdp_gnn.data_utils.batching.vocabulary import union
from sdp_gnn.data_utils.errors import SdpError, check_name, unknown_name
from sdp_gnn.data_utils.formats import sentences_from_text
from sdp_gnn.data_utils.sentence import GRAPH, MAX_WORDS, Sentence
from sdp_gnn.data_utils.statuses import STATUS
from sdp_gnn.models.description import Description
from sdp_gnn.models.heads.base import Head
from sdp_gnn.models.heads.graph import GraphHead
from sdp_gnn.models.pipeline import inputs
from sdp_gnn.models.pipeline.inputs import Input
from sdp_gnn.models.segmenter import LearnedSegmenter, english_segmenter, load_segmenter
from sdp_gnn.models.segmenter.language import english_only
from sdp_gnn.models.segmenter.lists import whole_items

logger = logging.getLogger(__name__)

Chunk = tuple[list[Sentence], list[Sentence] | None]  # sentences, and any first-pass graphs


class Scored(NamedTuple):
    """The scores of one batch. `indices` are the places of its sentences in the chunk, and
    `outputs` maps each layer to its head and that head's scores."""

    indices: list[int]
    outputs: Mapping[str, tuple[Head, Any]]


class Annotator(ABC):
    """Adds predicted layers to sentences. One instance may be shared between threads."""

    threshold: float | None = None  # overrides that graph's fitted threshold
    asked: tuple[str, ...] | None = None  # the layers to predict, if not all
    _original: "Annotator | None" = None  # what this is a copy of

    def __init__(self, descriptions: Sequence[Description]) -> None:
        self.descriptions = descriptions  # one for each model that it holds
        if not self.heads and any(each.graphs for each in descriptions):
            raise SdpError(
                "The models have no head in common: their labels or their heads' names differ. "
                "Give models of one formalism."
            )
        # The training corpus whose graph becomes `Sentence.edges`.
        self.task = next(iter(self.heads), descriptions[0].default_task)

    @property
    def heads(self) -> list[str]:
        """The names of the graphs that every model here can predict. The first is the default."""
        shared, parsers = [], [each for each in self.descriptions if each.graphs]
        for task in max((each.graphs for each in parsers), key=lambda x: len(x) > 1, default=()):
            first, *others = (each.graphs.get(each.task_for(task)) for each in parsers)
            if first and all(other and first.agrees_with(other) for other in others):
                shared.append(task)
        return shared

    @property
    def layers(self) -> list[str]:
        """The layers that it can predict. The graph in use is called `graph`, and any other graph
        is called after its training corpus."""
        return list(self.by_layer())

    @property
    def own_layers(self) -> list[str]:
        """The layers that were learned from the corpus of the graph in use. A model without a graph
        contributes all its layers."""
        each = (
            own.heads_of(own.task_for(self.task)) if own.graphs else own.heads
            for own in self.descriptions
        )
        known = self.layers
        return union(x.layer for heads in each for x in heads.values() if x.layer in known)

    def by_layer(self, layers: Collection[str] | None = None) -> dict[str, Head]:
        """Map each of these layers (by default all) to its head in the first model that has one."""
        found: dict[str, Head] = {}
        for own in self.descriptions:
            for head in own.select(own.task_for(self.task), layers).values():
                found.setdefault(head.layer, head)
        return found

    @cached_property
    def segmenter(self) -> LearnedSegmenter:
        """It is loaded when it is first used, and only once for all copies of a model."""
        if self._original is not None:
            return self._original.segmenter
        content = self.descriptions[0].segmenter
        return load_segmenter(content) if content else english_segmenter()

    def parse(
        self,
        sentences: Input,
        *,
        first_pass: Input | None = None,
        head: str | None = None,
        threshold: float | None = None,
        layers: Iterable[str] | None = None,
    ) -> list[Sentence]:
        """Parse running text, lists of words or `Sentence`s. Edges come with probabilities."""
        return list(self.using(head, threshold, layers).stream(sentences, first_pass=first_pass))

    def stream(
        self,
        sentences: Input,
        *,
        first_pass: Input | None = None,
        skip_invalid: bool = False,
        by_line: bool = False,
    ) -> Iterator[Sentence]:
        """Like `parse`, but lazy and in constant memory. With `skip_invalid`, a sentence that is
        too long comes back without edges, where it would otherwise raise an error. With
        `by_line`, each sentence is answered before the next is read."""
        chunks = self.chunks(sentences, skip_invalid=skip_invalid, singly=by_line)
        graphs = None if first_pass is None else inputs.as_sentences(first_pass, self._from_text)
        yield from self.parse_chunks(inputs.aligned(chunks, graphs), by_line=by_line)

    def parse_texts(
        self, texts: Iterable[str], *, skip_invalid: bool = False
    ) -> Iterator[list[Sentence]]:
        """Yield a list of parsed sentences for each text, lazily and in order. Several texts may
        share a batch."""
        if isinstance(texts, str):
            raise SdpError("Expected many texts, but got one string. Use Model.parse for that.")
        waiting: deque[int] = deque()  # how many sentences each text has

        def sentences() -> Iterator[Sentence]:
            for number, text in enumerate(texts, start=1):
                if not isinstance(text, str):
                    raise SdpError(f"Text {number} is a {type(text).__name__}. Give strings only.")
                waiting.append(len(own := self._from_text(text)))
                yield from own

        ready: list[Sentence] = []
        for sentence in self.stream(sentences(), skip_invalid=skip_invalid):
            ready.append(sentence)
            while waiting and waiting[0] <= len(ready):
                n_own = waiting.popleft()
                yield ready[:n_own]
                del ready[:n_own]
        yield from ([] for _ in waiting)

    def using(
        self,
        head: str | None = None,
        threshold: float | None = None,
        layers: Iterable[str] | None = None,
    ) -> Self:
        """A copy that shares the weights and parses with other choices.

        `head` names the graph to predict, and `threshold` is the probability above which a pair is
        an edge. `layers` limits the output to those layers and the ones that they need.
        """
        check_name("head", head, self.heads, optional=True)
        if threshold is not None and not 0 < threshold < 1:
            raise SdpError(
                f"The threshold {threshold} is no probability. Give a number between 0 and 1."
            )
        chosen = self.on(head or self.task)
        chosen.threshold = threshold or self.threshold
        if (names := self.asked if layers is None else layers) is not None:
            known, names = chosen.layers, [names] if isinstance(names, str) else names
            chosen.asked = tuple(GRAPH if x == chosen.task and x not in known else x for x in names)
            if layers is not None and (wrong := [x for x in chosen.asked if x not in known]):
                raise unknown_name("layer", wrong[0], known)
        return chosen

    def on(self, task: str, layers: Iterable[str] | None = None) -> Self:
        """Like `using`, but it checks nothing and also accepts a task that has no graph."""
        chosen = copy(self)
        chosen.task, chosen.asked = task, None if layers is None else tuple(layers)
        return chosen

    def split(self, text: str) -> list[Sentence]:
        return sentences_from_text(text, segmenter=self.segmenter)

    def with_lead_ins(self, sentences: Iterable[Sentence]) -> Iterable[Sentence]:
        """Join each item of a list to its lead-in, as `whole_items` does. A segmenter that was
        trained on a treebank must reproduce the text exactly, so its sentences stay as they are."""
        return sentences if self.segmenter.is_verbatim else whole_items(sentences)

    def _from_text(self, text: str) -> list[Sentence]:
        return list(self.with_lead_ins(self.split(text)))

    def chunks(
        self, source: Input, *, skip_invalid: bool = False, singly: bool = False
    ) -> Iterator[list[Sentence]]:
        """Check the input, and cut it into chunks for `parse_chunk`."""
        sentences = inputs.as_sentences(source, self._from_text)
        chunks = inputs.chunks(sentences, skip_invalid=skip_invalid, singly=singly)
        return inputs.checked(chunks, self.descriptions, self.task)

    def parse_chunks(self, chunks: Iterable[Chunk], *, by_line: bool) -> Iterator[Sentence]:
        for chunk in chunks:
            yield from self.parse_chunk(*chunk)

    @abstractmethod
    def parse_chunk(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None = None
    ) -> list[Sentence]: ...

    def __copy__(self) -> Self:
        """Share the weights. The default `copy` would call `__reduce__`, which saves and reloads a
        model."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _original=self._original or self)
        return twin


class LocalAnnotator(Annotator):
    """An annotator that computes its heads' scores in this process, and decodes them."""

    def parse_chunk(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None = None
    ) -> list[Sentence]:
        if passed := [sentence for sentence in sentences if len(sentence) > MAX_WORDS]:
            logger.warning(
                "%s: %d sentence(s) of over %s words passed through without edges. Split them to "
                "have them parsed.",
                *(passed[0].place, len(passed), f"{MAX_WORDS:,}"),
            )
        parsed: dict[int, Sentence] = {}
        is_english = all(each.language == "en" for each in self.descriptions)
        readable = english_only(sentences) if is_english else sentences
        for indices, outputs in self.score(readable, first_pass):
            own = [sentences[index] for index in indices]
            if GRAPH in outputs:  # an earlier parse may hold this graph as a named layer
                own = [s.with_layer(self.task, None) if self.task in s.layers else s for s in own]
            for layer, (head, scores) in outputs.items():
                if layer == GRAPH and self.threshold is not None:
                    head = replace(cast(GraphHead, head), threshold=self.threshold)
                own = head.decode(own, scores)
            parsed.update(zip(indices, own, strict=True))
        return [parsed.get(index) or self._edgeless(each) for index, each in enumerate(sentences)]

    def _edgeless(self, sentence: Sentence) -> Sentence:
        """Remove the graphs of a skipped sentence, so that the input's edges are not taken for a
        parse, and say that it has no events."""
        for layer, head in self.by_layer(self.asked).items():
            if head.kind == GRAPH:
                sentence = sentence.with_layer(layer, None)
            elif layer == STATUS:
                sentence = sentence.with_layer(layer, ())
        return sentence

    @abstractmethod
    def score(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None
    ) -> Iterator[Scored]:
        """Yield the scores of each batch, leaving out sentences that are empty or too long."""
