"""From an item's semantics to a graph over its tokens.

The gold MRS is reduced to an Elementary Dependency Structure, and each of its nodes is

* lexical: it stands on a token, and its arguments become edges;
* relational: it becomes one edge between two of its arguments; or
* transparent: it is identified with one of its arguments.
"""

import warnings
from collections.abc import Iterator

from delphin import eds
from delphin.codecs import simplemrs
from delphin.exceptions import PyDelphinException
from delphin.mrs import EP, MRS

from sdp_gnn.data_utils.corpora.redwoods.predicates import (
    ARG1_LABEL,
    COMPARATIVE,
    LEXICAL,
    RELATIONAL,
    TRANSPARENT,
    Semi,
    frame_of,
    frame_priority,
    split_predicate,
)
from sdp_gnn.data_utils.corpora.redwoods.repository import ConversionError, Item
from sdp_gnn.data_utils.corpora.redwoods.tokens import Word, lemma_of, read_words_and_tokens
from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Sentence, Token, has_cycle


def convert(item: Item, semi: Semi) -> Sentence:
    """The item's graph. Raises ConversionError if it has none."""
    try:
        sentence = _Converter(item, semi).sentence()
    except (PyDelphinException, KeyError, IndexError) as error:
        raise ConversionError("unreadable analysis") from error
    if not sentence.edges:
        raise ConversionError("empty graph")
    return sentence


class _Converter:
    """Projects the semantics of one item onto its tokens, which count from 0 here."""

    def __init__(self, item: Item, semi: Semi) -> None:
        self.semi = semi
        self.words, self.tokens = read_words_and_tokens(item)
        mrs: MRS = simplemrs.decode(item.mrs)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            graph = eds.from_mrs(mrs, predicate_modifiers=True, unique_ids=False)
        self.top: str | None = graph.top
        self.eps: dict[str, EP] = {ep.id: ep for ep in mrs.rels}
        self.arguments: dict[str, dict[str, str]] = {n.id: n.edges for n in graph.nodes}
        self.word_of: dict[str, Word] = {}
        self.token_of: dict[str, int] = {}
        for node, ep in self.eps.items():
            # An imperative's unspoken subject spans its verb, and has no word of its own.
            if ep.predicate != "pron" or mrs.variables[ep.iv].get("PT") != "zero":
                self.anchor(node)

    def relation(self, node: str) -> tuple[str, str, str] | None:
        """Head role, dependent role and label if the node is relational."""
        predicate = self.eps[node].predicate
        if predicate.endswith("_c") and {"ARG1", "ARG2"} <= self.arguments[node].keys():
            return "ARG1", "ARG2", predicate if predicate.startswith("_") else "conj"
        return RELATIONAL.get(predicate)

    def anchor(self, node: str) -> None:
        """Place a lexical node on the last token of the word that introduces it."""
        ep = self.eps[node]
        surface = ep.predicate.startswith("_")
        if self.relation(node) or not (surface or ep.predicate in LEXICAL):
            return
        inside = [w for w in self.words if w.tokens and w.start < ep.cto and ep.cfrom < w.end]
        words = [w for w in inside if not w.is_punctuation] or inside
        if len(words) > 1 and (surface or ep.carg):
            stem = (ep.carg or split_predicate(ep.predicate)[0]).lower()[:3]
            words = [next((w for w in words if w.form.lower().startswith(stem)), words[-1])]
        if len(words) == 1 and not words[0].is_punctuation:
            word = self.word_of[node] = words[0]
            on_auxiliary = word.is_contraction and ep.predicate != "neg"
            self.token_of[node] = word.tokens[0 if on_auxiliary else -1]

    def resolve(self, node: str | None, seen: tuple[str, ...] = ()) -> int | None:
        """The token that stands for a node, if there is one."""
        if node is None or node in seen:
            return None
        if node in self.token_of:
            return self.token_of[node]
        relation = self.relation(node)
        role = TRANSPARENT.get(self.eps[node].predicate)
        if relation and role not in self.arguments[node]:
            role = relation[0]
        # A surface predicate that has no token, as on a dash, stands for its ARG1.
        if not role and self.eps[node].predicate.startswith("_"):
            role = "ARG1"
        if role:
            return self.resolve(self.arguments[node].get(role), (*seen, node))
        if self.eps[node].predicate == "generic_entity":  # "the largest", "more than"
            for other, token in self.token_of.items():
                if self.arguments[other].get("ARG1") == node:
                    return token
        return None

    def candidate_edges(self) -> Iterator[tuple[int | None, int | None, str]]:
        """Yield (head, dependent, label). Of two between the same tokens, the first is kept."""
        for node, token in self.token_of.items():
            predicate = self.eps[node].predicate
            for role, target in self.arguments[node].items():
                if role == "ARG1":
                    role = ARG1_LABEL.get(predicate, role)
                elif role == "ARG2" and predicate in COMPARATIVE:
                    role = "than"
                yield token, self.resolve(target), role
        for node, arguments in self.arguments.items():
            relation = self.relation(node)
            if relation:
                head, dependent = (self.resolve(arguments.get(r)) for r in relation[:2])
                yield head, dependent, relation[2]
            if self.eps[node].predicate in ("plus", "times"):
                yield self.resolve(node), self.resolve(arguments.get("ARG1")), "ARG1"
        anchored = set(self.token_of.values())
        for word in self.words:
            if not word.is_contraction and word.tokens and word.tokens[-1] in anchored:
                for token in word.tokens[:-1]:
                    yield word.tokens[-1], token, "mwe"

    def annotate_tokens(self) -> None:
        """Fill in lemmas and frames. A hyphenated token takes those of its last word."""
        possessives = {w.end for w in self.words if w.entry.startswith("apostrophe")}
        for token in self.tokens:
            if token.end in possessives and token.form.lower() in ("’", "’s"):
                token.tag = "POS"
        for word in self.words:
            if word.is_punctuation:
                continue
            nodes = [node for node, other in self.word_of.items() if other is word]
            eps = sorted((self.eps[node] for node in nodes), key=frame_priority)
            for i in word.tokens:
                token = self.tokens[i]
                token.lemma = lemma_of(word, eps)
                is_name = any(ep.predicate.startswith("named") for ep in eps)
                keeps_case = token.form == "I" or token.tag.startswith("NNP")
                if (is_name and len(word.tokens) == 1) or (
                    keeps_case and token.form.lower() == token.lemma
                ):
                    token.lemma = token.form
                own = eps
                if word.is_contraction:
                    own = [self.eps[node] for node in nodes if self.token_of[node] == i]
                if own:
                    token.frame = frame_of(own[0], self.semi)
                if token.frame == "pron:x" and self.has_possessor_quantifier(word):
                    token.frame = "q:i-h-h"

    def has_possessor_quantifier(self, word: Word) -> bool:
        """Whether the word is a possessive determiner, such as `its`."""
        return any(
            ep.predicate == "def_explicit_q" and (ep.cfrom, ep.cto) == (word.start, word.end)
            for ep in self.eps.values()
        )

    def top_token(self) -> int | None:
        """The token that is the top. A conjunction that opens the sentence replaces its clause."""
        top = self.resolve(self.top)
        for node, token in self.token_of.items():
            clause = self.resolve(self.arguments[node].get("ARG2"))
            if self.eps[node].predicate.endswith("_c") and top is not None and clause == top:
                return token
        return top

    def sentence(self) -> Sentence:
        labels: dict[tuple[int, int], str] = {}
        for head, dependent, label in self.candidate_edges():
            if head is not None and dependent is not None and head != dependent:
                labels.setdefault((head + 1, dependent + 1), label)
        if has_cycle(labels):
            raise ConversionError("cycle")
        if (top := self.top_token()) is not None:
            labels[ROOT, top + 1] = TOP_LABEL
        self.annotate_tokens()
        return Sentence(
            tokens=tuple(Token(t.form, t.lemma, t.tag, t.frame) for t in self.tokens),
            edges=tuple(Edge(*pair, label) for pair, label in labels.items()),
        )
