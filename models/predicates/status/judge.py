"""Each predicate's stance: passed down from the main clause, and checked by a model's rating."""

from collections.abc import Mapping

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.data_utils.spans import Proposition
from sdp_gnn.models.predicates.reading import english
from sdp_gnn.models.predicates.reading.clauses import Clause, Clauses, Link
from sdp_gnn.models.predicates.reading.lemmas import lemma
from sdp_gnn.models.predicates.status import embedding, operators
from sdp_gnn.models.predicates.status.lexicon import LISTS
from sdp_gnn.models.predicates.status.reports import find_reports
from sdp_gnn.models.predicates.status.stance import FACT, HYPOTHETICAL, REPORTED, Stance

# On It Happened's scale from -3 to 3, chosen on its dev set. A fact that a model rates below
# DOUBTED is only possible, and a guess that it rates at TRUSTED or more gives way.
DOUBTED, TRUSTED = 0.0, 1.0


class Judge:
    """A word's context is what the words above it make of it, and its conjuncts share that. Its
    stance adds its own negations, modals and adverbs."""

    def __init__(self, clauses: Clauses, propositions: Mapping[int, Proposition]) -> None:
        self.clauses, self.graph = clauses, clauses.graph
        self.ratings = self.graph.sentence.layer("factuality")
        self.spans = [  # a copula is no host: in DM the word after it is the predicate
            span
            for word, one in propositions.items()
            for span in one.spans
            if self.graph.words[word] not in english.BE and not span.start <= word <= span.end
        ]
        self.reports = find_reports(clauses, propositions)
        modals = ("shall", "must", "may") if operators.is_legal(self.graph) else ()
        self.rule = [
            word
            for word in self.graph.positions
            if self.graph.words[word] in modals and self.graph.tags[word] != "NNP"
        ][:1]
        self.contexts: dict[int, Stance] = {}
        self.stances: dict[int, Stance] = {}
        self.lenders: dict[int, list[Clause]] = {}  # whose auxiliaries serve each word
        self.main: set[int] = set()  # the main clauses
        self.orders: set[int] = set()  # the imperatives

    def stance(self, word: int) -> Stance:
        waiting: dict[int, Link | None] = {}
        above = word
        while above and above not in self.stances and above not in waiting:
            link = waiting[above] = self._link(above)
            above = link.host if link else 0
        for one, link in reversed(waiting.items()):
            clause = self.clauses[one]
            link = link if link and link.host in self.stances else None  # a cycle has no top
            if link is None or (link.kind == "conjunct" and link.host in self.main):
                self.main.add(one)
            context = self._voiced(one, self._inherited(clause, link))
            self.contexts[one] = self._conditioned(clause, context)
            self.stances[one] = self._rated(one, self._own(clause, link))
        return self.stances[word]

    def modals(self, word: int) -> tuple[str, ...]:
        words = operators.modal_words(self.lenders[word])
        return tuple(operators.modal_name(self.graph, one) for one in words)

    def _link(self, word: int) -> Link | None:
        """Where the graph has no edge to a clause, the smallest role that holds it tells."""
        link = self.clauses[word].link
        if link and (link.edge or link.kind != "adjunct"):
            return link
        around = [span for span in self.spans if span.start <= word <= span.end]
        span = min(around, key=lambda span: span.end - span.start, default=None)
        if span is None or self.graph.kinds[span.predicate] not in ("verb", "adjective"):
            return link
        if "ARGM" not in span.label:
            return Link("complement", span.predicate)
        is_marked = self.graph.words[span.start] in english.PREPOSITIONS | {"whether"}
        return Link(
            "adjunct", span.predicate, Edge(span.start, word, "ARG2") if is_marked else None
        )

    def _inherited(self, clause: Clause, link: Link | None) -> Stance:
        if link is None:
            return self._of_main_clause(clause)
        above, host, shared = (
            self.clauses[link.host],
            self.stances[link.host],
            self.contexts[link.host],
        )
        if link.kind == "conjunct":
            if clause.has_subject and self._opens_condition(above):
                return host.background().under(HYPOTHETICAL, host.cue)
            if clause.has_subject and clause.form == "that" and above.form in ("to", "ing"):
                return shared._replace(is_guess=shared.mode != FACT)  # they are unlike
            is_but = link.edge and link.edge.label == "_but_c" and shared.mode == HYPOTHETICAL
            is_apart = clause.has_subject and link.host in self.main
            is_apart &= bool(is_but) or shared.mode == "questioned"
            return self._of_main_clause(clause) if is_apart else shared
        if link.kind == "relative":
            return embedding.of_relative(clause, link.host, host)
        if link.kind == "adjunct" and (stance := embedding.of_adjunct(clause, link, host)):
            return stance
        return embedding.of_complement(clause, link, above, host)

    def _of_main_clause(self, clause: Clause) -> Stance:
        if mark := self._question_mark(clause):
            # "I have a ticket, so what do I need?" asks only at its end.
            is_open = clause.has_subject and not self.graph.tags[clause.start].startswith("W")
            return (Stance().guess if is_open else Stance().under)("questioned", [mark])
        if clause.form == "to":
            return Stance().guess("intended", clause.find("to"))
        is_heading = clause.form in ("noun", "ing") and self.graph.tops == [clause.word]
        return Stance().guess("possible", []) if is_heading and not clause.subject else Stance()

    def _voiced(self, word: int, stance: Stance) -> Stance:
        """With the report that the word stands in, where the graph has not shown it."""
        if any(word in report.cue for report in self.reports if stance.report >= {*report.cue}):
            stance = Stance()  # a verb of saying is not part of what it says
        report = next((one for one in self.reports if word in one.words), None)
        if report is None or stance.report:
            return stance
        cue = frozenset(report.cue)
        if stance.mode == FACT:
            stance = stance._replace(mode=REPORTED, cue=cue | stance.cue if stance.negated else cue)
        return stance._replace(report=cue, source=report.source)

    def _question_mark(self, clause: Clause) -> int | None:
        for word in range(clause.word + 1, len(self.graph.words)):
            if (form := self.graph.words[word]) in (".", ";", "“", "``") or form.startswith(
                ("?", "!?")
            ):
                return word if "?" in form else None
        return None

    def _opens_condition(self, clause: Clause) -> bool:
        """As "should" does in "Should the buyer default"."""
        is_inverted = self.graph.words[clause.inversion or 0] in ("should", "had", "were")
        return is_inverted and clause.inversion == clause.start and not self._question_mark(clause)

    def _conditioned(self, clause: Clause, context: Stance) -> Stance:
        """With what an "if", a "whether" or an inversion does, in the clause or beside it."""
        graph, start = self.graph, clause.start
        if self._opens_condition(clause):
            return context.under("conditional", [start])
        if (words := clause.find("if", "whether", "unless")) and graph.words[words[0] - 1] != "as":
            is_asked = clause.find("whether") or (clause.link and clause.link.kind == "complement")
            return context.under("questioned" if is_asked else "conditional", words)
        if opening := embedding.condition_before(clause):
            return context.under("conditional", opening)
        if clause.inversion and ((mark := self._question_mark(clause)) or clause.inversion == 1):
            return context.under("questioned", [mark or 1])
        for edge in clause.modifiers:
            if edge.label == "subord" and self._opens_condition(self.clauses[edge.head]):
                return context.under(HYPOTHETICAL, [self.clauses[edge.head].start])
            words = embedding.marker(graph, edge.head)
            is_condition = embedding.marker_effect(graph, words) == "conditional"
            if is_condition and graph.words[words[0] - 1] != "even":
                return context.under(HYPOTHETICAL, words)
        return context

    def _own(self, clause: Clause, link: Link | None) -> Stance:
        graph, word, stance = self.graph, clause.word, self.contexts[clause.word]
        negations = {*operators.negators(clause), *operators.negative_arguments(clause)}
        lenders = self.lenders[word] = [clause]
        if link and link.edge and link.kind == "conjunct" and clause.form != "noun":
            first, conjunction = self.clauses[link.host], graph.conjunction(link.edge)
            if not clause.has_subject:
                stance = operators.under_modifiers(stance, first)
                negations.update(operators.negative_subject(self.lenders[link.host][-1]))
            if operators.borrows(clause, first, conjunction):
                lenders += self.lenders[link.host][-1:]
                if conjunction not in ("but", "yet"):
                    negations.update(operators.negators(lenders[-1]))
            if conjunction in english.WORDS["denying"] | {"nor"}:
                negations.add(operators.conjunction_word(graph, link.edge, conjunction))
        if self._is_order(clause, link):
            self.orders.add(word)
            stance = stance.guess("required", [word])
        stance = operators.under_modifiers(stance, clause)
        modal = [] if self._opens_condition(clause) else lenders
        stance = operators.under_modals(stance, modal, negations - stance.cue)
        if stance.mode != FACT:
            return stance
        if stance.holds and (either := operators.alternative(clause)):
            return stance.under("possible", [either])
        if clause.find("only", "just", "merely", "simply") and (words := clause.find(*english.NOT)):
            return stance._replace(cue=stance.cue.union(words))  # "not only" is no doubt
        # The lesser clauses of a rule say when it applies: "shall pay for goods that it orders".
        is_aside = link and link.kind == "relative" and graph.words[link.host + 1] == ","
        is_lesser = word not in self.main and not is_aside
        if self.rule and is_lesser and clause.form == "that" and not clause.is_past:
            return stance.guess("conditional", self.rule)
        return stance

    def _is_order(self, clause: Clause, link: Link | None) -> bool:
        graph, word = self.graph, clause.word
        if clause.has_subject or clause.find("to") or graph.words[word] in LISTS["no_orders"]:
            return False
        is_asked = graph.words[word - 1] in ("please", "plz", "pls") or clause.find("let")
        if is_asked and clause.form != "noun":
            return True
        if link and link.kind == "conjunct" and link.host in self.orders:
            return graph.tags[word] not in ("VBD", "VBZ")
        is_apart = clause.start == 1 or bool({*clause.find(",", ":", ";", ".", "-")})
        if link and (link.kind in ("complement", "relative") or clause.subject or not is_apart):
            return False
        if clause.auxiliaries or graph.kinds[word] != "verb":
            return graph.words[min(clause.auxiliaries, default=0)] in ("do", "be")
        is_plain = graph.words[word] == lemma(graph, word).partition(" ")[0]
        return is_plain and not clause.subject and graph.tags[word] not in ("VBN", "VBD")

    def _rated(self, word: int, stance: Stance) -> Stance:
        """Ratings were learned on verbs, and give way to words that settle the matter."""
        rating = self.ratings[word - 1] if self.ratings else None
        if rating is None or self.graph.kinds[word] != "verb" or stance.negated:
            return stance
        is_condition = self.rule and stance.mode == "conditional"  # the model knows no contracts
        if stance.is_guess and rating >= TRUSTED and not is_condition:
            return stance.background()
        if stance.mode == FACT and not stance.cue and rating < DOUBTED:
            return stance._replace(mode="possible", is_guess=True)
        return stance
