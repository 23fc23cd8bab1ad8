"""Respelling training sentences as people type them, since edited corpora lack such spellings."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import Any

from sdp_gnn.data_utils.sentence import ROOT, Edge, Sentence, Token, is_graph
from sdp_gnn.data_utils.spans import find_spans, has_spans, span_edges

Spell = Callable[[str], str]

_TYPED = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "…": "..."})
_TYPESET = {"``": "“", "''": "”", "--": "—", "...": "…"}
_DASHES = ("–", "—", "--")
_STOPS = (".", "?", "!")
_ARTICLES = ("the", "a", "an")
# How often a change is tried, as a multiple of train.augment. The last three are tried more often
# because few sentences have anything that they could change.
_RATES = {"capitals": 0.4, "orders": 4, "hyphens": 4, "curly-quotes": 4}


def in_lower_case(sentence: Sentence) -> Sentence:
    return _respelt(sentence, str.lower)


def in_capitals(sentence: Sentence) -> Sentence:
    """Put the words in capitals, and also the lemmas that have a capital letter, such as names."""
    return _respelt(sentence, str.upper, lambda lemma: lemma if lemma.islower() else lemma.upper())


def as_typed(sentence: Sentence, dash: str = "--") -> Sentence:
    """Use straight quotes, three dots for an ellipsis, and `dash` for every dash."""
    return _respelt(sentence, lambda word: dash if word in _DASHES else word.translate(_TYPED))


def as_typeset(sentence: Sentence) -> Sentence:
    """Use curly apostrophes and quotes, long dashes, and one character for an ellipsis."""
    return _respelt(
        sentence,
        lambda word: "—" if word in _DASHES else _TYPESET.get(word, word).replace("'", "’"),
    )


def with_curly_quotes(sentence: Sentence) -> Sentence:
    """Spell straight quotes and apostrophes as the English segmenter does, with curly ones."""
    marks = iter("“”" * len(sentence))
    tokens = (
        t._replace(form=next(marks), lemma=None) if t.form == '"' else t for t in sentence.tokens
    )
    return _respelt(replace(sentence, tokens=tuple(tokens)), lambda word: word.replace("'", "’"))


def without_final_stop(sentence: Sentence) -> Sentence:
    """Drop a final stop, unless a word depends on it or an extra CoNLL-U row may refer to it."""
    last = len(sentence)
    is_head = any(edge.head == last for edge in sentence.edges)
    if last < 2 or sentence.forms[-1] not in _STOPS or is_head:
        return sentence
    return _without(sentence, {last})


def as_terse_order(sentence: Sentence) -> Sentence:
    """Drop articles from an English imperative, as in "Store leftovers in fridge".

    For variety, a sentence of odd length loses all its articles, and any other only the first.
    """
    if sentence.tokens[0].tag != "VB":
        return sentence
    found = [word for word, form in enumerate(sentence.forms, start=1) if form in _ARTICLES]
    return _without(sentence, set(found[: 1 + len(sentence) % 2 * len(found)]))


def with_joined_hyphens(sentence: Sentence) -> Sentence:
    """Join `well - known` into one word, which takes the labels of its last part."""
    tokens, gone = list(sentence.tokens), set()
    for index in range(1, len(tokens) - 1):
        left, hyphen, right = tokens[index - 1 : index + 2]
        if hyphen.form == "-" and hyphen.tag == "HYPH":
            lemma = right.lemma and f"{left.form.lower()}-{right.lemma}"
            tokens[index + 1] = right._replace(form=f"{left.form}-{right.form}", lemma=lemma)
            gone |= {index, index + 1}
    shorter = _without(joined := replace(sentence, tokens=tuple(tokens)), gone)
    return sentence if shorter is joined else shorter


def augment(
    sentences: Sequence[Sentence], *, share: float, kinds: Collection[str], seed: int
) -> list[Sentence]:
    """Try each of the `kinds` of change on a random `share` of the sentences, scaled by `_RATES`.

    The changes are drawn independently, so one sentence may get several.
    """
    random = Random(seed)
    changes: dict[str, Callable[[Sentence], Sentence]] = {
        "typeset": as_typeset,
        "typed": lambda sentence: as_typed(sentence, dash=random.choice(("-", "--"))),
        "no-stop": without_final_stop,
        "lower": in_lower_case,
        "orders": as_terse_order,
        "hyphens": with_joined_hyphens,
        "curly-quotes": with_curly_quotes,
        "capitals": in_capitals,
    }
    changed = list(sentences)
    for kind in (kind for kind in changes if kind in kinds):
        rate = share * _RATES.get(kind, 1)
        changed = [changes[kind](each) if random.random() < rate else each for each in changed]
    return changed


def _respelt(sentence: Sentence, spell: Spell, spell_lemma: Spell | None = None) -> Sentence:
    spell_lemma = spell_lemma or spell
    tokens = tuple(
        token._replace(form=spell(token.form), lemma=token.lemma and spell_lemma(token.lemma))
        for token in sentence.tokens
    )
    return replace(sentence, tokens=tokens, text=None)


def _without(sentence: Sentence, gone: set[int]) -> Sentence:
    """Remove the words at the positions `gone` from every layer, together with their edges.

    A span shrinks to the words that are left. The sentence is returned unchanged if a remaining
    word has a removed one as its head in the tree, or if the sentence has extra CoNLL-U rows.
    """
    needed = {token.tree_head for word, token in enumerate(sentence.tokens, 1) if word not in gone}
    if not gone or sentence.extras.extra_rows or needed & set(map(str, gone)):
        return sentence
    # The new position of each word or, if it is gone, of the last one before it.
    moved = [ROOT, *accumulate(int(word not in gone) for word in range(1, len(sentence) + 1))]
    sources = {str(old): str(new) for old, new in enumerate(moved)}

    def graph(edges: Sequence[Edge]) -> tuple[Edge, ...]:
        if not has_spans([sentence.with_graph(edges)]):
            kept = (edge for edge in edges if not gone.intersection(edge[:2]))
            return tuple(e._replace(head=moved[e.head], dependent=moved[e.dependent]) for e in kept)
        spans = (
            span._replace(
                predicate=moved[span.predicate],
                start=moved[span.start - 1] + 1,
                end=moved[span.end],
            )
            for span in find_spans(edges)
            if span.predicate not in gone
        )
        tops = (moved[e.dependent] for e in edges if e.head == ROOT and e.dependent not in gone)
        return tuple(span_edges(tops, (span for span in spans if span.start <= span.end)))

    def words(items: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(item for word, item in enumerate(items, start=1) if word not in gone)

    def renumbered(token: Token) -> Token:
        return token._replace(tree_head=sources.get(token.tree_head or "", token.tree_head))

    layers: dict[str, Any] = dict(sentence.layers)
    return replace(
        sentence,
        tokens=tuple(map(renumbered, words(sentence.tokens))),
        edges=graph(sentence.edges),
        layers={name: (graph if is_graph(own) else words)(own) for name, own in layers.items()},
        text=None,
    )
