"""What a picture of graphs shows, in any format: edges or spans, each judged against gold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, NamedTuple, get_args

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import ROOT, Sentence
from sdp_gnn.data_utils.spans import ROLES, SENSES, find_spans, has_spans, loose_ends
from sdp_gnn.viz.text import edge_label, visible

MAX_WORDS = 500
MAX_EDGES = 1000
WIDTH = 12.0  # in inches; a wider picture is broken into lines

Kind = Literal["correct", "missing", "extra", "mislabelled"]
Crop = tuple[int, int]  # the first and the last word to show
_Place = tuple[int, int, int | None]  # a verdict's head, dependent and end


class Verdict(NamedTuple):
    """An edge or span of the gold or the system's graph, with its label in each of them.

    A label is None if that graph lacks the edge or span. For an edge, `end` is None. For a span,
    `head` is the predicate, and the words run from `dependent` to `end`. A predicate itself is a
    one-word span whose head is the root and whose label is its sense.
    """

    head: int
    dependent: int
    gold_label: str | None
    system_label: str | None
    end: int | None = None

    @property
    def kind(self) -> Kind:
        if self.system_label is None:
            return "missing"
        if self.gold_label is None:
            return "extra"
        return "correct" if self.gold_label == self.system_label else "mislabelled"

    @property
    def text(self) -> str:
        gold = edge_label(self.head, self.gold_label or "")
        system = edge_label(self.head, self.system_label or "")
        return {
            "correct": system,
            "missing": f"− {gold}",
            "extra": f"+ {system}",
            "mislabelled": f"{system} ≠ {gold}",
        }[self.kind]

    def touches(self, words: range) -> bool:
        if self.end is None:
            return self.head in words or self.dependent in words
        return self.dependent < words.stop and words.start <= self.end


@dataclass(eq=False)
class Arc:
    """The part of an edge that is on one line. Its ends are columns, and a top's head is None.

    A line of n words has n + 2 columns. Columns 0 and n + 1 are the margins, where the edges to
    words that are not on the line end. Gap g lies between columns g and g + 1.
    """

    verdict: Verdict
    head: int | None
    dependent: int
    text: str  # names the word of an end that is in a margin, as in "ARG2 to staff (6)"
    level: int = 0

    @property
    def gaps(self) -> range:
        """The gaps that it spans. A self-loop has its label in the gap after its word."""
        if self.head is None:
            return range(0)
        left, right = sorted((self.head, self.dependent))
        return range(left, max(right, left + 1))


class Panel(NamedTuple):
    """One graph over some words of its sentence. The last three fields highlight parts of it."""

    title: str
    sentence: Sentence
    words: range
    verdicts: list[Verdict]
    is_spans: bool
    pens: Mapping[tuple[int, int], str] = {}  # by head and dependent
    looks: Mapping[int, dict[str, Any]] = {}  # by word: keyword arguments of `Canvas.text`
    notes: Mapping[int, str] = {}  # by word: the text to show in place of its number

    def pen(self, verdict: Verdict) -> str:
        return self.pens.get(verdict[:2], verdict.kind)

    def arcs(self, words: range, name: Callable[[Sentence, int], str]) -> list[Arc]:
        """The edges over these words, each just above the shorter ones under it. Tops are above
        all, and a word's several tops are stacked. `name` names a word that is not among them."""

        def column(word: int) -> int:
            return min(max(word - words.start + 1, 0), len(words) + 1)

        arcs, heights, n_tops = [], [0] * (len(words) + 1), Counter[int]()
        for edge in (edge for edge in self.verdicts if edge.touches(words)):
            joiner, far = ("from", edge.head) if edge.dependent in words else ("to", edge.dependent)
            beyond = "" if far == ROOT or far in words else f" {joiner} {name(self.sentence, far)}"
            head = None if edge.head == ROOT else column(edge.head)
            arcs.append(Arc(edge, head, column(edge.dependent), edge.text + beyond))
        for arc in sorted(arcs, key=lambda x: (not x.gaps, len(x.gaps), x.head != x.dependent)):
            if arc.head is None:
                n_tops[arc.dependent] += 1
                arc.level = max(1, *heights) + n_tops[arc.dependent]
            else:
                arc.level = 1 + max(heights[gap] for gap in arc.gaps)
                heights[arc.gaps.start : arc.gaps.stop] = [arc.level] * len(arc.gaps)
        return arcs

    def span_rows(self, words: range) -> list[list[list[Verdict]]]:
        """For each predicate, its spans over these words, in rows within which none overlap."""
        groups: defaultdict[int, list[list[Verdict]]] = defaultdict(list)
        shown = (verdict for verdict in self.verdicts if verdict.touches(words))
        for span in sorted(shown, key=lambda span: (span.head != ROOT, span.kind == "missing")):
            rows, own = groups[span.head or span.dependent], covered(span, words)
            free = (row for row in rows if not any(other.touches(own) for other in row))
            if (row := next(free, None)) is None:
                rows.append(row := [])
            row.append(span)
        return [groups[predicate] for predicate in sorted(groups)]

    def span_text(self, span: Verdict, words: range) -> str:
        """A span's label, with signs of what lies outside `words`."""
        before = "… " * (span.dependent < words.start)
        after = " …" * ((span.end or 0) >= words.stop)
        if span.head != ROOT and span.head not in words:
            after = f" of {word_name(self.sentence, span.head)}{after}"
        return before + span.text + after


def covered(span: Verdict, words: range) -> range:
    """The words of the span that are among `words`."""
    return range(max(span.dependent, words.start), min((span.end or 0) + 1, words.stop))


def word_name(sentence: Sentence, position: int) -> str:
    return f"{visible(sentence.tokens[position - 1].form)} ({position})" if position else "ROOT"


def sentence_panel(sentence: Sentence, gold: Sentence | None, words: Crop | None) -> Panel:
    if gold is None:
        return case_panels(sentence, {}, "", words)[0]
    return case_panels(gold, {"Against gold": sentence}, "", words)[1]


def case_panels(
    gold: Sentence, systems: Mapping[str, Sentence], gold_name: str, words: Crop | None
) -> list[Panel]:
    """A panel for gold, then one for each system, whose title counts its mistakes in `words`."""
    shown, is_spans = shown_words(gold, words), are_spans([gold, *systems.values()])

    def verdicts(system: Sentence) -> list[Verdict]:
        check_size(system, "edges", len(system.edges), MAX_EDGES)
        return [each for each in judge(gold, system, is_spans) if each.touches(shown)]

    panels = [Panel(visible(gold_name, 80), gold, shown, verdicts(gold), is_spans)]
    for name, system in systems.items():
        judged = verdicts(system)
        counts = Counter(verdict.kind for verdict in judged)
        summary = ", ".join(f"{counts[kind]} {kind}" for kind in get_args(Kind) if counts[kind])
        title = f"{visible(name, 80)}: {summary or 'no edges'}"
        panels.append(Panel(title, system, shown, judged, is_spans))
    return panels


def shown_words(sentence: Sentence, words: Crop | None) -> range:
    first, last = words or (1, len(sentence))
    if words and not 1 <= first <= last <= len(sentence):
        raise SdpError(
            f"{sentence.place}: there are no words {first}-{last}. "
            f"Choose them from 1 to {len(sentence)}."
        )
    return range(first, last + 1)


def check_size(sentence: Sentence, name: str, size: int, limit: int) -> None:
    if size > limit:
        raise SdpError(
            f"{sentence.place}: {size:,} {name} are too many to draw; the limit is {limit:,}. "
            f"Choose a shorter sentence{', or some of its words with --words' * (name == 'words')}."
        )


def are_spans(sentences: Sequence[Sentence]) -> bool:
    """Whether these graphs are semantic roles, to be drawn as spans.

    If any span lacks one of its ends, the graphs are drawn as edges, so that the fault is visible.
    """
    if any(loose_ends(each.edges) for each in sentences):
        return False
    # If no predicate has arguments, only the layer of senses shows that these are roles.
    return has_spans(sentences) or all(
        SENSES in each.layers and ROLES not in each.layers for each in sentences
    )


def judge(gold: Sentence, system: Sentence, is_spans: bool = False) -> list[Verdict]:
    """Compare the two graphs' edges and tops, or with `is_spans` their spans.

    Where several join the same words, those with equal labels are paired first.
    """
    require_same_words(gold, system)
    has_senses = all(any(each.layer(SENSES) or ()) for each in (gold, system) if each.tops)
    expected, found = (_labels(each, is_spans, has_senses) for each in (gold, system))
    verdicts = []
    for place in sorted(expected.keys() | found.keys()):
        correct = expected[place] & found[place]
        rest = (sorted((labels[place] - correct).elements()) for labels in (expected, found))
        both = [*((label, label) for label in correct.elements()), *zip_longest(*rest)]
        verdicts += [Verdict(place[0], place[1], wanted, got, place[2]) for wanted, got in both]
    return verdicts


def distance(first: Sentence, second: Sentence) -> int:
    """How many edges or spans must be added, removed or relabelled to turn one into the other."""
    verdicts = judge(first, second, are_spans([first, second]))
    return sum(verdict.kind != "correct" for verdict in verdicts)


def require_same_words(gold: Sentence, system: Sentence) -> None:
    for position, forms in enumerate(zip_longest(gold.forms, system.forms), start=1):
        if forms[0] != forms[1]:
            wanted, got = ("absent" if form is None else f"'{visible(form)}'" for form in forms)
            raise SdpError(
                f"{system.place}: word {position} is {got}, but {wanted} in {gold.place}. "
                "Compare graphs of the same sentence, with the same tokens."
            )


def _labels(
    sentence: Sentence, is_spans: bool, has_senses: bool
) -> defaultdict[_Place, Counter[str]]:
    labels: defaultdict[_Place, Counter[str]] = defaultdict(Counter)
    if not is_spans:
        for edge in sentence.edges:
            labels[edge.head, edge.dependent, None][edge.label] += 1
        return labels
    for top in sentence.tops:
        sense = sentence.layer(SENSES)[top - 1] if has_senses else None
        labels[ROOT, top, top][str(sense or "V")] += 1
    for span in find_spans(sentence.edges):
        labels[span.predicate, span.start, span.end][span.label] += 1
    return labels
