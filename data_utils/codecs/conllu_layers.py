"""A sentence's other layers in CoNLL-U's MISC.

`Label:senses=buy.01` and `Number:factuality=2.5` label a word. `Graph:roles=0:root,5:S-ARG1` lists
the edges into it, and `GraphProb:roles=0.99,0.87` their probabilities.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from sdp_gnn.data_utils.codecs.blocks import EMPTY, Block, probability
from sdp_gnn.data_utils.sentence import COLUMNS, GRAPH, Edge, Layer, Sentence, is_graph

_ITEM = re.compile(r"\s*(label|number|graph|graphprob)\s*:\s*+([^=|]+)=([^|]*)", re.IGNORECASE)
# This comment lists the empty layers. An empty layer is not the same as a missing one: it can say,
# for example, that a sentence is known to have no predicates.
_EMPTY_LAYERS = re.compile(r"#\s*empty_layers\s*=(.*)")


class LayerReader:
    """Gathers a sentence's layers from the items of its words' MISC."""

    def __init__(self, block: Block, positions: dict[str, int]) -> None:
        self._block, self._positions = block, positions
        self._graphs: dict[str, list[Edge]] = {}
        self._labels: dict[str, dict[int, str | float]] = {}
        self.other_comments = [x for x in block.comments if not _EMPTY_LAYERS.fullmatch(x)]
        for found in filter(None, map(_EMPTY_LAYERS.fullmatch, block.comments)):
            for kind, _, name in (item.partition(":") for item in found[1].split()):
                if kind == "Graph":
                    self._graphs[unquote(name)] = []
                else:
                    self._labels[unquote(name)] = {}

    def take(self, row: int, word: int, items: list[str]) -> list[str]:
        """Read those items of a word's MISC that belong to layers, and return the others."""
        found = {item: _ITEM.fullmatch(item) for item in items}
        own = list(filter(None, map(found.get, items)))
        texts = {(x[1].lower(), unquote(x[2].rstrip())): x[3].strip() for x in own}
        if len(texts) < len(own):
            self._block.fault(row, "MISC names a layer twice. Keep one.")
        for (kind, name), text in texts.items():
            others = self._labels if kind.startswith("graph") else self._graphs
            try:
                if name == GRAPH or name in COLUMNS or name in others:
                    raise ValueError("has the name of another layer. Rename it")
                if kind == "graph":
                    edges = self._edges(word, text, texts.get(("graphprob", name)))
                    self._graphs.setdefault(name, []).extend(edges)
                elif kind != "graphprob":
                    label = unquote(text) if kind == "label" else _number(text)
                    self._labels.setdefault(name, {})[word] = label
            except ValueError as error:
                self._block.fault(row, f"the layer {name[:30]!r} in MISC {error}.")
        return [item for item in items if not found[item]]

    def layers(self, n_words: int) -> dict[str, Layer]:
        words = range(1, n_words + 1)
        layers: dict[str, Layer] = {name: tuple(edges) for name, edges in self._graphs.items()}
        return layers | {name: tuple(map(own.get, words)) for name, own in self._labels.items()}

    def _edges(self, word: int, text: str, numbers: str | None) -> Iterator[Edge]:
        items = text.split(",")
        if (chances := read_probabilities(numbers, len(items))) is None:
            raise ValueError("needs a number from 0 to 1 per edge in GraphProb. Mend or remove it")
        for item, chance in zip(items, chances, strict=True):
            source, colon, label = item.strip().partition(":")
            if not colon or source not in self._positions:
                raise ValueError(f"has {item[:30]!r}. Write a word's id or 0, a colon and a label")
            yield Edge(self._positions[source], word, unquote(label), chance)


def _number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise ValueError(f"has {text[:30]!r} as a number. Write it like -2.5, or use Label:")


def layer_items(sentence: Sentence, probabilities: bool) -> tuple[dict[int, list[str]], list[str]]:
    """The items for each word's MISC, and the comment that names the empty layers, if any."""
    items: dict[int, list[str]] = defaultdict(list)
    empty = []
    layer: Any
    for name, layer in sorted(sentence.layers.items()):
        name = _escape(name)
        if all(item is None for item in layer):
            empty.append(f"{'Label' if layer else 'Graph'}:{name}")
        elif is_graph(layer):
            for word in {edge.dependent for edge in layer}:
                edges = [edge for edge in layer if edge.dependent == word]
                listed = ",".join(f"{edge.head}:{_escape(edge.label)}" for edge in edges)
                items[word].append(f"Graph:{name}={listed}")
                if probabilities and (numbers := listed_probabilities(edges)):
                    items[word].append(f"GraphProb:{name}={numbers}")
        else:
            for word, label in enumerate(layer, start=1):
                if isinstance(label, str):
                    items[word].append(f"Label:{name}={_escape(label)}")
                elif label is not None and not math.isnan(label):  # a data frame's missing value
                    items[word].append(f"Number:{name}={float(label)}")
    return items, [f"# empty_layers = {' '.join(empty)}"] if empty else []


def listed_probabilities(edges: Sequence[tuple[int, int, str, float | None]]) -> str | None:
    if all(edge[3] is None for edge in edges):
        return None
    return ",".join(EMPTY if edge[3] is None else f"{edge[3]:.4f}" for edge in edges)


def read_probabilities(text: str | None, n_edges: int) -> list[float | None] | None:
    """The inverse of `listed_probabilities`. None if the text does not fit the edges."""
    if text is None:
        return [None] * n_edges
    chances = list(map(probability, cells := text.split(",")))
    return chances if len(cells) == n_edges and chances.count(None) == cells.count(EMPTY) else None


def _escape(text: str) -> str:
    return re.sub(r"[%|,=\s\0]", lambda found: quote(found[0]), text)
