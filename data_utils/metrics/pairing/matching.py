"""Pairing each gold sentence with what the system made of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import starmap
from operator import attrgetter, itemgetter

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formalisms import known_representation
from sdp_gnn.data_utils.metrics.counts import ItemPair, Matches, Pair, scored_items
from sdp_gnn.data_utils.metrics.pairing.characters import aligned_words, stretches
from sdp_gnn.data_utils.metrics.pairing.empty_nodes import collapsed
from sdp_gnn.data_utils.metrics.pairing.projection import Lengths, project
from sdp_gnn.data_utils.metrics.scorers import semeval2016
from sdp_gnn.data_utils.sentence import Edge, Extras, Sentence, Token
from sdp_gnn.data_utils.spans import ROLES, SENSES, role_edges

_NO_WORDS = {"_", "[WORD]"}  # the forms in a props file, and in a skeleton of PropBank's


@dataclass(frozen=True)
class Matching:
    """Gold and system graphs whose positions mean the same words."""

    pairs: list[Pair]
    notes: list[str]  # how the two sides were made comparable; printed under the scores
    is_2016: bool = False  # whether SemEval 2016's way of counting applies
    spans: bool = False  # whether PropBank's arguments are counted, and not their edges
    # These two are empty unless the words were aligned by span.
    segmentation: dict[str, Matches] = field(default_factory=dict)
    system_lengths: list[Lengths] = field(default_factory=list)

    def items(self) -> Iterator[ItemPair]:
        """What counts towards LF in each gold sentence, and in the system's."""
        for number, pair in enumerate(self.pairs):
            gold, system = map(semeval2016.counted, pair) if self.is_2016 else pair
            expected = scored_items(gold, spans=self.spans)
            if self.system_lengths:
                yield expected, set(self.system_lengths[number])
            else:
                yield expected, scored_items(system, spans=self.spans)

    def sentence_counts(self) -> list[Matches]:
        """The counts of each gold sentence's labelled edges and tops, or of its arguments."""
        if self.is_2016:
            return [sum(semeval2016.word_counts(*pair)["L"], Matches()) for pair in self.pairs]
        return [Matches.of(*sides) for sides in self.items()]


def lean(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The sentences with only what scoring reads. Equal words and edges are held only once."""
    edge, of_edge = cache(Edge), itemgetter(0, 1, 2)
    token = cache(lambda form, tag, frame, feats: Token(form, None, tag, frame, features=feats))
    of_token = attrgetter("form", "tag", "frame", "features")
    extras = cache(lambda *fields: Extras((), *fields))
    of_extras = attrgetter("extra_rows", "empty_node_edges", "bare_predicates")
    return [
        Sentence(
            tuple(starmap(token, map(of_token, each.tokens))),
            tuple(starmap(edge, map(of_edge, each.edges))),
            *(each.id, each.path, each.line, each.format),
            layers={name: each.layers[name] for name in (ROLES, SENSES) if name in each.layers},
            extras=extras(*of_extras(each.extras)),
        )
        for each in sentences
    ]


def match(
    gold: Iterable[Sentence],
    systems: Iterable[Iterable[Sentence]],
    *,
    by_span: bool = False,
    collapse: bool | None = None,
    representation: str | None = None,
) -> list[Matching]:
    """Match each system with the gold, all in the same way so that their figures compare.

    Words are aligned by span if asked, or if any system's differ from the gold's. Empty nodes are
    then collapsed too, unless `collapse` says otherwise.
    """
    expected, *outputs = (x if isinstance(x, list) else lean(x) for x in (gold, *systems))
    kind = representation or known_representation(expected)
    if spans := kind == "propbank":
        expected, *outputs = (
            [s.with_graph(role_edges(s)) for s in corpus] for corpus in (expected, *outputs)
        )
    by_span = by_span or not all(_same_words(expected, found) for found in outputs)
    notes = ["Words were aligned by their characters."] if by_span else []
    if any(
        sentence.extras.empty_node_edges for corpus in (expected, *outputs) for sentence in corpus
    ):
        if by_span if collapse is None else collapse:
            expected, *outputs = ([collapsed(s) for s in corpus] for corpus in (expected, *outputs))
            notes.append("Empty nodes were collapsed into paths, as in the IWPT shared tasks.")
        else:
            notes.append("Edges of empty nodes are left out; --collapse counts them as IWPT did.")
    if by_span:
        return [_by_span(expected, found, notes, spans) for found in outputs]
    is_2016 = not representation and kind != "ud" and any(s.format == "conll2016" for s in expected)
    return [
        Matching(list(zip(expected, found, strict=True)), notes, is_2016 and not spans, spans)
        for found in outputs
    ]


def _same_words(gold: Sequence[Sentence], system: Sequence[Sentence]) -> bool:
    """Whether both sides have the same words in the same sentences.

    A file with no word forms, such as a props file, cannot be aligned by characters. It counts as
    having the other side's words, and sentences of different lengths raise SdpError.
    """
    if not any(side and all({*s.forms} <= _NO_WORDS for s in side) for side in (gold, system)):
        pairs = zip(gold, system, strict=True)
        return len(gold) == len(system) and all(one.forms == other.forms for one, other in pairs)
    remedy = "A file without words must have a row for each word of the other."
    for expected, found in zip(gold, system, strict=False):
        if len(expected) != len(found):
            raise SdpError(
                f"{found.place}: this sentence has {len(found)} words, and the gold at "
                f"{expected.place} has {len(expected)}. {remedy}"
            )
    if len(gold) != len(system):
        extra = max(gold, system, key=len)[min(len(gold), len(system))]
        raise SdpError(f"{extra.place}: the other file ends before this sentence. {remedy}")
    return True


def _by_span(
    gold: list[Sentence], system: list[Sentence], notes: list[str], spans: bool
) -> Matching:
    pairs, lengths = list[Pair](), list[Lengths]()
    counts = dict.fromkeys(("Tokens", "Sentences", "Words"), Matches())
    for expected, found in stretches(gold, system):
        aligned = list(aligned_words(expected.words, found.words))
        projections = project(expected, found, aligned, spans=spans)
        pairs += zip(expected.corpus, (each.sentence() for each in projections), strict=True)
        lengths += (each.lengths for each in projections)
        counts["Tokens"] += Matches.of(expected.tokens, found.tokens)
        counts["Sentences"] += Matches.of(set(expected.sentences), set(found.sentences))
        counts["Words"] += Matches(len(expected.words), len(found.words), len(aligned))
    return Matching(pairs, notes, spans=spans, segmentation=counts, system_lengths=lengths)
