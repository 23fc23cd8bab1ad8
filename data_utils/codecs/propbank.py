"""PropBank as JSON Lines: a list for each column, and the predicates with their arguments."""

from typing import Any

from sdp_gnn.data_utils.codecs.blocks import EMPTY, value
from sdp_gnn.data_utils.codecs.jsonl import Record, dump_object, id_of, probability_of
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import ROOT, Sentence, Token
from sdp_gnn.data_utils.sentence_dicts import typed
from sdp_gnn.data_utils.spans import Proposition, Span, with_propositions, writable_propositions

_KEYS = {"id", "words", "lemmas", "upos", "xpos", "deprels", "ud_heads", "predicates"}
_FUNCTION_WORDS = ("case", "mark", "cc", "det", "aux", "cop", "goeswith")  # UD's relations


def from_object(values: Record) -> Sentence:
    words = typed(values.get("words"), tuple[str, ...], '"words"')

    def column(key: str, kind: Any) -> list[str | None]:
        if values.get(key) is None:
            return [None] * len(words)
        cells = typed(values[key], tuple[kind, ...], f'"{key}"')
        if len(cells) != len(words):
            raise SdpError(
                f'"{key}" has {len(cells)} items for {len(words)} words. Give one for each word.'
            )
        return [value(str(cell)) for cell in cells]

    columns = [column(key, str) for key in ("lemmas", "upos", "xpos", "deprels")]
    tokens = tuple(
        Token(form, lemma, xpos or upos, upos=upos, xpos=xpos, tree_head=head, tree_label=label)
        for form, lemma, upos, xpos, label, head in zip(
            words, *columns, column("ud_heads", int), strict=True
        )
    )
    record = {key: item for key, item in values.items() if key not in _KEYS}
    sentence = Sentence(tokens, id=id_of(values), record=record or None)
    if values.get("predicates") is None:
        return sentence
    predicates = typed(values["predicates"], tuple[dict, ...], '"predicates"')
    return with_propositions(sentence, map(_proposition, predicates))


def _proposition(values: Record) -> Proposition:
    index = typed(values.get("index"), int, 'a predicate\'s "index"')
    sense = values.get("roleset")
    spans = [
        Span(
            index,
            typed(argument.get("start"), int, 'an argument\'s "start"'),
            typed(argument.get("end"), int, 'an argument\'s "end"'),
            typed(argument.get("role"), str, 'an argument\'s "role"'),
            _probability(argument),
        )
        for argument in typed(values.get("args") or [], tuple[dict, ...], '"args"')
    ]
    sense = None if sense is None else typed(sense, str, '"roleset"')
    return Proposition(index, sense, spans, _probability(values))


def _probability(values: Record) -> float | None:
    if (number := values.get("probability")) is None:
        return None
    if not 0 <= typed(number, float, '"probability"') <= 1:
        raise SdpError(f"a probability is {number}. Give one from 0 to 1.")
    return float(number)


def render(sentence: Sentence, number: int, probabilities: bool) -> str:
    """An argument has its `head` and `roots` only where the sentence has a tree to give them."""
    values: Record = {} if sentence.id is None else {"id": sentence.id}
    values["words"], tokens = sentence.forms, sentence.tokens
    columns = {
        "lemmas": [token.lemma for token in tokens],
        "upos": [token.upos for token in tokens],
        "xpos": [token.xpos if token.tag == token.upos else token.tag for token in tokens],
        "deprels": [token.tree_label for token in tokens],
    }
    for key, cells in columns.items():
        if any(cells):
            values[key] = [EMPTY if cell is None else cell for cell in cells]
    if heads := _tree_heads(sentence):
        values["ud_heads"] = heads

    def argument(span: Span) -> Record:
        place: Record = {"start": span.start, "end": span.end}
        if heads:
            head, roots = _span_heads(sentence, heads, span)
            place = {"head": head, **place, "roots": roots}
        return {"role": span.label, **place, **probability_of(span.probability, probabilities)}

    values["predicates"] = [
        {"index": each.predicate, "roleset": each.sense, "args": list(map(argument, each.spans))}
        | probability_of(each.probability, probabilities)
        for each in writable_propositions(sentence)
    ]
    others = {key: item for key, item in (sentence.record or {}).items() if key not in _KEYS}
    return dump_object(values | others)


def _tree_heads(sentence: Sentence) -> list[int] | None:
    """Each word's HEAD, if every word has one."""
    positions = {str(position): position for position in range(len(sentence) + 1)}
    heads = [positions.get(token.tree_head or "", -1) for token in sentence.tokens]
    return None if -1 in heads else heads


def _span_heads(sentence: Sentence, heads: list[int], span: Span) -> tuple[int, list[int]]:
    """The span's syntactic head, and its roots: the words whose own head is outside the span.

    Punctuation is no root. As the head, a content word is preferred, then the word that is highest
    in the tree, then the first.
    """

    def rank(word: int) -> tuple[bool, bool, int]:
        relation, depth = (sentence.tokens[word - 1].tree_label or "").partition(":")[0], 0
        while word != ROOT and depth <= len(sentence):  # a damaged tree may have a cycle
            word, depth = heads[word - 1], depth + 1
        return relation == "punct", relation in _FUNCTION_WORDS, depth

    words = range(span.start, span.end + 1)
    governed = [word for word in words if heads[word - 1] not in words]
    roots = [word for word in governed if sentence.tokens[word - 1].tree_label != "punct"]
    return min(governed, key=rank, default=span.start), roots
