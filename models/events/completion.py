"""Giving a sentence the layers that its events are read from, wherever it was parsed.

Those are a graph in DM or enhanced UD, the semantic roles with their senses, and the statuses. The
sentence keeps what it has. If it is English, the bundled model adds the rest.
"""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formalisms import known_representation
from sdp_gnn.data_utils.sentence import COLUMNS, GRAPH, MAX_WORDS, ROOT, Sentence
from sdp_gnn.data_utils.spans import ROLES, SENSES, has_spans
from sdp_gnn.data_utils.statuses import STATUS
from sdp_gnn.models.pipeline.annotator import Annotator
from sdp_gnn.models.pipeline.inputs import blind
from sdp_gnn.models.pipeline.loading import load
from sdp_gnn.models.segmenter.language import not_english

logger = logging.getLogger(__name__)

DM, UD = "dm", "ud"
FRAMES = "frames"


class Completion:
    """`bundled` loads the bundled model, and is called only once a sentence lacks a layer."""

    def __init__(self, bundled: Callable[[], Annotator]) -> None:
        self.bundled, self.has_warned = cache(bundled), False

    def __call__(self, sentences: Sequence[Sentence], *, warn: bool = False) -> list[Sentence]:
        """The sentences share batches. One that needs no change is returned itself. With `warn`,
        even a foreign sentence that has neither graph nor events gets the warning."""
        found = list(map(_rearranged, sentences))
        lacked = {n: layers for n, each in enumerate(found) if (layers := _lacked(each))}
        # Bare words are left to the model's own check of the language.
        if annotated := {n for n in lacked if found[n].edges or found[n].layers}:
            suspected = {n for n in annotated if _is_suspect(sentences[n])}
            for n in sorted(annotated & not_english(found, suspected=suspected)):
                found[n] = self._foreign(found[n], warn)
                del lacked[n]
        if lacked:
            model = self.bundled().using(layers={"tags", "lemmas"}.union(*lacked.values()))
            parses = model.parse_chunk([blind(found[n], model.descriptions) for n in lacked])
            for (n, layers), parsed in zip(lacked.items(), parses, strict=True):
                found[n] = _filled(found[n], parsed, layers if len(parsed) <= MAX_WORDS else [])
        return [each if _scheme(each) else each.with_graph(()) for each in found]

    def _foreign(self, sentence: Sentence, warn: bool) -> Sentence:
        """It keeps statuses only beside a graph in UD or PropBank. DM is a formalism for English,
        so other statuses are the guesses of an English model that was fine-tuned."""
        is_native = _scheme(sentence) == UD or (sentence.layer(ROLES) and not sentence.edges)
        if is_native and STATUS in sentence.layers:
            return sentence
        has_graph = sentence.edges or sentence.layer(ROLES)
        if (warn or has_graph or sentence.layer(STATUS)) and not self.has_warned:
            self.has_warned = True
            logger.warning(
                "%s: this sentence is not English. Such sentences get no status, and have "
                "predicates only if they come with a graph in DM, enhanced UD or PropBank.",
                sentence.place,
            )
        return sentence.with_layer(STATUS, None if has_graph else ())


class Completer(Annotator):
    """Parses with a model, if `parses` is set, and then completes the sentences."""

    def __init__(self, model: Annotator, completion: Completion, *, parses: bool) -> None:
        read = [x for x in model.layers if x in (GRAPH, DM, ROLES, SENSES, STATUS, *COLUMNS)]
        if not {GRAPH, STATUS}.intersection(read):
            raise SdpError(
                "This model predicts no graph and no statuses, so it finds no events. "
                "Leave out --model, or give another."
            )
        self.descriptions, self.task = model.descriptions, model.task
        self.model, self.completion, self.parses = model.using(layers=read), completion, parses

    def parse_chunk(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None = None
    ) -> list[Sentence]:
        if self.parses:
            sentences = self.model.parse_chunk(sentences, first_pass)
        if self.parses and "tags" in self.model.layers:
            # The model withheld those that it did not tag, and has said so.
            sentences = [s if s.layer("tags") else s.with_layer(STATUS, ()) for s in sentences]
        return self.completion(sentences, warn=self.parses and "tags" not in self.model.layers)


def completed(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Complete the sentences on the CPU, with a model that is loaded once in each process."""
    return _shared(os.getpid())(sentences)


@cache
def _shared(process: int) -> Completion:
    return Completion(partial(load, device="cpu"))


def _scheme(sentence: Sentence) -> str | None:
    """DM, UD, or None for any other graph. A graph without edges counts as DM."""
    kind = DM if _is_edgeless(sentence) else known_representation([sentence])
    return kind if kind in (DM, UD) else None


def _is_edgeless(sentence: Sentence) -> bool:
    return all(edge.head == ROOT for edge in sentence.edges)


def _rearranged(sentence: Sentence) -> Sentence:
    """Make the roles a layer if they are the main graph. A layer `dm` takes their place, or that of
    a graph that events are not read from."""
    is_other = _scheme(sentence) is None
    is_tops = ROLES not in sentence.layers and _is_edgeless(sentence)
    if (is_other and has_spans([sentence])) or (is_tops and sentence.layer(SENSES)):
        return sentence.with_layer(ROLES, sentence.edges).with_graph(sentence.layer(DM) or ())
    if is_other and DM in sentence.layers:
        return sentence.with_graph(sentence.layer(DM)).with_layer(FRAMES, None)
    return sentence


def _lacked(sentence: Sentence) -> list[str]:
    lacked = [name for name in (ROLES, STATUS) if name not in sentence.layers]
    lacked += [SENSES] * (ROLES in lacked or SENSES not in sentence.layers)
    lacked += [name for name in ("tags", "lemmas") if sentence.layer(name) is None]
    kind = _scheme(sentence)
    lacked += [FRAMES] * (kind == DM and sentence.layer(FRAMES) is None)
    # A graph without edges is taken for a parse only if all the other layers are there.
    if kind is None or (lacked and _is_edgeless(sentence)):
        lacked += [GRAPH, FRAMES]
    return lacked if len(sentence) else []


def _is_suspect(sentence: Sentence) -> bool:
    """Whether less evidence shows that the sentence is foreign: its graph is not the bundled
    model's, or that model may have withheld it."""
    if sentence.edges:
        return _scheme(sentence) != DM or sentence.layer("upos") is not None
    return sentence.layer(STATUS) == ()


def _filled(sentence: Sentence, parsed: Sentence, layers: Sequence[str]) -> Sentence:
    """Copy these layers, and the tag and lemma of each word that has none."""
    tokens = (
        own._replace(tag=own.tag or new.tag, lemma=own.lemma or new.lemma)
        for own, new in zip(sentence.tokens, parsed.tokens, strict=True)
    )
    sentence = replace(sentence, tokens=tuple(tokens))
    for name in {*layers} - {"tags", "lemmas"}:
        sentence = sentence.with_layer(name, parsed.layer(name))
    return sentence
