"""A segmenter that classifies the gap after each atom as inside a word, the end of a word or the
end of a sentence."""

from bisect import bisect, bisect_left
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from sdp_gnn.data_utils.codecs.words import CharSpan, forms
from sdp_gnn.data_utils.documents.segments import Segment
from sdp_gnn.models.segmenter import layout
from sdp_gnn.models.segmenter.base import Arrays, pack
from sdp_gnn.models.segmenter.by_paragraph import is_wrapped, mend_paragraph, paragraphs
from sdp_gnn.models.segmenter.expansions import Expansion
from sdp_gnn.models.segmenter.features import SPACED, TOUCHING, Atoms, FeatureIndex
from sdp_gnn.models.segmenter.mending import mend

JOIN, WORD_END, SENTENCE_END, FURNITURE = range(4)
N_GAP_CLASSES = 3  # without FURNITURE, which ends such a line, and is learned only with layouts
_MOST_HEADS = 3  # lines of furniture at the top of a page, or at its foot


class Network:
    """The trained network in numpy: summed feature vectors, then dilated convolutions."""

    def __init__(self, arrays: Arrays, dilations: list[int]) -> None:
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        # The input layer is linear, so it is applied to the table once.
        self.table = (weights["table"] * weights["table.scale"]) @ weights["input.weight"]
        self.bias = weights["input.bias"]
        self.output = weights["output.weight"], weights["output.bias"]
        self.layers = [
            (dilation, weights[f"layers.{index}.weight"], weights[f"layers.{index}.bias"])
            for index, dilation in enumerate(dilations)
        ]
        self.margin = max(dilations)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """[atoms, features] -> [atoms, gap classes + expansions]"""
        n, margin = len(features), self.margin
        padded = np.zeros((n + 2 * margin, len(self.bias)), np.float32)
        hidden = padded[margin : margin + n]
        np.add(self.table.take(features.T, axis=0).sum(0), self.bias, out=hidden)
        for dilation, weight, bias in self.layers:
            # h_i += relu(W [h_(i-d); h_i; h_(i+d)] + b)
            left, right = padded[margin - dilation :], padded[margin + dilation :]
            update = np.concatenate((left[:n], hidden, right[:n]), axis=1) @ weight
            update += bias
            hidden += np.maximum(update, 0, out=update)
        return hidden @ self.output[0] + self.output[1]


class LearnedSegmenter:
    """Splits text with a trained network. The header of its file lists the `features`, the
    `expansions` and the network's `dilations`.

    Two atoms may join across a space only if the header's `spaced` lists their pair of shapes. With
    `respell`, typesetting is undone, and quotes and dashes get the spelling of the DM corpora.
    Without it, the words reproduce the text exactly, as a treebank's do. With `layouts`, the
    network has learned from whole documents, and a sentence may go on across blank lines and
    furniture.
    """

    def __init__(self, header: dict[str, Any], arrays: Arrays) -> None:
        self._header, self._arrays = header, arrays
        self._index = FeatureIndex(header["features"])
        self._network = Network(arrays, header["dilations"])
        self._expansions = [Expansion(*fields) for fields in header["expansions"]]
        self._spaced = {tuple(pair) for pair in header["spaced"]}
        self.is_verbatim = not header["respell"]
        self._knows_layouts = header.get("layouts", False)

    def __reduce__(self) -> tuple[Any, ...]:
        return LearnedSegmenter, (self._header, self._arrays)

    def to_bytes(self) -> bytes:
        return pack(self._header, self._arrays)

    def split(self, text: str) -> list[Segment]:
        if self._knows_layouts:
            return self._split_document(text)
        segments = []
        for start, end in paragraphs(text):
            own = text[start:end]
            own, places = (own, range(len(own))) if self.is_verbatim else mend_paragraph(own)
            segments += _placed(self._split_plain(own), places, start)
        return segments

    def _split_plain(self, text: str) -> list[Segment]:
        atoms = Atoms(text)
        return self._decide(atoms, self._network(self._index(atoms))) if atoms.spans else []

    def _split_document(self, text: str) -> list[Segment]:
        """Clear the furniture from the pages' edges inwards, and split what is left. Furniture that
        interrupts no sentence is then split by itself."""
        plain, furniture = layout.without_furniture(text)
        for n_left in range(_MOST_HEADS, -1, -1):
            (mended, places), (breaks, doubtful) = mend(plain), layout.layout_features(plain)
            breaks = {bisect_left(places, end): gap for end, gap in breaks.items()}
            atoms, found = Atoms(mended, breaks), []
            scores = self._network(self._index(atoms))
            for line, least in layout.odds_to_clear(plain, doubtful).items():
                n = bisect_left(atoms.spans, (bisect_left(places, line[1]),))
                if n and scores[n - 1, FURNITURE] - scores[n - 1, :FURNITURE].max() > least:
                    found.append(line)
            if not (found and n_left):
                break
            plain, furniture = layout.cleared(plain, found), furniture + found
        for end, gap in breaks.items():
            n = bisect_left(atoms.spans, (end,))
            if 0 < n < len(atoms.spans) and atoms.gaps[n - 1] is gap:  # else it was mended away
                scores[n - 1, SENTENCE_END] += layout.odds_to_go_on(gap, atoms.forms[n][0])
        segments = _placed(self._decide(atoms, scores), places) if atoms.spans else []
        edges = [edge for _, spans, _ in segments for edge in (spans[0][0], spans[-1][1])]
        for start, end in furniture:
            if bisect(edges, start) % 2 == 0:
                own, places = mend(text[start:end])
                segments += _placed(self._split_plain(own), places, start)
        return sorted(segments, key=lambda segment: segment.spans[0])

    def _classes(self, atoms: Atoms, scores: np.ndarray) -> np.ndarray:
        """The class of the gap after each atom."""
        return scores[:, :N_GAP_CLASSES].argmax(1)

    def _decide(self, atoms: Atoms, scores: np.ndarray) -> list[Segment]:
        """The sentences, given `scores` [atoms, gap classes + expansions]."""
        classes, gaps = self._classes(atoms, scores), atoms.gaps
        classes[-1] = SENTENCE_END
        expansion_scores = scores[:, N_GAP_CLASSES + self._knows_layouts :]
        expands = expansion_scores.argmax(1)

        segments: list[Segment] = []
        spans: list[CharSpan] = []
        expanded: dict[int, np.ndarray] = {}
        pieces, done = list(atoms.spans), 0
        # Most atoms are plain words, which are copied in runs.
        for index in np.logical_or(classes != WORD_END, expands).nonzero()[0].tolist():
            spans += pieces[done : index + 1]
            gap, done = classes.item(index), index + 1
            if gap == JOIN and (gaps[index] is TOUCHING or atoms.shapes(index) in self._spaced):
                pieces[done] = spans.pop()[0], pieces[done][1]
                continue
            if expands[index]:
                expanded[len(spans) - 1] = expansion_scores[index]
            if gap == SENTENCE_END and not self._goes_on(atoms, spans, index):
                segments.append(self._segment(atoms.text, spans, expanded))
                spans, expanded = [], {}
        return segments

    def _goes_on(self, atoms: Atoms, tokens: list[CharSpan], last: int) -> bool:
        """Whether a rule cancels a predicted sentence end. In the DM corpora, a colon inside a line
        ends no sentence."""
        outlined, gap = atoms.outlined, atoms.gaps[last]
        is_colon = not self.is_verbatim and gap is SPACED and outlined[slice(*tokens[-1])] == ":"
        return is_colon or (not self._knows_layouts and is_wrapped(outlined, tokens, gap))

    def _segment(
        self, text: str, tokens: list[CharSpan], expanded: dict[int, np.ndarray]
    ) -> Segment:
        """Build a sentence from its tokens. `expanded` has the expansion scores of each token that
        seems to hold several words. The best one that fits splits it, unless class 0 is better."""
        words, spans, multiwords = [text[start:end] for start, end in tokens], list(tokens), []
        for index, scores in expanded.items():
            first = index + len(spans) - len(tokens)
            for choice in takewhile(bool, np.argsort(-scores, kind="stable").tolist()):
                expansion = self._expansions[choice - 1]
                if parts := expansion.apply(words[first], spans[first][0]):
                    words[first : first + 1], spans[first : first + 1] = parts
                    if expansion.is_multiword:
                        multiwords.append((first, first + len(parts[0]) - 1))
                    break
        if not self.is_verbatim:
            words = forms(text, spans)
        elif self._spaced:
            words = [" ".join(word.split()) for word in words]
        return Segment(words, spans, multiwords)


def _placed(segments: list[Segment], places: Sequence[int], offset: int = 0) -> list[Segment]:
    """Move the spans from a mended text to the characters that it came from."""
    if isinstance(places, range) and not offset:
        return segments
    return [
        x._replace(spans=[(offset + places[a], offset + places[b - 1] + 1) for a, b in x.spans])
        for x in segments
    ]
