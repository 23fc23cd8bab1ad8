"""The one sentence type that every format, parser, scorer and picture shares."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from sdp_gnn.data_utils.errors import SdpError

MAX_WORDS = 1024  # the longest sentence that a parser takes

UNSPECIFIED = "dep"  # UD's label for an edge of no known kind

if TYPE_CHECKING:
    import networkx

    from sdp_gnn.models.events.results import Predicate

ROOT = 0
TOP_LABEL = "root"
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})\t")  # how the row of a multiword token begins


class Token(NamedTuple):
    """A word. A column that its file leaves empty is None.

    `tag` is the tag that a model reads: POS in an SDP file, and XPOS in CoNLL-U, or UPOS where XPOS
    is empty. `span` is the word's range of characters in its document, with the end excluded.
    `tree_head` and `tree_label` are CoNLL-U's HEAD and DEPREL.
    """

    form: str
    lemma: str | None = None
    tag: str | None = None
    frame: str | None = None
    span: tuple[int, int] | None = None
    upos: str | None = None
    xpos: str | None = None
    features: str | None = None
    tree_head: str | None = None
    tree_label: str | None = None
    misc: str | None = None


class Edge(NamedTuple):
    """A labelled edge. Words count from 1, and a top is an edge from position 0."""

    head: int
    dependent: int
    label: str
    probability: float | None = None


class WrittenToken(NamedTuple):
    """A token as the text spells it. A multiword token, such as "du", has several positions."""

    form: str
    positions: range
    misc: str | None


Label = str | float | None
Layer = tuple[Edge, ...] | tuple[Label, ...]  # a graph, or a label for each word

GRAPH = "graph"  # the layer that is `Sentence.edges`
# The layers that are stored on the tokens, each with its field of `Token`.
COLUMNS = {"tags": "tag", "lemmas": "lemma", "frames": "frame", "upos": "upos"}


def is_graph(layer: Layer) -> bool:
    return all(isinstance(item, Edge) for item in layer)


def has_cycle(pairs: Iterable[tuple[int, int]]) -> bool:
    """Whether these (head, dependent) pairs contain a directed cycle."""
    order: TopologicalSorter[int] = TopologicalSorter()
    for head, dependent in pairs:
        order.add(dependent, head)
    try:
        order.prepare()
    except CycleError:
        return True
    return False


def reach(starts: Iterable[int], step: Callable[[int], Iterable[int]]) -> list[int]:
    """The starting words and all that repeated steps lead to, each once, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for word in found:
        for other in step(word):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


@dataclass(frozen=True, slots=True)
class Extras:
    """What a sentence's file held besides its words and layers, so that it can be written back."""

    comments: tuple[str, ...] = ()
    # Multiword tokens and empty nodes: (the number of words before the row, the row).
    extra_rows: tuple[tuple[int, str], ...] = ()
    # Edges from an empty node to a word: (the node's id, the word, the label).
    empty_node_edges: tuple[tuple[str, int, str], ...] = ()
    # Words whose PRED is `+` although they head no edge.
    bare_predicates: tuple[int, ...] = ()
    # An MRP graph's other keys, as a JSON object.
    metadata: str | None = None
    # The column names of a CoNLL-U Plus file, and each row's cells in the non-standard columns.
    columns: tuple[str, ...] = ()
    extra_cells: tuple[tuple[str, ...], ...] = ()
    # The rows of a CoNLL 2005 or 2012 file without their argument columns, and whether that file
    # abbreviates roles (A0 for ARG0).
    bracket_rows: tuple[tuple[str, ...], ...] = ()
    has_short_roles: bool = False
    # The sentence's exact text in its file, which is written back if nothing has changed. Copying a
    # sentence resets this to None, so it is never out of date.
    source: str | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence's words and its layers. A layer is a graph, or a label for each word.

    `edges` is the main graph. It joins two words, or the root and a word, and never an empty node.
    `text` is the untokenised sentence, which starts at character `offset` of its document. `path`,
    `line` and `format` say where the sentence was read from.
    """

    tokens: tuple[Token, ...]
    edges: tuple[Edge, ...] = ()
    id: str | None = None
    path: str | None = None
    line: int | None = None
    format: str | None = None
    text: str | None = None
    offset: int = 0
    # The other fields of the JSON or CSV record whose text held the sentence.
    record: dict[str, Any] | None = field(default=None, hash=False)
    # The layers other than `edges` and the tokens' own columns.
    layers: Mapping[str, Layer] = field(default_factory=dict, hash=False)
    extras: Extras = Extras()
    page: int | None = None  # of a PDF, where `line` counts from the top of that page

    def __post_init__(self) -> None:
        if self.extras.source is not None:  # this is a copy, which may differ from the file
            object.__setattr__(self, "extras", replace(self.extras, source=None))

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        words = " ".join(self.forms)
        shown = words if len(words) <= 50 else f"{words[:49]}…"
        name = f" {self.id[:40]}" if self.id else ""
        return f"<Sentence{name}: {shown!r}, words={len(self)}, edges={len(self.edges)}>"

    @property
    def forms(self) -> list[str]:
        return [token.form for token in self.tokens]

    @property
    def tops(self) -> list[int]:
        return [edge.dependent for edge in self.edges if edge.head == ROOT]

    @property
    def predicate_positions(self) -> set[int]:
        """The words whose PRED is `+`: the heads of edges, and any others that the file marks."""
        sources = {edge.head for edge in self.edges if edge.head != ROOT}
        return sources.union(self.extras.bare_predicates)

    @property
    def place(self) -> str:
        """The sentence's file and line, or else its id or first words, for use in messages."""
        if self.path is not None:
            return f"{self.path}, page {self.page}" if self.page else f"{self.path}:{self.line}"
        return f"sentence {self.id or ' '.join(self.forms[:5])[:60]!r}"

    def written_tokens(self) -> Iterator[WrittenToken]:
        """Each multiword token, and each word that is in none, from left to right."""
        multiwords = {}
        for _, row in self.extras.extra_rows:
            if (found := _RANGE.match(row)) and int(found[1]) < int(found[2]) <= len(self):
                _, form, *_, misc = row.split("\t")
                positions = range(int(found[1]), int(found[2]) + 1)
                multiwords[positions.start] = WrittenToken(form, positions, misc)
        stop = 1
        for word, token in enumerate(self.tokens, start=1):
            if word == stop:
                own = multiwords.get(word)
                yield (own := own or WrittenToken(token.form, range(word, word + 1), token.misc))
                stop = own.positions.stop

    def layer(self, name: str) -> Any:
        """A graph's edges, or a label for each word. None if the sentence lacks that layer."""
        if name not in COLUMNS:
            return self.edges if name == GRAPH else self.layers.get(name)
        labels = tuple(map(attrgetter(COLUMNS[name]), self.tokens))
        return labels if any(labels) else None

    def with_layer(self, name: str, layer: Iterable[Any] | None) -> "Sentence":
        """A copy with these edges, or these labels on its words. None removes the layer."""
        if name == GRAPH:
            return self.with_graph(layer or ())
        if layer is None and name not in COLUMNS:
            return replace(self, layers={k: v for k, v in self.layers.items() if k != name})
        items: tuple[Any, ...] = (None,) * len(self) if layer is None else tuple(layer)
        if len(items) != len(self) and (name in COLUMNS or not is_graph(items)):
            raise SdpError(
                f"{self.place}: the layer '{name}' has {len(items)} labels for {len(self)} words. "
                "Give one for each word, with None where it has none."
            )
        if name not in COLUMNS:
            return replace(self, layers={**self.layers, name: items})
        columns = dict(zip(Token._fields, zip(*self.tokens, strict=True), strict=False))
        rows = zip(*(columns | {COLUMNS[name]: items}).values(), strict=True)
        return replace(self, tokens=tuple(map(Token._make, rows)))

    def with_graph(self, edges: Iterable[Edge]) -> "Sentence":
        """A copy with only these edges. All else is kept."""
        extras = self.extras
        if extras.empty_node_edges or extras.bare_predicates:
            extras = replace(extras, empty_node_edges=(), bare_predicates=())
        return replace(self, edges=tuple(edges), extras=extras)

    def with_extras(self, **changes: Any) -> "Sentence":
        return replace(self, extras=replace(self.extras, **changes))

    def predicates(self, *, all: bool = False) -> "list[Predicate]":
        """Who did what to whom, and whether it happened.

        With `all`, the list also has the predicates that only describe something.
        """
        from sdp_gnn.models.events.finding import find_predicates

        return find_predicates(self, all=all)

    def _repr_svg_(self) -> str | None:
        """What a notebook shows."""
        from sdp_gnn.viz.graphs import sentence_svg

        return sentence_svg(self)

    def to_dict(self) -> dict[str, Any]:
        """The whole sentence as plain JSON values. Empty fields are left out."""
        from sdp_gnn.data_utils.sentence_dicts import to_dict

        return to_dict(self)

    @staticmethod
    def from_dict(values: Mapping[str, Any]) -> "Sentence":
        """The inverse of `to_dict`. Only `tokens`, each with its `form`, is needed."""
        from sdp_gnn.data_utils.sentence_dicts import from_dict

        return from_dict(values)

    def to_networkx(self) -> "networkx.MultiDiGraph":
        """Nodes are positions, with the root at 0; edges have `label` and `probability`."""
        import networkx

        graph = networkx.MultiDiGraph(id=self.id)
        graph.add_node(ROOT, form="ROOT")
        tops = set(self.tops)
        for position, token in enumerate(self.tokens, start=1):
            columns = {name: getattr(token, name) for name in ("form", "lemma", "tag", "frame")}
            graph.add_node(position, **columns, top=position in tops)
        for head, dependent, label, probability in self.edges:
            graph.add_edge(head, dependent, label=label, probability=probability)
        return graph


def has_column(sentences: Iterable[Sentence], column: str) -> bool:
    """Whether the corpus fills this field of `Token` for any word.

    MRP files may give tags and lemmas only for the words that are in the graph. A model would learn
    the graph from such a column, so it counts as absent.
    """
    found = False
    for sentence in sentences:
        filled = [getattr(token, column) is not None for token in sentence.tokens]
        if sentence.format == "mrp" and column != "frame" and any(filled) and not all(filled):
            return False
        found = found or any(filled)
    return found


def tree_edges(sentence: Sentence) -> list[Edge]:
    """An edge for each word whose HEAD names the root or another word."""
    positions = {str(position): position for position in range(len(sentence) + 1)}
    return [
        Edge(head, word, token.tree_label or UNSPECIFIED)
        for word, token in enumerate(sentence.tokens, start=1)
        if (head := positions.get(token.tree_head or "", word)) != word
    ]
