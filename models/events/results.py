"""A predicate and its arguments, as plain values."""

from dataclasses import dataclass, fields
from typing import Any

ROLES = ("ARG1", "ARG2", "ARG3", "ARG4")
MODIFIER_ROLES = ("when", "where", "with", "how", "why", "if", "other")


@dataclass(frozen=True, slots=True, repr=False)
class Argument:
    """A phrase that plays a role, as an argument or as a modifier.

    `word` is its head, at `position` from 1. `span` counts characters as a token's does, or in
    the words joined by spaces if the sentence has no text. `probability` is the product over the
    edges that lead to it. `marker` is the word that introduces it, such as "by". A clause has the
    position of its own `predicate`. `label` is PropBank's, and `meaning` says it in words.
    """

    role: str
    word: str
    position: int
    text: str
    span: tuple[int, int] | None = None
    probability: float | None = None
    marker: str | None = None
    predicate: int | None = None
    label: str | None = None
    meaning: str | None = None

    def __repr__(self) -> str:
        return f"{self.role}: {self.text}"


@dataclass(frozen=True, repr=False)
class Predicate:
    """A word with arguments. Its `kind` is verb, adjective, noun, preposition or apposition.

    `status` says whether it happened, `cue` holds the words that decide that, and `source` who says
    or thinks so. `sense` is PropBank's. `parent` is the position of the predicate in whose argument
    or modifier this one is the main word.
    """

    word: str
    position: int
    lemma: str
    kind: str
    frame: str | None = None
    span: tuple[int, int] | None = None
    negated: bool = False
    modals: tuple[str, ...] = ()
    arguments: tuple[Argument, ...] = ()
    modifiers: tuple[Argument, ...] = ()
    status: str | None = None
    cue: str | None = None
    source: str | None = None
    sense: str | None = None
    parent: int | None = None
    status_probability: float | None = None

    def __repr__(self) -> str:
        """Such as `approve(_, the plan | the budget) [future, will]`, where ARG1 is unsaid."""
        texts = [self.text(role) for role in ROLES]
        while texts and not texts[-1]:
            texts.pop()
        notes = [self.status] if self.status not in (None, "fact", "untrue") else []
        notes += ["negated"] * (self.negated and self.status != "forbidden") + list(self.modals)
        call = f"{self.lemma}({', '.join(text or '_' for text in texts)})"
        return f"{call} [{', '.join(map(str, notes))}]" if notes else call

    def text(self, role: str) -> str:
        """The phrases of the arguments or modifiers in one role, with ` | ` between them."""
        return " | ".join(one.text for one in self.arguments + self.modifiers if one.role == role)

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON would hold them."""
        return _plain(self)


def _plain(value: Any) -> Any:
    if isinstance(value, Predicate | Argument):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
