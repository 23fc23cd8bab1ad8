"""CoNLL-U with the graph in DEPS. MISC carries what the format has no column for."""

import json
import re
from collections.abc import Iterable
from typing import Any

from sdp_gnn.data_utils.codecs import conllu_layers
from sdp_gnn.data_utils.codecs.blocks import EMPTY, Block, Parsed, join_rows
from sdp_gnn.data_utils.codecs.conllu_spans import place_text, read_span, with_spans
from sdp_gnn.data_utils.sentence import Edge, Extras, Sentence, Token

WIDTH = 10
SDP_2014_COMMENT = "# converted_from = SDP 2014"
_DEPS = 8
_EXTRA_ID = re.compile(r"([0-9]{1,9})([-.])([0-9]{1,9})")
_ROLE = re.compile(r"[a-z_-]++\.\d\d|A(RG)?[\dM]\S*")
_ROLE_COLUMNS = (
    f"the columns after the first {WIDTH} look like semantic roles, as in Universal PropBank, "
    f"which cannot be read. For the words and graphs alone, keep the first {WIDTH} (`cut -f-10`)."
)
_NAMED_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=\s*+(.*)")
_OUR_MISC = re.compile(r"(?:^|\|)(?:Frame=|Pred=Yes|EdgeProb=|[^=|]*:)")


def named_comments(comments: Iterable[str]) -> dict[str, str]:
    """The values of `sent_id` and `text`."""
    return {found[1]: found[2] for found in map(_NAMED_COMMENT.fullmatch, comments) if found}


def parse_block(block: Block) -> Parsed:
    if any(_ROLE.fullmatch(cell) for cells in block.table for cell in cells[WIDTH:]):
        block.fault(0, _ROLE_COLUMNS)
    else:
        block.check_width(WIDTH, f"CoNLL-U has {WIDTH}")
    reader, named = _RowReader(block), named_comments(block.comments)
    tokens: list[Token] = []
    extra_rows, has_faulty_rows = [], bool(block.faults)
    for row, cells in enumerate(block.table):
        if len(cells) == WIDTH and cells[0] in reader.positions:
            tokens.append(reader.word(row, cells))
        elif len(cells) == WIDTH:
            extra_rows.append((len(tokens), block.rows[row]))
            reader.deps(row, cells[_DEPS])
    if not tokens and not block.faults:
        block.fault(0, "this sentence has no words. Add them, or remove it.")
    identifier = named.get("sent_id") or None
    if has_faulty_rows or not tokens:
        return block.salvage((4, 3), identifier)
    text, offset = place_text(named.get("text") or None, tokens)
    bare = tuple(sorted(reader.marked_predicates - {edge.head for edge in reader.edges}))
    comments, layers = reader.layers.other_comments, reader.layers.layers(len(tokens))
    extras = Extras(tuple(comments), tuple(extra_rows), tuple(reader.empty_node_edges), bare)
    return block.finish(
        tokens, reader.edges, id=identifier, text=text, offset=offset, layers=layers, extras=extras
    )


class _RowReader:
    """Checks the ids of a block's rows, and then collects the graph while the rows are read."""

    def __init__(self, block: Block) -> None:
        self.block, self.positions = block, {"0": 0}
        self.edges: list[Edge] = []
        self.empty_node_edges: list[tuple[str, int, str]] = []
        self.marked_predicates: set[int] = set()
        self.layers = conllu_layers.LayerReader(block, self.positions)
        extra_ids, word = [], 0
        for row, cells in enumerate(block.table):
            if (name := cells[0]) == str(word + 1) or len(cells) == 1:
                word += 1
            elif found := _EXTRA_ID.fullmatch(name):
                extra_ids.append((row, word, found))
            elif word and name == str(word):
                remedy = "Remove the row or, for SemEval-2016 data, give the format conll2016"
                block.fault(row, f"word {name} is repeated. {remedy}.")
            else:
                word = block.misnumbered(row, name, word + 1)
            self.positions[str(word)] = word
        self.empty_nodes = {found[0] for _, _, found in extra_ids if found[2] == "."}
        if not block.faults:
            _check_extra_ids(block, extra_ids, word)

    def deps(self, row: int, deps: str) -> list[tuple[str, str]]:
        """The valid (head, label) pairs of a DEPS column."""
        pairs = []
        for item in deps.split("|") if deps and deps != EMPTY else ():
            head, _, label = item.partition(":")
            if not label:
                remedy = "Write head:label, with | between edges"
                self.block.fault(row, f"DEPS has {item[:30]!r}. {remedy}.")
            elif head in self.positions or head in self.empty_nodes:
                pairs.append((head, _unescape(label)))
            else:
                remedy = "Correct it, or remove a blank line that cuts the sentence"
                self.block.fault(row, f"DEPS has the head {head[:20]!r}, with no row. {remedy}.")
        return pairs

    def word(self, row: int, cells: list[str]) -> Token:
        lemma, upos, xpos, features, tree_head, tree_label, _, misc = [
            None if cell == EMPTY else cell for cell in cells[2:]
        ]
        word, pairs = self.positions[cells[0]], self.deps(row, cells[_DEPS])
        frame = numbers = None
        if misc and _OUR_MISC.search(misc):
            others = []
            for item in misc.split("|"):
                name, _, setting = item.partition("=")
                if name == "Frame" and setting:
                    frame = _unescape(setting)
                elif item == "Pred=Yes":
                    self.marked_predicates.add(word)
                elif name == "EdgeProb":
                    numbers = setting
                else:
                    others.append(item)
            misc = "|".join(self.layers.take(row, word, others) if others else ()) or None
        if (chances := conllu_layers.read_probabilities(numbers, len(pairs))) is None:
            self.block.fault(row, "EdgeProb needs a number from 0 to 1 per edge. Mend or drop it.")
        for (head, label), chance in zip(pairs, chances or (), strict=False):
            if head in self.empty_nodes:
                self.empty_node_edges.append((head, word, label))
            else:
                self.edges.append(Edge(self.positions[head], word, label, chance))
        tag, span = xpos or upos, read_span(misc) if misc else None
        return Token(
            cells[1], lemma, tag, frame, span, upos, xpos, features, tree_head, tree_label, misc
        )


def _check_extra_ids(block: Block, ids: list[tuple[int, int, re.Match[str]]], n_words: int) -> None:
    """Check the multiword tokens and empty nodes, each as (row, the words before it, its id).

    A multiword token's row must stand just before its first word, and no two may share a word.
    """
    covered = 0
    for row, n_before, found in ids:
        first, last, is_range = int(found[1]), int(found[3]), found[2] == "-"
        if is_range:
            problems = {
                "runs backwards": last < first,
                f"runs past the last word: there is no word {last}": last > n_words,
                "covers one word only": last == first,
                f"does not stand just before word {first}": first != n_before + 1,
                "overlaps the one before it": first <= covered,
            }
        else:
            problems = {f"follows word {first}, but there is none": first > n_words}
        if problem := next(filter(problems.get, problems), None):
            kind = "range" if is_range else "empty node"
            block.fault(row, f"the {kind} {found[0]} {problem}. Correct the row, or remove it.")
        elif is_range:
            covered = last


def _unescape(text: str) -> str:
    return text.replace("%7C", "|").replace("%25", "%")


def render(sentence: Sentence, number: int, probabilities: bool) -> str:
    # The edges into each word: (head, minor, label, probability). The empty node 8.1 is head 8 with
    # minor 1, and a word has minor 0.
    incoming: dict[int, list[tuple[int, int, str, float | None]]] = {}
    for head, dependent, label, chance in sentence.edges:
        incoming.setdefault(dependent, []).append((head, 0, label, chance))
    for node, dependent, label in sentence.extras.empty_node_edges:
        before, after = node.split(".")
        incoming.setdefault(dependent, []).append((int(before), int(after), label, None))
    rows = []
    in_layers, empty_layers = conllu_layers.layer_items(sentence, probabilities)
    words = zip(sentence.tokens, with_spans(sentence), strict=True)
    for word, (token, misc) in enumerate(words, start=1):
        form, lemma, tag, frame, _, upos, xpos, features, tree_head, tree_label, _ = token
        deps, notes = EMPTY, [misc] if misc else []
        if frame:
            notes.append(f"Frame={_escape(frame)}")
        if word in sentence.extras.bare_predicates:
            notes.append("Pred=Yes")
        if edges := incoming.get(word):
            if len(edges) > 1:
                edges.sort(key=lambda edge: edge[:3])
            deps = "|".join(
                [f"{h}{f'.{e}' if e else ''}:{_escape(name)}" for h, e, name, _ in edges]
            )
            if probabilities and (numbers := conllu_layers.listed_probabilities(edges)):
                notes.append(f"EdgeProb={numbers}")
        notes += in_layers.get(word, ())
        xpos = None if xpos is None and tag == upos else tag
        rows.append(
            f"{word}\t{form}\t{lemma or EMPTY}\t{upos or EMPTY}\t{xpos or EMPTY}"
            f"\t{features or EMPTY}\t{tree_head or EMPTY}\t{tree_label or EMPTY}"
            f"\t{deps}\t{'|'.join(notes) or EMPTY}"
        )
    for n_words_before, row in reversed(sentence.extras.extra_rows):
        rows.insert(n_words_before, row)
    return join_rows(sentence, _comments(sentence) + empty_layers, rows, WIDTH, no_edge="")


def _comments(sentence: Sentence) -> list[str]:
    comments = list(sentence.extras.comments)
    present = named_comments(comments)
    text = sentence.text and " ".join(sentence.text.split())
    if sentence.id and present.get("sent_id") != sentence.id:
        comments = [line for line in comments if "sent_id" not in named_comments([line])]
        comments.append(f"# sent_id = {sentence.id}")
    if text and "text" not in present:
        comments.append(f"# text = {text}")
    if sentence.format == "sdp2014":
        comments.append(SDP_2014_COMMENT)
    return comments + [_field_comment(*item) for item in (sentence.record or {}).items()]


def _field_comment(name: str, value: Any) -> str:
    """A record's field as a comment. Anything but a plain one-line string is written as JSON."""
    if not isinstance(value, str) or value.strip().splitlines() != [value] or "\0" in value:
        value = json.dumps(value, ensure_ascii=False, default=str)
    name = re.sub(r"[\s=\0]+", "_", str(name))
    return f"# meta::{name} = {value}"


def _escape(text: str) -> str:
    """Percent-encode the separator |, and any % that would be read as such an escape."""
    return text.replace("%25", "%2525").replace("%7C", "%257C").replace("|", "%7C")
