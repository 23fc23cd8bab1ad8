"""What each of DM's labels means. In an example, [[the head]] points to [the dependent]."""

import re
from typing import NamedTuple


class Entry(NamedTuple):
    meaning: str
    example: str

    @property
    def sentence(self) -> str:
        return re.sub(r"[][]", "", self.example)

    @property
    def edge(self) -> str:
        [head] = re.findall(r"\[\[([^][]+)]]", self.example) or ["root"]
        [dependent] = re.findall(r"(?<!\[)\[([^][]+)]", self.example)
        return f"{head} → {dependent}"


LABELS = {
    "top": Entry("the main predicate, or an operator over it", "Ana [sang]"),
    "ARG1": Entry("the doer, or what a modifier describes", "[Ana] [[sang]]"),
    "ARG2": Entry("the object, even in a passive", "[it] was [[sold]]"),
    "ARG3": Entry("a further complement", "[[gave]] it to [Ben]"),
    "ARG4": Entry("a fourth argument", "[[moved]] it to [Rome]"),
    "BV": Entry("a determiner's noun", "[[the]] [cat]"),
    "compound": Entry("part of a compound or name", "[[bus]] [stop]"),
    "poss": Entry("a possessor", "[[Ana]]'s [cat]"),
    "appos": Entry("an apposition", "[Ana], our [[cook]]"),
    "parenthetical": Entry("an aside", "[oak] ([[dried]])"),
    "mwe": Entry("a fixed expression", "[such] [[as]]"),
    "neg": Entry("negation", "did [[not]] [sing]"),
    "loc": Entry("time, place or amount, without preposition", "[sang] [[today]]"),
    "temp": Entry("a clause's time", "the [[day]] when we [met]"),
    "manner": Entry("a clause's manner", "[[how]] she [sang]"),
    "subord": Entry("a side clause without conjunction", "[left] [[smiling]]"),
    "discourse": Entry("a greeting", "[[hi]] [Ana]"),
    "part": Entry("part of a whole", "[[two]] of [them]"),
    "of": Entry("a date's parts", "[[June]] [5]"),
    "times": Entry("multiplication", "[[two]] [million]"),
    "plus": Entry("addition", "[[forty]] [six]"),
    "measure": Entry("an extent", "two [[feet]] [deep]"),
    "comp": Entry("more", "[[more]] [useful]"),
    "comp_less": Entry("less", "[[less]] [useful]"),
    "comp_so": Entry("so", "[[so]] [cold]"),
    "comp_too": Entry("too", "[[too]] [cold]"),
    "comp_enough": Entry("enough", "[warm] [[enough]]"),
    "than": Entry("a comparison's standard", "[[older]] than [Ben]"),
    "conj": Entry("a list's next member", "[[tea]], [milk] and jam"),
    "_and_c": Entry("coordination by the word in the label", "[[tea]] and [jam]"),
}

# Conjunctions that do not fit between "tea" and "coffee".
_EXAMPLES = {
    "after": "[[day]] after [day]",
    "but": "[[small]] but [strong]",
    "else": "[[hurry]], else we [lose]",
    "even": "[[rude]], even [cruel]",
    "except": "every [[day]] except [Sunday]",
    "except that": "they are [[alike]], except that one [floats]",
    "if": "a [[fair]], if [slow], trial",
    "if not": "[[weeks]], if not [months]",
    "let alone": "cannot [[walk]], let alone [run]",
    "minus": "[[pay]] minus [tax]",
    "much less": "cannot [[walk]], much less [run]",
    "nor": "neither [[tea]] nor [coffee]",
    "not to say": "[[odd]], not to say [mad]",
    "though": "a [[fair]], though [slow], trial",
    "though not": "[[bent]], though not [broken]",
    "yet": "[[small]] yet [strong]",
}


def entry(label: str) -> Entry | None:
    if found := re.fullmatch(r"_(\S+)_c", label):
        words = re.sub("[+-]", " ", found[1])
        example = _EXAMPLES.get(words, f"[[tea]] {re.sub(r'[][]', '', words)} [coffee]")
        return Entry(f'coordination by "{words}", from one member to the next', example)
    return LABELS.get(label)
