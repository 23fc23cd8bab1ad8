"""The spaCy component `sdp_gnn`. spaCy imports this file for every pipeline, even one without the
component, so the model's code is imported only inside functions."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence, Token
from sdp_gnn.models.spacy_pipe.doc import NAME, keep, main_token, moved

if TYPE_CHECKING:
    from sdp_gnn.models.pipeline.annotator import Annotator
    from sdp_gnn.models.storage.files import Stored


class Component:
    """Parses each `Doc`. It must have no attribute `model`: spaCy would read that while it builds a
    pipeline, before `from_disk` has pointed it to the pipeline's own copy of the model."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str | list[str],
        head: str | None,
        threshold: float | None,
        device: str,
    ) -> None:
        if not model:
            raise SdpError(f"The component {name} has no model. Give one or more.")
        self.name, self.models = name, [model] if isinstance(model, str) else model
        self.head, self.threshold, self.device = head, threshold, device
        self._by_process: dict[int, Annotator] = {}

    @cached_property
    def stored(self) -> "list[Stored]":
        from sdp_gnn.models.storage.folder import read_model
        from sdp_gnn.models.storage.places import locate

        return [read_model(locate(name)) for name in self.models]

    @property
    def annotator(self) -> "Annotator":
        """The model of this process. Each process builds its own at its first parse, because CUDA
        does not survive the forks that `n_process` makes."""
        from sdp_gnn.models.pipeline.ensemble import Ensemble
        from sdp_gnn.models.pipeline.model import Model
        from sdp_gnn.models.runtimes.base import Placement

        if os.getpid() not in self._by_process:
            pairs = zip(self.stored, self.models, strict=True)
            models = [Model.restore(one, Placement(self.device), place=name) for one, name in pairs]
            whole = Ensemble(models) if models[1:] else models[0]
            self._by_process[os.getpid()] = whole.using(self.head, self.threshold)
        return self._by_process[os.getpid()]

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        from sdp_gnn.models.events.completion import completed

        for batch in minibatch(docs, batch_size):
            each = [list(self._sentences(doc)) for doc in batch]
            parsed = list(self.annotator.stream(chain.from_iterable(each), skip_invalid=True))
            pairs = zip(parsed, completed(parsed), strict=True)
            for doc, own in zip(batch, each, strict=True):
                keep(doc, self.name, islice(pairs, len(own)))
                yield doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        from sdp_gnn.models.storage.folder import write_model

        for folder, stored in zip(self._folders(path), self.stored, strict=True):
            write_model(folder, stored)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        from sdp_gnn.models.storage.folder import read_model

        self.models = list(map(str, folders := self._folders(path)))
        self.stored, self._by_process = list(map(read_model, folders)), {}
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_process": {}}

    def _folders(self, path: str | Path) -> list[Path]:
        return [Path(path, f"model-{n + 1}").resolve() for n in range(len(self.models))]

    def _sentences(self, doc: Doc) -> Iterator[Sentence]:
        """Split the text with the model's own segmenter, within any sentences that spaCy marked."""
        annotator = self.annotator
        inputs = [description.config.inputs for description in annotator.descriptions]
        takes_tags = any(one.tags for one in inputs) or "tags" not in annotator.layers
        takes_lemmas = any(one.lemmas for one in inputs) or "lemmas" not in annotator.layers

        def labelled(word: Token) -> Token:
            """Add spaCy's tag and lemma to the word, if the model reads them or predicts none."""
            if word.span is None or (token := main_token(doc, *word.span)) is None:
                return word
            if takes_lemmas and token.lemma:
                word = word._replace(lemma=token.lemma_ if token.text == word.form else word.form)
            return word._replace(tag=token.tag_) if takes_tags and token.tag else word

        spans = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
        found = (
            moved(one, span.start_char) for span in spans for one in annotator.split(span.text)
        )
        for sentence in annotator.with_lead_ins(found):
            yield replace(sentence, tokens=tuple(map(labelled, sentence.tokens)))


make_component = Language.factory(
    NAME,
    default_config={"model": "english", "head": None, "threshold": None, "device": "auto"},
    assigns=["doc._.sdp_edges", "doc._.sdp_layers", "doc._.predicates"],
    func=Component,
)
