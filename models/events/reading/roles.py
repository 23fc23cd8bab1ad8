"""A predicate's arguments and modifiers from PropBank's spans, with DM's heads and numbering.

PropBank numbers roles verb by verb: the subject of "rise" is its ARG1, and that of "buy" its
ARG0. Our ARG1 is always the subject of the active voice.
"""

from collections.abc import Iterator, Sequence

from sdp_gnn.data_utils.spans import Span
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.arguments import MARKERS, EdgeReader, Sketch
from sdp_gnn.models.events.reading.circumstances import marked_role
from sdp_gnn.models.events.reading.clauses import Clause
from sdp_gnn.models.events.reading.graph import PHRASAL
from sdp_gnn.models.events.reading.lemmas import lexicon
from sdp_gnn.models.events.reading.phrases import balanced, particle
from sdp_gnn.models.events.reading.selection import is_phrase
from sdp_gnn.models.events.results import MODIFIER_ROLES, ROLES, Argument

_ROLE_OF_LABEL = {
    **{"ARGM-TMP": "when", "ARGM-LOC": "where", "ARGM-MNR": "how", "ARGM-COM": "with"},
    **{"ARGM-CAU": "why", "ARGM-PRP": "why"},
}
_MARKER_STARTS = {marker.split()[0] for marker in MARKERS}
_PUNCTUATION = english.word_set(", . ; : ! ? - -- – — \" “ ” `` '' ( ) -lrb- -rrb-")


class RoleReader:
    def __init__(self, edges: EdgeReader, word: int, sense: str | None) -> None:
        self.edges, self.graph, self.word = edges, edges.graph, word
        self.ruled = edges.sketches(word)  # what DM's edges give for the same predicate
        self.particle = particle(self.graph, word)
        self.meanings = lexicon().meanings.get(sense or "", {})

    def phrases(self, spans: Sequence[Span]) -> list[Argument]:
        spans = [self._trimmed(s) for s in spans if is_phrase(s) and not self._is_of_verb(s)]
        # A model may give two spans the same label. Prefer the one that DM's edges confirm, and
        # then the more probable one.
        numbered = [span for span in spans if "ARGM" not in span.label]
        numbered.sort(key=lambda span: (span.label, bool(self._match(span)), span.probability or 0))
        roles = self._numbered({span.label: span for span in numbered})
        found: list[Argument] = []
        for span in spans:
            found += self._phrases(span, roles.get(span) or self._circumstance(span))
        return found + self._missed(spans, {phrase.role for phrase in found})

    def _is_of_verb(self, span: Span) -> bool:
        """Whether the span holds the predicate, or is only its particle or stranded preposition.
        PropBank makes the "to" of "it was referred to" a second piece of the argument."""
        is_stranded = span.label[:2] == "C-" and self.graph.tags[span.end] in ("IN", "TO")
        is_lone = span.start == span.end and (is_stranded or span.end == self.particle)
        return is_lone or span.start <= self.word <= span.end

    def _missed(self, spans: list[Span], taken: set[str]) -> list[Argument]:
        """The phrases that DM's edges give and the spans lack, such as the doer of a gerund."""
        return [
            self.edges.phrase(self.word, one)
            for one in self.ruled
            if one.role not in taken and one.role != "other"
            if not any(span.start <= one.position <= span.end for span in spans)
        ]

    def _numbered(self, by_label: dict[str, Span]) -> dict[Span, str]:
        """Our role for each numbered span that is not better taken as a modifier. They come in the
        order of their labels, so that a second piece, C-ARG1, follows its first."""
        doer = next(filter(self._is_doer, by_label.values()), None)
        roles = {doer.label: "ARG1"} if doer else {}
        waiting = []
        for label, span in by_label.items():
            if span is doer:
                continue
            ruled, first_piece = self._match(span), roles.get(label.removeprefix("C-"), "ARG1")
            if first_piece != "ARG1" and self.graph.words[span.start] != "to":
                roles[label] = first_piece  # "It sold, he said, in May"
            elif ruled and ruled.role in ROLES[1:] and ruled.role not in roles.values():
                roles[label] = ruled.role
            elif not self._is_circumstance(span, ruled):
                waiting.append(label)
        for label in waiting:
            roles[label] = next((x for x in ROLES[1:] if x not in roles.values()), ROLES[-1])
        return {by_label[label]: role for label, role in roles.items()}

    def _is_doer(self, span: Span) -> bool:
        if span.label in ("ARG0", "ARGA"):
            return True
        if self.edges.kinds[self.word] == "noun":  # "the arrival of the train"
            return bool(self.meanings) and span.label == min(self.meanings)
        if (ruled := self._match(span)) and ruled.role in ROLES:
            is_clause = self.edges.is_clause(ruled.position)
            return ruled.role == "ARG1" and (span.end < self.word or not is_clause)
        clause = Clause(self.graph, self.word)
        is_object = clause.is_passive() or (
            "to" in clause.leading_words() and "ARG0" in self.meanings
        )
        return span.end < self.word and not is_object

    def _is_circumstance(self, span: Span, ruled: Sketch | None) -> bool:
        """Whether a numbered argument is better shown as a modifier, like "to Rome" after "fly"."""
        if ruled and ruled.role in ROLES:
            return False
        if span.label == "ARG1":
            is_verb = self.edges.kinds[self.word] == "verb"
            return is_verb and ruled is not None and ruled.role in ("where", "when")
        is_thing = self.graph.kinds[self._head(span)] in PHRASAL
        is_adverb = ruled is not None and ruled.role in ("where", "when", "how")
        return is_thing and (is_adverb or self._marker(span) not in (None, "of", "that"))

    def _circumstance(self, span: Span) -> str:
        marker, ruled = self._marker(span), self._match(span)
        role = marked_role(self.graph, self.word, marker, self._head(span)) if marker else "other"
        if ruled and ruled.role in MODIFIER_ROLES:
            role = ruled.role
        if role == "if" or (role == "with" and span.label == "ARGM-MNR"):
            return role
        if span.label in _ROLE_OF_LABEL:
            return _ROLE_OF_LABEL[span.label]
        if span.label in ("ARGM-ADV", "ARGM-ADJ", "ARGM-EXT", "ARGM-PRD") or role == "when":
            return "other"
        return role

    def _phrases(self, span: Span, role: str) -> Iterator[Argument]:
        marker, head = self._marker(span), self._head(span)
        parts = [(head, span.start, span.end)]
        if role in ROLES:
            ruled = self._match(span)
            # "On the mat" after "put" keeps its preposition, and an infinitive its "to".
            is_infinitive = marker == "to" and self.graph.kinds[head] == "verb"
            is_kept = is_infinitive or (ruled and ruled.role in ROLES and ruled.marker)
            first = span.start + (0 if is_kept or not marker else len(marker.split()))
            marker = None if is_infinitive else marker
            parts = list(self._conjuncts(max(head, first), first, span.end))
        for word, first, last in parts:
            yield self.edges.quoted(
                role,
                word,
                *balanced(self.graph, first, last),
                probability=span.probability,
                marker=marker,
                label=span.label,
                meaning=self.meanings.get(span.label.removeprefix("C-")),
            )

    def _conjuncts(self, head: int, first: int, last: int) -> Iterator[tuple[int, int, int]]:
        """The head, first word and last word of each conjunct in a span. A denied conjunct, such as
        the jam in "tea, not jam", is left out."""
        graph, is_meant = self.graph, True

        def separates(word: int) -> bool:
            return graph.is_loose(word) and graph.words[word] in english.WORDS["separators"]

        while graph.coordinations and head < last:
            edges = (edge for top in graph.upwards(head) for edge in self.edges.splits(top))
            if not (edge := next((e for e in edges if head < e.dependent <= last), None)):
                break
            start = max(graph.firsts[edge.dependent], head + 1)
            while graph.is_loose(start - 1) and not separates(start - 1) and start - 1 > head:
                start -= 1
            end = start - 1
            while separates(end) and end > head:
                end -= 1
            following = graph.downwards(edge.dependent)[-1]
            if end == start - 1 or not start <= following <= last:
                break
            if is_meant:
                is_paired = graph.words[first] in ("both", "neither") and first < head
                yield head, first + is_paired, end
            head, first, is_meant = following, start, not self.edges.is_denied(edge)
        if is_meant:
            yield head, first, last

    def _trimmed(self, span: Span) -> Span:
        """The span without punctuation at its ends, and under a noun without a possessive "'s"."""
        words, (first, last) = self.graph.words, (span.start, span.end)
        while first < last and words[first] in _PUNCTUATION:
            first += 1
        endings = ("'s", "'") if self.edges.kinds[self.word] == "noun" else ()
        while first < last and (words[last] in _PUNCTUATION or words[last] in endings):
            last -= 1
        return Span(span.predicate, first, last, span.label, span.probability)

    def _match(self, span: Span) -> Sketch | None:
        """The phrase from DM's edges whose head lies in the span, if any."""
        for one in self.ruled:
            if span.start <= one.position <= span.end:
                return one
        return None

    def _marker(self, span: Span) -> str | None:
        """The preposition or conjunction that opens the span, if any. The "about" of "about ten"
        and the "that" of "that car" do not count."""
        graph = self.graph
        if graph.words[span.start] not in _MARKER_STARTS:
            return None
        for end in range(min(span.start + 3, span.end), span.start, -1):
            if (marker := " ".join(graph.words[span.start : end])) in MARKERS:
                is_other = graph.frames[span.start] == "x:e-u" or graph.tags[span.start] == "WDT"
                is_marker = graph.is_loose(span.start) or graph.kinds[end - 1] == "preposition"
                return marker if is_marker and not is_other else None
        return None

    def _head(self, span: Span) -> int:
        if ruled := self._match(span):
            return ruled.position
        graph, inside = self.graph, range(span.start, span.end + 1)
        words = [word for word in inside if not graph.is_loose(word)] or [span.end]
        head = min(reversed(words), key=graph.depths.__getitem__)
        complement = graph.edge(head, "ARG2") if graph.kinds[head] == "preposition" else None
        below = graph.downwards(complement.dependent if complement else head)[-1]
        return below if below in inside else head
