"""The one sentence type that every format, parser, scorer and picture shares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import networkx

ROOT = 0
TOP_LABEL = "root"


class Token(NamedTuple):
    """A word. A column that its file leaves empty is None."""

    form: str
    lemma: str | None = None
    tag: str | None = None
    frame: str | None = None


class Edge(NamedTuple):
    """A labelled edge. Words count from 1, and a top is an edge from position 0."""

    head: int
    dependent: int
    label: str
    probability: float | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words and the graph over them. `path` and `line` say where a file held them."""

    tokens: tuple[Token, ...]
    edges: tuple[Edge, ...] = ()
    id: str | None = None
    path: str | None = None
    line: int | None = None

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def forms(self) -> list[str]:
        return [token.form for token in self.tokens]

    @property
    def tops(self) -> list[int]:
        return [edge.dependent for edge in self.edges if edge.head == ROOT]

    @property
    def place(self) -> str:
        """Where the sentence stands, to begin a message with."""
        if self.path is not None:
            return f"{self.path}:{self.line}"
        return f"sentence {self.id or ' '.join(self.forms[:5])[:60]!r}"

    def with_graph(
        self,
        edges: Iterable[Edge],
        *,
        frames: Sequence[str | None] | None = None,
        tags: Sequence[str | None] | None = None,
    ) -> "Sentence":
        """A copy with these edges, and these frames and tags if given. All else is kept."""
        tokens = self.tokens
        if frames is not None:
            tokens = tuple(t._replace(frame=f) for t, f in zip(tokens, frames, strict=True))
        if tags is not None:
            tokens = tuple(t._replace(tag=tag) for t, tag in zip(tokens, tags, strict=True))
        return replace(self, tokens=tokens, edges=tuple(edges))

    def to_networkx(self) -> "networkx.MultiDiGraph":
        """Nodes are positions, with the root at 0; edges have `label` and `probability`."""
        import networkx

        graph = networkx.MultiDiGraph(id=self.id)
        graph.add_node(ROOT, form="ROOT")
        tops = set(self.tops)
        for position, token in enumerate(self.tokens, start=1):
            columns = {name: getattr(token, name) for name in ("form", "lemma", "tag", "frame")}
            graph.add_node(position, **columns, top=position in tops)
        for edge in self.edges:
            graph.add_edge(
                edge.head, edge.dependent, label=edge.label, probability=edge.probability
            )
        return graph
