"""The spaCy component `sdp_gnn`. Every spaCy pipeline imports this file, so it loads no model.

A `Doc` keeps its parsed sentences as JSON in `user_data`, which `DocBin` can store. They name words
by characters, so the extensions stay right when a later component merges tokens.
"""

import json
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.tokens import Token as SpacyToken
from spacy.util import minibatch

import sdp_gnn
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token

if TYPE_CHECKING:
    from sdp_gnn.models.annotator import Annotator
    from sdp_gnn.models.predicates import Argument, Predicate

NAME = "sdp_gnn"


@Language.factory(
    NAME,
    default_config={"model": "english", "head": None, "threshold": None, "device": "auto"},
    assigns=["doc._.sdp_edges", "doc._.predicates"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | list[str],
    head: str | None,
    threshold: float | None,
    device: str,
) -> "Component":
    names = [model] if isinstance(model, str) else model
    return Component(names, {"head": head, "threshold": threshold, "device": device})


class Component:
    def __init__(self, names: list[str], options: dict[str, Any]) -> None:
        self.names, self.options = names, options

    @cached_property
    def annotator(self) -> "Annotator":
        """Loaded at its first use, since `from_disk` may yet bring the pipeline's own copy.

        spaCy reads any attribute named `model` while it builds a pipeline, which is too early.
        """
        return sdp_gnn.load(self.names, **self.options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """A sentence over the limit gets a warning and no edges."""
        for batch in minibatch(docs, batch_size):
            each = [list(map(_sentence, self._runs(doc))) for doc in batch]
            parsed = self.annotator.stream((s for own in each for s in own), skip_invalid=True)
            for doc, own in zip(batch, each, strict=True):
                doc.user_data[NAME] = json.dumps([s.to_dict() for s in islice(parsed, len(own))])
                yield doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        from sdp_gnn.models.storage.folder import read_model, write_model
        from sdp_gnn.models.storage.places import locate

        for name, folder in zip(self.names, self._folders(path), strict=True):
            write_model(folder, read_model(locate(name)))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.names = list(map(str, self._folders(path)))
        self.annotator = sdp_gnn.load(self.names, **self.options)
        return self

    def _folders(self, path: str | Path) -> list[Path]:
        return [Path(path, f"model-{n + 1}").resolve() for n in range(len(self.names))]

    def _runs(self, doc: Doc) -> list[list[SpacyToken]]:
        """The words of spaCy's sentences or, where it has marked none, of the model's."""
        if doc.has_annotation("SENT_START"):
            starts = [sentence.start_char for sentence in doc.sents]
        else:
            starts = [sentence.offset for sentence in self.annotator.split(doc.text)]
        words = (token for token in doc if not token.is_space)
        return [list(run) for _, run in groupby(words, lambda word: bisect(starts, word.idx))]


def edges(doc: Doc) -> list[Edge]:
    """Between indices of tokens. A top is its own head, as a root is in spaCy's trees."""
    return [
        edge._replace(head=index[edge.head or edge.dependent], dependent=index[edge.dependent])
        for sentence, index in _stored(doc)
        for edge in sentence.edges
        if index.get(edge.head) != index[edge.dependent]  # not within a merged token
    ]


def predicates(doc: Doc) -> "list[Predicate]":
    """Positions are indices of tokens, and spans count the characters of `doc.text`."""
    from sdp_gnn.models.predicates import find_predicates

    def moved(phrases: "Iterable[Argument]", index: dict[int, int]) -> "tuple[Argument, ...]":
        return tuple(
            replace(one, position=index[one.position], predicate=index.get(one.predicate or 0))
            for one in phrases
        )

    return [
        replace(
            predicate,
            position=index[predicate.position],
            arguments=moved(predicate.arguments, index),
            modifiers=moved(predicate.modifiers, index),
        )
        for sentence, index in _stored(doc)
        for predicate in find_predicates(sentence)
    ]


def _sentence(words: list[SpacyToken]) -> Sentence:
    tokens = (
        Token(w.text, w.lemma_ or None, w.tag_ or None, span=(w.idx, w.idx + len(w))) for w in words
    )
    text = words[0].doc[words[0].i : words[-1].i + 1].text
    return Sentence(tuple(tokens), text=text, offset=words[0].idx)


def _stored(doc: Doc) -> Iterator[tuple[Sentence, dict[int, int]]]:
    """Each sentence, with the index in the `Doc` of each of its positions."""
    starts = [token.idx for token in doc]
    for sentence in map(Sentence.from_dict, json.loads(doc.user_data.get(NAME, "[]"))):
        spans = enumerate((token.span for token in sentence.tokens), start=1)
        yield sentence, {position: bisect(starts, span[0]) - 1 for position, span in spans if span}


Doc.set_extension("sdp_edges", getter=edges, force=True)
Doc.set_extension("predicates", getter=predicates, force=True)
