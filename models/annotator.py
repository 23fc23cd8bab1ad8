"""Parsing, as one model and an ensemble both offer it."""

import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

from sdp_gnn.data_utils.batching.vocabulary import union
from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.formats import sentences_from_text
from sdp_gnn.data_utils.sentence import GRAPH, Sentence
from sdp_gnn.models import inputs
from sdp_gnn.models.heads import GraphHead, Head
from sdp_gnn.models.inputs import MAX_WORDS, Input
from sdp_gnn.models.language import english_only
from sdp_gnn.models.segmenter import RULES, Segmenter, load_segmenter
from sdp_gnn.models.segmenter.lists import whole_items
from sdp_gnn.models.storage.description import Description

logger = logging.getLogger(__name__)

Chunk = tuple[list[Sentence], list[Sentence] | None]  # with its first-pass graphs, if given


class Scored(NamedTuple):
    """One batch: which sentences it holds, and by layer each head with its scores."""

    indices: list[int]
    outputs: Mapping[str, tuple[Head, Any]]


class Annotator(ABC):
    """One instance may be shared between threads."""

    descriptions: Sequence[Description]  # of the models in it
    task: str  # whose graph becomes `Sentence.edges`
    threshold: float | None = None  # in place of that graph's own
    asked: tuple[str, ...] | None = None  # the layers to predict, if not all

    @property
    def heads(self) -> list[str]:
        """The names of the graphs that all the parsers have. The first is the default."""
        shared, parsers = [], [each for each in self.descriptions if each.graphs]
        for task in max((each.graphs for each in parsers), key=lambda x: len(x) > 1, default=()):
            first, *others = (each.graphs.get(each.task_for(task)) for each in parsers)
            if first and all(other and first.agrees_with(other) for other in others):
                shared.append(task)
        return shared

    @property
    def default_task(self) -> str:
        if not self.heads and any(each.graphs for each in self.descriptions):
            raise SdpError(
                "The models have no head in common: their labels or their heads' names differ. "
                "Give models of one formalism."
            )
        return next(iter(self.heads), self.descriptions[0].default_task)

    @property
    def layers(self) -> list[str]:
        """All that it can predict. The graph in use is `graph`, and the others have their names."""
        return list(self.by_layer())

    @property
    def own_layers(self) -> list[str]:
        """The graph in use and what was learned from its corpus, or all of a model without one."""
        each = (
            own.heads_of(own.task_for(self.task)) if own.graphs else own.heads
            for own in self.descriptions
        )
        known = self.layers
        return union(x.layer for heads in each for x in heads.values() if x.layer in known)

    def by_layer(self, layers: Collection[str] | None = None) -> dict[str, Head]:
        """The head of each of these layers, or of all, from the first model that has it."""
        found: dict[str, Head] = {}
        for own in self.descriptions:
            for head in own.select(own.task_for(self.task), layers).values():
                found.setdefault(head.layer, head)
        return found

    @cached_property
    def segmenter(self) -> Segmenter:
        content = self.descriptions[0].segmenter
        return load_segmenter(content) if content else RULES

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
        self, sentences: Input, *, first_pass: Input | None = None, skip_invalid: bool = False
    ) -> Iterator[Sentence]:
        """`parse` in constant memory. `skip_invalid` lets over-long sentences through, edgeless."""
        for chunk in self.chunks(sentences, first_pass, skip_invalid=skip_invalid):
            yield from self.parse_chunk(*chunk)

    def parse_texts(
        self, texts: Iterable[str], *, skip_invalid: bool = False
    ) -> Iterator[list[Sentence]]:
        """Each text's sentences, lazily and in order. Batches span texts."""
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
        """The same weights with another graph, another probability above which a pair is an edge,
        or only these layers and what they need."""
        if head is not None and head not in self.heads:
            raise unknown_name("head", head, self.heads)
        if threshold is not None and not 0 < threshold < 1:
            raise SdpError(
                f"The threshold {threshold} is no probability. Give one between 0 and 1."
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
        """As `using`, unchecked, and also for a task that has no graph."""
        chosen = copy(self)
        chosen.task, chosen.asked = task, None if layers is None else tuple(layers)
        return chosen

    def split(self, text: str) -> list[Sentence]:
        return sentences_from_text(text, segmenter=self.segmenter)

    def with_lead_ins(self, sentences: Iterable[Sentence]) -> Iterable[Sentence]:
        """Lists as `sdp extract` reads them, unless a treebank's words must spell the text."""
        return sentences if self.segmenter.is_verbatim else whole_items(sentences)

    def _from_text(self, text: str) -> list[Sentence]:
        return list(self.with_lead_ins(self.split(text)))

    def chunks(
        self, sentences: Input, first_pass: Input | None, *, skip_invalid: bool
    ) -> Iterator[Chunk]:
        """Checked runs of sentences for `parse_chunk`."""
        chunks = inputs.chunks(
            inputs.as_sentences(sentences, self._from_text),
            skip_invalid=skip_invalid,
            singly=getattr(sentences, "by_line", False),
        )
        graphs = None if first_pass is None else inputs.as_sentences(first_pass, self._from_text)
        return inputs.aligned(inputs.checked(chunks, self.descriptions, self.task), graphs)

    @abstractmethod
    def parse_chunk(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None = None
    ) -> list[Sentence]: ...

    def __copy__(self) -> Self:
        """Shallow, where pickling would go by the saved form."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class Scorer(Annotator):
    """An annotator that has its heads' scores at hand, and decodes them."""

    def parse_chunk(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None = None
    ) -> list[Sentence]:
        if passed := [sentence for sentence in sentences if len(sentence) > MAX_WORDS]:
            message = "%s: %d sentence(s) of over %s words passed through without edges."
            logger.warning(message, passed[0].place, len(passed), f"{MAX_WORDS:,}")
        parsed: dict[int, Sentence] = {}
        is_english = all(each.language == "en" for each in self.descriptions)
        readable = english_only(sentences) if is_english else sentences
        for indices, outputs in self.score(readable, first_pass):
            own = [sentences[index] for index in indices]
            if GRAPH in outputs:  # it replaces an earlier parse's layer of the same graph
                own = [s.with_layer(self.task, None) if self.task in s.layers else s for s in own]
            for layer, (head, scores) in outputs.items():
                if layer == GRAPH and self.threshold is not None:
                    head = replace(cast(GraphHead, head), threshold=self.threshold)
                own = head.decode(own, scores)
            parsed.update(zip(indices, own, strict=True))
        return [parsed.get(index) or self._edgeless(each) for index, each in enumerate(sentences)]

    def _edgeless(self, sentence: Sentence) -> Sentence:
        """One that was passed over must not seem to have the input's graphs as its parse."""
        for layer, head in self.by_layer(self.asked).items():
            if head.kind == GRAPH:
                sentence = sentence.with_layer(layer, None)
        return sentence

    @abstractmethod
    def score(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None
    ) -> Iterator[Scored]:
        """Batch by batch, leaving out the sentences that are empty or over the limit."""
