"""Each predicate's stance: passed down from the main clause, and checked by a model's rating."""

from collections.abc import Iterable

from sdp_gnn.models.predicates.reading import english
from sdp_gnn.models.predicates.reading.clauses import Clause, Clauses, Link
from sdp_gnn.models.predicates.reading.graph import NOMINAL
from sdp_gnn.models.predicates.reading.lemmas import lemma
from sdp_gnn.models.predicates.status import operators
from sdp_gnn.models.predicates.status.lexicon import EFFECTS, LISTS, implication
from sdp_gnn.models.predicates.status.stance import ACTUAL, DEONTIC, FACT, HYPOTHETICAL, Stance

# On It Happened's scale from -3 to 3, chosen on its dev set. A fact that a model rates below
# DOUBTED is only possible, and a guess that it rates above TRUSTED gives way.
DOUBTED, TRUSTED = 1.0, 2.0

# What a complement of each form most often is, under a word that no list has.
_GUESSES = {"to": "intended", "ing": "possible", "bare": "possible"}
_QUOTES = {"“": 1, "``": 1, "”": -1, "''": -1}


class Judge:
    """A word's context is what the words above it make of it, and its conjuncts share that. Its
    stance adds its own negations, modals and adverbs."""

    def __init__(self, clauses: Clauses) -> None:
        self.clauses, self.graph = clauses, clauses.graph
        self.ratings = self.graph.sentence.layer("factuality")
        self.contexts: dict[int, Stance] = {}
        self.stances: dict[int, Stance] = {}
        self.lenders: dict[int, list[Clause]] = {}
        self.main: set[int] = set()  # the main clauses
        self.orders: set[int] = set()  # the imperatives

    def stance(self, word: int) -> Stance:
        waiting: dict[int, None] = {}
        above = word
        while above and above not in self.stances and above not in waiting:
            waiting[above] = None
            link = self.clauses[above].link
            above = link.host if link else 0
        for one in reversed(waiting):
            clause = self.clauses[one]
            link = clause.link if clause.link and clause.link.host in self.stances else None
            self.contexts[one] = self._conditioned(clause, self._context(clause, link))
            self.stances[one] = self._rated(clause, self._own(clause, link))
        return self.stances[word]

    def modals(self, word: int) -> tuple[str, ...]:
        words = operators.modal_words(self.lenders[word])
        return tuple(operators.modal_name(self.graph, one) for one in words)

    def _context(self, clause: Clause, link: Link | None) -> Stance:
        if link is None or self._is_speech_tag(clause):
            self.main.add(clause.word)
            return self._of_main_clause(clause)
        host = self.stances[link.host]
        if link.kind == "conjunct":
            if link.host in self.main:
                self.main.add(clause.word)
            if self._opens_condition(self.clauses[link.host]) and clause.has_subject:
                return host.background().under(HYPOTHETICAL, host.cue)
            if link.host in self.main and clause.has_subject:
                shared = self.contexts[link.host]
                return self._of_main_clause(clause) if shared.mode == "questioned" else shared
            return self.contexts[link.host]
        if link.kind == "relative":
            return self._of_relative(clause, link.host, host)
        if link.kind == "adjunct" and (stance := self._of_adjunct(clause, link, host)):
            return stance
        return self._of_complement(clause, link, host)

    def _of_main_clause(self, clause: Clause) -> Stance:
        graph, stance = self.graph, Stance()
        if self._is_speech_tag(clause):
            return stance
        verbs = (word for word in graph.parents if graph.kinds[word] == "verb")
        marks = [word for word in graph.positions if graph.words[word] in _QUOTES]
        before = [word for word in marks if word < clause.word]
        quote = before[-1] if before else min(marks, default=0)
        if tag := next((one for one in verbs if self._is_speech_tag(self.clauses[one])), None):
            stance = stance.under("reported", [tag], tag)
        elif quote and _QUOTES[graph.words[quote]] == (1 if before else -1):
            stance = stance.under("reported", [quote])
        if mark := self._question_mark(clause):
            # "I have a ticket, so what do I need?" asks only at its end.
            is_open = clause.has_subject and not graph.tags[clause.start].startswith("W")
            return (stance.guess if is_open else stance.under)("questioned", [mark])
        return stance.guess("intended", clause.find("to")) if clause.form == "to" else stance

    def _is_speech_tag(self, clause: Clause) -> bool:
        """As "he said" is in "It sold, he said", where the graph does not give it the clause."""
        graph = self.graph
        if graph.kinds[clause.word] != "verb" or len(graph.arguments(clause.word)) != 1:
            return False
        is_apart = graph.words[clause.start - 1] in (",", "”", "''", '"') or clause.find(",")
        is_active = graph.edge(clause.word, "ARG1") and clause.form == "that"
        return bool(is_apart and is_active and lemma(graph, clause.word) in LISTS["speech_tags"])

    def _question_mark(self, clause: Clause) -> int | None:
        for word in range(clause.word + 1, len(self.graph.words)):
            if (form := self.graph.words[word]) in (".", ";") or form.startswith(("?", "!?")):
                return word if "?" in form else None
        return None

    def _opens_condition(self, clause: Clause) -> bool:
        """As "should" does in "Should the buyer default"."""
        is_inverted = self.graph.words[clause.inversion or 0] in ("should", "had", "were")
        is_first = clause.inversion == clause.start
        return is_inverted and is_first and not self._question_mark(clause)

    def _conditioned(self, clause: Clause, context: Stance) -> Stance:
        """With what an "if", a "whether" or an inversion does, in the clause or beside it."""
        graph = self.graph
        if self._opens_condition(clause):
            return context.under("conditional", [clause.start])
        if markers := clause.find("if", "whether", "unless"):
            is_asked = clause.find("whether") or (clause.link and clause.link.kind == "complement")
            return context.under("questioned" if is_asked else "conditional", markers)
        end = clause.start
        for words in (range(first, end) for first in range(max(end - 3, 1), end)):
            if self._marker_effect(words) == "conditional" and len(words) > 1:  # "in the event"
                return context.under("conditional", words)
        if clause.inversion and (self._question_mark(clause) or clause.inversion == 1):
            return context.under("questioned", [self._question_mark(clause) or 1])
        for edge in clause.modifiers:
            words = self._marker(edge.head)
            is_condition = self._marker_effect(words) == "conditional" or (
                edge.label == "subord" and self._opens_condition(self.clauses[edge.head])
            )
            if is_condition and graph.words[words[0] - 1] != "even":
                return context.under(HYPOTHETICAL, words)
        return context

    def _marker(self, word: int) -> list[int]:
        """A preposition or conjunction, with the words that make it "in the event" or "as if"."""
        words, parts = self.graph.words, self.graph.parts(word)
        for first, last in ((word, word + 2), (word, word + 1), (word - 1, word)):
            if " ".join(words[first : last + 1]) in EFFECTS["marker"] and len(parts) == 1 and first:
                return list(range(first, min(last, len(words) - 2) + 1))
        return parts

    def _marker_effect(self, words: Iterable[int]) -> str | None:
        return EFFECTS["marker"].get(" ".join(self.graph.words[word] for word in words))

    def _of_adjunct(self, clause: Clause, link: Link, host: Stance) -> Stance | None:
        """None for a phrase that is better read as a complement: "accused of fraud"."""
        graph = self.graph
        words = self._marker(link.edge.head) if link.edge else clause.find("to")
        name, effect = " ".join(graph.words[word] for word in words), self._marker_effect(words)
        if effect == "intended" and clause.form in ("noun", "ing"):  # "to" is a preposition
            return None
        if name == "nor":
            return self.contexts[link.host].negate(words)
        if name == "too":
            return host.under("excluded", words)
        if effect == "opposite":  # "shall not sell without asking" sets a condition
            is_condition = host.negated and name == "without"
            plain = host._replace(negated=False)
            return plain.under("conditional" if is_condition else effect, words)
        if effect == "intended":
            return host.background().guess(effect, words) if host.mode != "conditional" else host
        if effect:
            return host.background().under(effect, words)
        if name in LISTS["temporal"] and (clause.form != "noun" or name not in ("on", "where")):
            if host.mode in ACTUAL or clause.is_past:
                is_open = name in ("before", "prior to") and clause.form != "that"
                return host.background().guess("possible", words) if is_open else host.background()
            return host.background().under("conditional", words)
        if clause.form == "that":
            is_inside = host.mode == "conditional" and not clause.is_past
            return host._replace(negated=False) if is_inside else host.background()
        if link.edge or clause.form == "noun":
            return None
        return host.background() if host.mode in ACTUAL or clause.is_passive else host

    def _of_relative(self, clause: Clause, noun: int, host: Stance) -> Stance:
        """It is taken for granted, unless it picks out things that may never exist."""
        graph, stance = self.graph, host.background()
        first = min(graph.firsts[noun], noun)
        determiners = [e.head for e in graph.incoming[noun] if e.label in ("BV", "poss")] or [first]
        if clause.form == "to":
            return stance.guess("intended", clause.find("to"))
        is_aside = graph.words[noun + 1] == "," or graph.tags[noun].startswith("NNP")
        if is_aside or clause.word < noun:
            return stance
        free = [word for word in (*determiners, noun) if graph.words[word] in LISTS["free_choice"]]
        if free and not (clause.is_past and host.holds):
            return stance.guess("conditional", free)
        is_definite = graph.words[determiners[0]] in LISTS["definite"] or any(
            edge.label == "poss" for edge in graph.incoming[noun]
        )
        if host.holds or (is_definite and (clause.is_past or host.mode not in _OPEN)):
            return stance
        if clause.is_past and host.mode not in _OPEN:
            return stance
        return stance.guess("conditional", host.cue)

    def _of_complement(self, clause: Clause, link: Link, host: Stance) -> Stance:
        graph, form, cue = self.graph, clause.form, [link.host]
        names = self._names(link, clause)
        effect = implication(names, form)
        if form == "to" and names[-1] in LISTS["binding"] and operators.is_legal(graph):
            effect = "required" if self.clauses[link.host].is_past is False else effect
        if form == "noun":
            if host.cue.intersection(operators.negative(graph, clause.word)):
                return host.under(effect or "same", cue if effect else [], link.host)
            if effect is None and host.mode in DEONTIC:  # "shall pay for the repair"
                return host.background().under("conditional", host.cue)
            effect, cue = effect or "implied", cue if effect not in (None, "same") else []
        if effect:
            return host.under(effect, cue, link.host)
        if form == "that":
            is_said = graph.kinds[link.host] == "verb" and names[-1] != "be"
            if is_said or (graph.kinds[link.host] == "noun" and link.kind == "complement"):
                return host.under("reported", cue, link.host)
            return host.guess("possible", cue)
        if link.kind == "adjunct" and graph.kinds[link.host] not in NOMINAL:  # "by selling"
            return host.background() if host.holds else host.under("implied", [])
        return host.guess(_GUESSES[form], cue)

    def _names(self, link: Link, clause: Clause) -> list[str]:
        """What to look the host up by. In "the plan is to sell", it is the plan that counts."""
        graph, name = self.graph, lemma(self.graph, link.host).lower()
        others = [
            edge.dependent
            for edge in graph.arguments(link.host)
            if edge.dependent not in clause.operators and edge.dependent != clause.word
        ]
        if name == "be" and clause.form != "noun":
            return [*(lemma(graph, other).lower() for other in others), name]
        names = [graph.words[link.host], name] if graph.kinds[link.host] == "adjective" else [name]
        if graph.words[link.host + 1] in ("sure", "place", "forward"):
            names.insert(0, f"{name} {graph.words[link.host + 1]}")
        if link.host in self.orders:
            names.insert(0, f"{name} imperative")
        has_object = any(link.host < other < clause.word for other in others) or (
            link.host < (clause.subject or 0) and clause.form != "that"
        )
        if has_object or self.clauses[link.host].is_passive:
            names.insert(0, f"{name} object")
        return names

    def _own(self, clause: Clause, link: Link | None) -> Stance:
        graph, word, stance = self.graph, clause.word, self.contexts[clause.word]
        negations = set(operators.negators(clause))
        lenders = self.lenders[word] = [clause]
        if link and link.edge and link.kind == "conjunct":
            first, conjunction = self.clauses[link.host], graph.conjunction(link.edge)
            if not clause.has_subject:
                stance = operators.under_modifiers(stance, first)
            if self._borrows(clause, first, conjunction):
                lenders += self.lenders[link.host][-1:]
                if conjunction not in ("but", "yet"):
                    negations.update(operators.negators(lenders[-1]))
            if conjunction in english.WORDS["denying"] | {"nor"} and clause.form != "noun":
                before = range(graph.firsts[word] - 1, link.host, -1)
                negations.update(
                    [one for one in before if graph.words[one] in conjunction.split()][:1] or [word]
                )
        negations.update(set(operators.negative_arguments(clause)) - stance.cue)
        if self._is_order(clause, link):
            self.orders.add(word)
            stance = stance.guess("required", [word])
        if (to := clause.find("to")) and graph.words[to[-1] - 1] in english.BE & {
            graph.words[one] for one in clause.lead
        }:
            mode = "required" if operators.is_legal(graph) else "future"  # "is to be sold"
            stance = stance.under(mode, [to[-1] - 1, to[-1]])
        stance = operators.under_modifiers(stance, clause)
        if not self._opens_condition(clause) or negations:
            stance = operators.under_modals(stance, lenders, negations - stance.cue)
        if (
            stance.mode == FACT
            and not stance.negated
            and (either := self._alternative(clause, link))
        ):
            return stance.guess("possible", [either])
        return stance

    def _borrows(self, clause: Clause, first: Clause, conjunction: str) -> bool:
        """Whether a conjunct's auxiliaries serve this one too, as in "will not sing or dance"."""
        graph = self.graph
        if clause.has_subject or clause.form == "noun":
            return False
        if clause.auxiliaries:  # "shall sign and be bound"
            return graph.words[min(clause.auxiliaries)] in ("be", "been", "have")
        tags = graph.tags[first.word], graph.tags[clause.word]
        is_tensed = tags[1] == "VBZ" or (tags[1] in ("VBD", "VBN") and tags[0] != "VBN")
        if conjunction in ("or", "nor"):
            return True
        if graph.kinds[clause.word] == "verb" and tags[0] in ("VBD", "VBZ"):
            return False
        return not is_tensed and (conjunction not in ("but", "yet") or tags[1] == "VB")

    def _is_order(self, clause: Clause, link: Link | None) -> bool:
        graph = self.graph
        if (
            clause.has_subject
            or clause.find("to")
            or graph.words[clause.word] in LISTS["no_orders"]
        ):
            return False
        if graph.words[clause.word - 1] in ("please", "plz", "pls") and clause.form != "noun":
            return True
        if link and link.kind == "conjunct" and link.host in self.orders:
            return graph.tags[clause.word] not in ("VBD", "VBZ")
        is_apart = clause.word in self.main or (link and link.kind == "adjunct" and not link.edge)
        if not is_apart or (link and link.kind == "conjunct" and clause.subject):
            return False
        first = graph.words[min(clause.auxiliaries, default=0)]
        if first or graph.kinds[clause.word] != "verb":
            return first in ("do", "be")
        is_plain = graph.words[clause.word] == lemma(graph, clause.word).partition(" ")[0]
        return is_plain and not clause.subject and graph.tags[clause.word] not in ("VBN", "VBD")

    def _alternative(self, clause: Clause, link: Link | None) -> int | None:
        """The "or" of "he lost it or sold it"."""
        graph = self.graph
        edges = [edge for word in clause.operators for edge in graph.outgoing[word]]
        for edge in (*edges, *([link.edge] if link and link.edge else [])):
            if edge.label == "_or_c" and clause.form != "noun":
                between = range(edge.dependent, edge.head, -1)
                return next((word for word in between if graph.words[word] == "or"), None)
        return None

    def _rated(self, clause: Clause, stance: Stance) -> Stance:
        """Ratings were learned on verbs, and give way to words that settle the matter."""
        rating = self.ratings[clause.word - 1] if self.ratings else None
        if rating is None or self.graph.kinds[clause.word] != "verb" or stance.negated:
            return stance
        if stance.is_guess and rating >= TRUSTED:
            return stance.background()
        if stance.mode == FACT and not stance.cue and rating < DOUBTED:
            return stance._replace(mode="possible", is_guess=True)
        return stance


_OPEN = (*DEONTIC, "conditional")
