"""CoNLL-U with the graph in DEPS. MISC carries what the format has no column for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sdp_gnn.data_utils.formats.codecs.blocks import (
    EMPTY,
    Block,
    Parsed,
    probability,
    read_blocks,
    value,
)
from sdp_gnn.data_utils.formats.codecs.conllu_spans import (
    EXTRA_ID,
    check_ranges,
    place_text,
    read_span,
)
from sdp_gnn.data_utils.sentence import Edge, Extras, Sentence, Token

WIDTH = 10
SDP_2014_COMMENT = "# converted_from = SDP 2014"
_DEPS, _MISC = 8, 9
_NAMED_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=\s*(.*)")
_OUR_MISC = re.compile(r"(?:^|\|)(?:Frame=|Pred=Yes|EdgeProb=)")


@dataclass(slots=True)
class _Graph:
    """What a block's rows add up to."""

    positions: dict[str, int]
    empty_nodes: set[str]
    edges: list[Edge] = field(default_factory=list)
    empty_node_edges: list[tuple[str, int, str]] = field(default_factory=list)
    marked_predicates: list[int] = field(default_factory=list)


def parse(lines: Iterable[str], path: str) -> Iterator[Parsed]:
    return map(parse_block, read_blocks(lines, path))


def named_comments(comments: Iterable[str]) -> dict[str, str]:
    """The values of `sent_id` and `text`."""
    return {found[1]: found[2] for found in map(_NAMED_COMMENT.fullmatch, comments) if found}


def is_named(comment: str) -> bool:
    return _NAMED_COMMENT.fullmatch(comment) is not None


def parse_block(block: Block) -> Parsed:
    table = [row.split("\t") for row in block.rows]
    named = named_comments(block.comments)
    block.check_width(table, WIDTH, f"CoNLL-U has {WIDTH}")
    graph = _number_rows(block, table)
    if not block.faults and len(table) >= len(graph.positions):
        check_ranges(block, table, len(graph.positions) - 1)
    has_faulty_rows = bool(block.faults)
    tokens: list[Token] = []
    extra_rows = []
    for row, cells in enumerate(table):
        if len(cells) != WIDTH:
            continue
        if cells[0] in graph.positions:
            tokens.append(_read_word(block, row, cells, graph))
        else:
            extra_rows.append((len(tokens), block.rows[row]))
            _read_deps(block, row, cells[_DEPS], graph)
    if not tokens and not block.faults:
        block.fault(0, "this sentence has no words. Add them, or remove it.")
    if has_faulty_rows or not tokens:
        return block.salvage((4, 3), id=named.get("sent_id"), format="conllu")
    text, offset = place_text(named.get("text") or None, tokens)
    fields: dict[str, Any] = {
        "id": named.get("sent_id") or None,
        "text": text,
        "offset": offset,
        "format": "conllu",
    }
    extras = Extras(tuple(block.comments), tuple(extra_rows))
    if block.faults:  # in the graph alone, so the other columns stay
        fields |= {"path": block.path, "line": block.line}
        return Parsed(Sentence(tuple(tokens), **fields, extras=extras), block.faults)
    sources = {edge.head for edge in graph.edges}
    bare = tuple(word for word in graph.marked_predicates if word not in sources)
    extras = Extras(extras.comments, extras.extra_rows, tuple(graph.empty_node_edges), bare)
    return block.finish(tokens, graph.edges, **fields, extras=extras)


def _number_rows(block: Block, table: list[list[str]]) -> _Graph:
    graph = _Graph({"0": 0}, set())
    expected = 1
    for row, cells in enumerate(table):
        found = cells[0]
        if found != str(expected) and len(cells) > 1:
            if extra := EXTRA_ID.fullmatch(found):
                if extra[2] == ".":
                    graph.empty_nodes.add(found)
                continue
            if found == str(expected - 1) and expected > 1:
                remedy = "Remove the row or, for SemEval-2016 data, give the format conll2016"
                block.fault(row, f"word {found} is repeated. {remedy}.")
                continue
            block.misnumbered(row, found, expected)
            expected = int(found) if found.isdecimal() and len(found) < 9 else expected
        graph.positions[str(expected)] = expected
        expected += 1
    return graph


def _read_deps(block: Block, row: int, deps: str, graph: _Graph) -> list[tuple[str, str]]:
    """The valid (head, label) pairs of a DEPS column."""
    if deps == EMPTY or not deps:
        return []
    pairs = []
    for item in deps.split("|"):
        head, _, label = item.partition(":")
        if not label:
            block.fault(row, f"DEPS has {item[:30]!r}. Write head:label, with | between edges.")
        elif head in graph.positions or head in graph.empty_nodes:
            pairs.append((head, _unescape(label)))
        else:
            remedy = "Correct it, or remove a blank line that cuts the sentence"
            block.fault(row, f"DEPS has the head {head[:20]!r}, but no such row. {remedy}.")
    return pairs


def _read_word(block: Block, row: int, cells: list[str], graph: _Graph) -> Token:
    lemma, upos, xpos, features, tree_head, tree_label, _, misc = [
        None if cell == EMPTY else cell for cell in cells[2:]
    ]
    word = graph.positions[cells[0]]
    pairs = _read_deps(block, row, cells[_DEPS], graph)
    frame, numbers = None, [EMPTY] * len(pairs)
    if misc and _OUR_MISC.search(misc):
        others = []
        for item in misc.split("|"):
            name, _, setting = item.partition("=")
            if name == "Frame" and setting:
                frame = _unescape(setting)
            elif item == "Pred=Yes":
                graph.marked_predicates.append(word)
            elif name == "EdgeProb":
                numbers = setting.split(",")
            else:
                others.append(item)
        misc = "|".join(others) or None
        if len(numbers) != len(pairs) or any(value(n) and probability(n) is None for n in numbers):
            block.fault(row, "EdgeProb needs a number from 0 to 1 per edge. Mend or remove it.")
    for (head, label), number in zip(pairs, numbers, strict=False):
        if head in graph.empty_nodes:
            graph.empty_node_edges.append((head, word, label))
        else:
            chance = None if number == EMPTY else probability(number)
            graph.edges.append(Edge(graph.positions[head], word, label, chance))
    tag, span = xpos or upos, read_span(misc) if misc else None
    return Token(
        cells[1], lemma, tag, frame, span, upos, xpos, features, tree_head, tree_label, misc
    )


def _unescape(text: str) -> str:
    if "%" not in text:
        return text
    return re.sub("%(7C|25)", lambda found: chr(int(found[1], 16)), text)
