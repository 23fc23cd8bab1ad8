"""MRP's JSON lines for the bilexical frameworks, DM and PSD.

We add the key `tokens`, which other readers ignore, so that words outside the graph survive.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any

from sdp_gnn.data_utils.codecs.blocks import check_labels
from sdp_gnn.data_utils.codecs.jsonl import Record, dump_object, probability_of
from sdp_gnn.data_utils.codecs.mrp_words import all_spans, anchored_text
from sdp_gnn.data_utils.codecs.words import CharSpan, forms
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formalisms import shown_representation
from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Extras, Sentence, Token

_GRAPH_KEYS = {"id", "input", "offset", "tops", "top_probabilities", "nodes", "edges", "tokens"}
_TOKEN_KEYS = ("form", "lemma", "pos", "frame")
# The key in `metadata` that maps a word's position to its node's other properties.
_OTHER_PROPERTIES = "node_properties"
_NOT_METADATA = {*_GRAPH_KEYS, _OTHER_PROPERTIES}

NO_TIME = "1970-01-01"  # a fixed date, so that equal graphs give equal bytes
_TIME = re.compile(r"\d{4}-\d\d-\d\d( \(\d\d:\d\d\))?")
_MAX_HELD = 50


def _get(holder: Any, key: str, kind: type | tuple[type, ...], default: Any = ...) -> Any:
    found = holder.get(key) if isinstance(holder, dict) else None
    if found is None and default is not ...:
        return default
    if not isinstance(found, kind) or isinstance(found, bool):
        problem = "missing" if found is None else f"{json.dumps(found)[:30]}, of the wrong type"
        raise SdpError(f'"{key}" is {problem}. Correct it; only DM and PSD graphs are read.')
    return found


def _span(holder: Any, text: str) -> CharSpan:
    start, end = _get(holder, "from", int), _get(holder, "to", int)
    if not 0 <= start < end <= len(text):
        raise SdpError(f'the anchor {start}:{end} is not within "input". Correct it.')
    return start, end


def _anchor(node: Any, text: str) -> CharSpan:
    spans = [_span(anchor, text) for anchor in _get(node, "anchors", list) or [None]]
    return min(spans)[0], max(end for _, end in spans)


def from_object(record: Record) -> Sentence:
    text, offset = _get(record, "input", str), _get(record, "offset", int, 0)
    nodes = _get(record, "nodes", list, [])
    anchors = [(_get(node, "id", int), _anchor(node, text)) for node in nodes]
    ordered = sorted(anchors, key=lambda anchor: anchor[1])
    if len(dict(anchors)) < len(nodes) or any(a[1][1] > b[1][0] for a, b in pairwise(ordered)):
        raise SdpError(
            "two nodes share an id or a word. Give DM or PSD, where each node is a different word."
        )
    words = _listed_words(record, text, ordered)
    is_listed = words is not None
    if words is None:
        if blank := [f"{a}:{b}" for _, (a, b) in ordered if not text[a:b].strip(" \t\r\n")]:
            raise SdpError(f"the anchor {blank[0]} covers no word. Correct it.")
        spans = all_spans(text, ordered)
        words = {s: [f, None, None, None] for s, f in zip(spans, forms(text, spans), strict=True)}
    if not words:
        raise SdpError('"input" has no words. Add them, or remove the line.')
    position = {span: word for word, span in enumerate(words, start=1)}
    metadata = {key: item for key, item in record.items() if key not in _NOT_METADATA}
    for node, (_, span) in zip(nodes, anchors, strict=True):
        names = map(str, _get(node, "properties", list, []))
        properties = dict(zip(names, _get(node, "values", list, []), strict=False))
        if not is_listed:
            words[span][1] = _get(node, "label", str, None)
            words[span][2:] = [_get(properties, key, str, None) for key in ("pos", "frame")]
        if others := {k: v for k, v in properties.items() if k not in ("pos", "frame")}:
            metadata.setdefault(_OTHER_PROPERTIES, {})[position[span]] = others
    return Sentence(
        tuple(
            Token(form, lemma, tag, frame, (offset + start, offset + end))
            for (start, end), (form, lemma, tag, frame) in words.items()
        ),
        _edges(record, {identifier: position[span] for identifier, span in anchors}),
        id=str(_get(record, "id", (str, int), "")) or None,
        text=text,
        offset=offset,
        extras=Extras(metadata=json.dumps(metadata) if metadata else None),
    )


def _listed_words(
    record: Record, text: str, anchors: list[tuple[int, CharSpan]]
) -> dict[CharSpan, list[Any]] | None:
    """The words under our key `tokens`, unless it is absent or the nodes contradict it."""
    listed = record.get("tokens")
    if not isinstance(listed, list) or not all(isinstance(x, dict) and "form" in x for x in listed):
        return None
    words = {_span(x, text): [_get(x, key, str, None) for key in _TOKEN_KEYS] for x in listed}
    is_whole = all(word[0] for word in words.values()) and all(s in words for _, s in anchors)
    return words if is_whole else None


def _edges(record: Record, position: dict[int, int]) -> tuple[Edge, ...]:
    def word(identifier: Any) -> int:
        if not isinstance(identifier, int) or identifier not in position:
            raise SdpError(f"no node has the id {identifier!r:.20}. Correct the edge or top.")
        return position[identifier]

    def chance(number: Any) -> float | None:
        return number if isinstance(number, int | float) and 0 <= number <= 1 else None

    numbers = iter(_get(record, "top_probabilities", list, []))
    tops = _get(record, "tops", list, [])
    edges = [Edge(ROOT, word(top), TOP_LABEL, chance(next(numbers, None))) for top in tops]
    for edge in _get(record, "edges", list, []):
        ends = word(_get(edge, "source", int)), word(_get(edge, "target", int))
        if not (label := _get(edge, "label", str)).strip(" "):
            raise SdpError('an edge has an empty "label". Give it one, or remove the edge.')
        edges.append(Edge(*ends, label, chance(edge.get("probability"))))
    return tuple(edges)


def render(sentence: Sentence, number: int, probabilities: bool) -> str:
    check_labels(sentence)
    if not all(sentence.forms):
        raise SdpError(f"{sentence.place}: an empty word has no anchor. Write .jsonl instead.")
    text, spans = anchored_text(sentence)
    metadata = json.loads(sentence.extras.metadata or "{}")
    other_properties = metadata.pop(_OTHER_PROPERTIES, {})
    record: Record = {"id": sentence.id or str(number), **metadata, "input": text}
    if sentence.offset and text == sentence.text:
        record["offset"] = sentence.offset
    tops = [edge for edge in sentence.edges if edge.head == ROOT]
    record["tops"] = [edge.dependent - 1 for edge in tops]
    if probabilities and any(edge.probability is not None for edge in tops):
        record["top_probabilities"] = [e.probability and round(e.probability, 4) for e in tops]
    in_graph = sorted({word for edge in sentence.edges for word in edge[:2]} - {ROOT})
    record["nodes"] = [
        _node(word - 1, sentence.tokens[word - 1], spans[word - 1], other_properties.get(str(word)))
        for word in in_graph
    ]
    record["edges"] = [
        {"source": edge.head - 1, "target": edge.dependent - 1, "label": edge.label}
        | probability_of(edge.probability, probabilities)
        for edge in sentence.edges
        if edge.head != ROOT
    ]
    record["tokens"] = [
        {key: item for key, item in zip(_TOKEN_KEYS, token, strict=False) if item}
        | {"from": start, "to": end}
        for token, (start, end) in zip(sentence.tokens, spans, strict=True)
    ]
    return dump_object(record)


def _node(identifier: int, token: Token, span: CharSpan, others: Record | None) -> Record:
    node: Record = {"id": identifier, "label": token.lemma or token.form}
    given = {"pos": token.tag, "frame": token.frame}
    if properties := {name: item for name, item in given.items() if item} | (others or {}):
        node |= {"properties": list(properties), "values": list(properties.values())}
    return node | {"anchors": [{"from": span[0], "to": span[1]}]}


def with_headers(sentences: Iterable[Sentence], *, may_wait: bool) -> Iterator[Sentence]:
    """Add `framework`, `flavor` and `time`, without which mtool drops a graph.

    The framework is inferred from a graph's labels. A graph whose labels do not show it takes the
    previous graph's. At the start there is none, so with `may_wait` the first graphs are held back
    to find one. A sentence that was read from MRP and has not changed is left alone.
    """
    rest = iter(sentences)
    held = list(islice(rest, _MAX_HELD if may_wait else 0))
    framework = next(filter(None, map(_framework, held)), None)
    for sentence in chain(held, rest):
        framework = _framework(sentence) or framework
        if sentence.format != "mrp" or sentence.extras.source is None:
            header: Record = {"flavor": 0, "framework": None, "version": 1.0}
            header |= json.loads(sentence.extras.metadata or "{}")
            header |= {"flavor": 0, "framework": framework or header["framework"] or "dm"}
            if not _TIME.fullmatch(str(header.get("time"))):
                header["time"] = NO_TIME
            sentence = sentence.with_extras(metadata=json.dumps(header))
        yield sentence


def _framework(sentence: Sentence) -> str | None:
    shown = shown_representation(sentence)
    return None if shown == "propbank" else shown  # MRP has no such framework
