"""Storing parses on a spaCy `Doc`, and the extensions that read them back by token.

Each sentence is stored as JSON in `user_data`, as a value of its first token, and its words are
located by character offsets. spaCy moves such values when it cuts or joins documents, and
retokenising leaves the characters as they are. Token indices are worked out only when a result is
read.
"""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from spacy.tokens import Doc
from spacy.tokens import Token as SpacyToken

from sdp_gnn.data_utils.sentence import COLUMNS, GRAPH, Edge, Sentence, is_graph
from sdp_gnn.models.events.results import Argument, Predicate

NAME = "sdp_gnn"
_EXTENSION = "._."  # the first item of spaCy's keys for extension values in `user_data`
_LEAD_IN = "lead_in"  # how many characters of an item's text come before the item itself
_COMPLETED = "completed"  # the sentence as its events are read, if its model left out a layer

Index = dict[int | None, int]  # from a word's position to its token's, if it is in the `Doc`


@dataclass(frozen=True, repr=False)
class DocPredicate(Predicate, dict[str, Any]):
    """A predicate that is also a dict of its fields, since `Doc.to_json` takes only JSON values."""

    def __post_init__(self) -> None:
        self.update(self.to_dict())


@dataclass
class Findings:
    """What one component found. Positions are indices of tokens."""

    doc: Doc
    component: str

    @property
    def edges(self) -> list[Edge]:
        """A top is its own head, as a root is in spaCy's trees."""
        return self._graph(GRAPH)

    @property
    def layers(self) -> dict[str, list[Any]]:
        """Each graph's edges, and for each other layer a label or None for every token."""
        layers: dict[str, list[Any]] = {}
        for sentence, _, index in self._sentences:
            for name in (GRAPH, *COLUMNS, *sentence.layers):
                if (layer := sentence.layer(name)) is None:
                    continue
                if is_graph(layer):
                    layers[name] = layers.get(name) or self._graph(name)
                    continue
                labels = layers.setdefault(name, [None] * len(self.doc))
                for position, label in enumerate(layer, start=1):
                    if position in index and labels[index[position]] is None:
                        labels[index[position]] = label
        return layers

    @property
    def predicates(self) -> list[Predicate]:
        """Predicates are read from the whole sentence even if the `Doc` holds only a part of it, so
        a negation outside that part still counts."""
        from sdp_gnn.models.events.completion import completed
        from sdp_gnn.models.events.finding import Finder

        n_characters = len(self.doc.text)
        # A `Doc` that an earlier release stored still lacks layers.
        wholes = completed([whole for _, whole, _ in self._sentences])

        def phrases(found: Iterable[Argument], index: Index) -> tuple[Argument, ...]:
            return tuple(
                replace(
                    one,
                    position=index[one.position],
                    predicate=index.get(one.predicate),
                    span=one.span and (max(one.span[0], 0), min(one.span[1], n_characters)),
                )
                for one in found
                if one.position in index
            )

        return [
            replace(
                DocPredicate(**vars(one)),
                position=index[one.position],
                parent=index.get(one.parent),
                arguments=phrases(one.arguments, index),
                modifiers=phrases(one.modifiers, index),
            )
            for whole, (*_, index) in zip(wholes, self._sentences, strict=True)
            for one in Finder(whole).predicates()
            if one.position in index
        ]

    def _graph(self, name: str) -> list[Edge]:
        """The edges of one graph, apart from those within one token, as in a merged name. List
        items that share a lead-in repeat its edges, which are given once."""
        found = {}
        for sentence, _, index in self._sentences:
            for source, target, label, probability in sentence.layer(name) or ():
                head, dependent = index.get(source or target), index.get(target)
                if head is not None and dependent is not None and (head != dependent or not source):
                    found[head, dependent, label] = Edge(head, dependent, label, probability)
        return list(found.values())

    @cached_property
    def _sentences(self) -> list[tuple[Sentence, Sentence, Index]]:
        """Each sentence as it was parsed, the same completed, and its words' tokens."""
        found = []
        for values in _parses(self.doc).get(self.component, ()):
            fields = {key: x for key, x in values["sentence"].items() if key != _LEAD_IN}
            more = fields.pop(_COMPLETED, None)
            sentence = moved(Sentence.from_dict(fields), values["start"])
            whole = moved(Sentence.from_dict(more), values["start"]) if more else sentence
            index: Index = {
                position: token.i
                for position, word in enumerate(sentence.tokens, start=1)
                if word.span and (token := main_token(self.doc, *word.span)) is not None
            }
            found.append((sentence, whole, index))
        return found


def main_token(doc: Doc, start: int, end: int) -> SpacyToken | None:
    """The spaCy token that stands for the word at these characters: the last one that is not
    punctuation, such as "checked" in "double-checked"."""
    if start < 0 or not len(doc) or end > doc[-1].idx + len(doc[-1]):
        return None
    covered = list(doc.char_span(start, end, alignment_mode="expand") or ())
    return next(reversed([token for token in covered if not token.is_punct] or covered), None)


def moved(sentence: Sentence, by: int) -> Sentence:
    """The sentence with all its character offsets shifted."""
    tokens = (t._replace(span=t.span and (t.span[0] + by, t.span[1] + by)) for t in sentence.tokens)
    return replace(sentence, tokens=tuple(tokens), offset=sentence.offset + by)


def keep(doc: Doc, component: str, sentences: Iterable[tuple[Sentence, Sentence]]) -> None:
    """Store each sentence, and the same completed, in place of what this component stored."""
    for key in [key for key, name in _keys(doc) if name == component]:
        del doc.user_data[key]
    text = doc.text
    for sentence, whole in sentences:
        start, own = sentence.offset, moved(sentence, -sentence.offset).to_dict()
        if whole != sentence:
            own[_COMPLETED] = moved(whole, -start).to_dict()
        if passed := [n for n, x in enumerate(own["text"]) if x != text[start + n]]:
            own[_LEAD_IN] = passed[-1] + 1
        _set_parses(doc, {component: [{"start": start, "sentence": own}]})


def _keys(doc: Doc) -> Iterator[tuple[Any, str]]:
    """Each sentence's key in `user_data`, with the name of its component."""
    for key in doc.user_data:
        if isinstance(key, tuple) and key[:1] == (_EXTENSION,) and key[1].startswith(f"{NAME}/"):
            yield key, key[1].split("/", 2)[2]


def _parses(doc: Doc) -> dict[str, list[dict[str, Any]]]:
    """The stored sentences of each component, in order.

    `Span.as_doc` also copies the sentences outside the span, and `Doc.from_docs` then lays those
    over other text. A sentence therefore counts only if it matches the text at its offset.
    """
    text, parses = doc.text, {}
    if whole := doc.user_data.get(NAME):  # a `Doc` saved by release 0.2 has one list of sentences
        parses[NAME] = [{"start": 0, "sentence": each} for each in json.loads(whole)]
    found: dict[str, list[tuple[int, dict[str, Any]]]] = {}
    for key, name in _keys(doc):
        found.setdefault(name, []).append((key[2], json.loads(doc.user_data[key])))
    for name, sentences in found.items():
        parses[name], reached = [], 0
        sentences.sort(key=lambda s: (s[0] + s[1].get(_LEAD_IN, 0), -len(s[1]["text"])))
        for start, sentence in sentences:
            first = max(start + sentence.get(_LEAD_IN, 0), 0)
            last = min(start + len(sentence["text"]), len(text))
            shared = sentence["text"][first - start : last - start]
            if reached <= first < last and text[first:last] == shared:
                parses[name].append({"start": start, "sentence": sentence})
                reached = last
    return parses


def _set_parses(doc: Doc, parses: dict[str, list[dict[str, Any]]]) -> None:
    """Each key holds a hash of the sentence's text, so that two sentences which `Doc.from_docs`
    puts at one offset do not overwrite each other."""
    for component, sentences in parses.items():
        for each in sentences:
            name = f"{NAME}/{zlib.crc32(each['sentence']['text'].encode()):x}/{component}"
            key: Any = (_EXTENSION, name, each["start"], None)
            doc.user_data[key] = json.dumps(each["sentence"])


def _components(doc: Doc) -> dict[str, Findings]:
    return {name: Findings(doc, name) for _, name in _keys(doc)}


def _default(doc: Doc) -> Findings:
    """The results of the component named `sdp_gnn`, or else of the first component."""
    found = _components(doc)
    return found.get(NAME) or next(iter(found.values()), Findings(doc, NAME))


Doc.set_extension("sdp_edges", getter=lambda doc: _default(doc).edges, force=True)
Doc.set_extension("sdp_layers", getter=lambda doc: _default(doc).layers, force=True)
Doc.set_extension("predicates", getter=lambda doc: _default(doc).predicates, force=True)
Doc.set_extension("sdp_components", getter=_components, force=True)
Doc.set_extension("sdp_parses", getter=_parses, setter=_set_parses, force=True)
