"""A predicate's lemma, corrected where DM's is odd or missing, and PropBank's lexicon."""

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sdp_gnn.data_utils.spans import SENSES
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.graph import DmGraph
from sdp_gnn.models.events.reading.phrases import particle

_BUNDLED = Path(__file__).parents[2] / "english" / "model.json"
_PREFIX = re.compile(r"counter|under|over|anti|non|mis|out|pre|dis|un|re|de|co")
# What DM's grammar calls a word that it does not know: _generic_jj_, or _zorp/VBD_u_unknown.
_PLACEHOLDER = re.compile(r"_?generic_\w*|(?>.*_u_unknown)\w*|_")
# A stem of this shape doubles its last letter before -ed and -ing: "stared" is not from "star".
_SHORT_STEM = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


class Lexicon(NamedTuple):
    senses: dict[str, list[str]]  # by lemma, the commonest first
    meanings: dict[str, dict[str, str]]  # by sense, then by label


@cache
def lexicon() -> Lexicon:
    """PropBank's senses and roles, read from the bundled model's description without its
    weights."""
    heads = json.loads(_BUNDLED.read_bytes())["heads"]
    head: dict[str, Any] = next((own for name, own in heads if name.endswith(f"/{SENSES}")), {})
    return Lexicon(head.get("senses", {}), head.get("meanings", {}))


def lemma(graph: DmGraph, word: int) -> str:
    token, form = graph.sentence.tokens[word - 1], graph.words[word]
    is_named = token.lemma and not _PLACEHOLDER.fullmatch(token.lemma)
    is_named = is_named and len(form) == len(token.form)  # a footnote's mark spoils the lemma
    name = token.lemma if token.lemma and is_named else graph.name(word)
    if graph.kinds[word] != "noun" or token.form.isupper():
        name = name.lower()
    if "-" in form and ("+" in name or "-" not in name):
        return form
    name = _corrected(form, name, graph.frames[word], graph.kinds[word] in ("verb", "modal"))
    if position := particle(graph, word):
        name += f" {graph.words[position]}"
    return name.replace("+", " ").strip() or form


def _base_form(form: str, guess: str) -> str:
    """PropBank's verb of which `form` is an inflection. `guess` is returned if it is one such verb,
    or if there is none."""
    if form in english.IRREGULAR:
        return english.IRREGULAR[form]
    if not (found := re.fullmatch(r"(..+?)(ed|ing|es|s)", form)):
        return guess
    stem, known = found[1], lexicon().senses
    stems = [stem + "e", stem, re.sub("i$", "y", stem), re.sub(r"(.)\1$", r"\1", stem)]
    if _SHORT_STEM.fullmatch(stem) and found[2] in ("ed", "ing"):
        stems = [one for one in stems if one != stem]
    fitting = [one for one in stems if one in known and (found[2] != "s" or one == stem)]
    is_plain = guess == form and guess in known and not form.endswith(("ed", "ing"))
    return guess if guess in fitting or is_plain or not fitting else fitting[0]


@lru_cache(maxsize=4096)
def _corrected(form: str, name: str, frame: str, is_verb: bool) -> str:
    # DM's lemma of "overreacted" is "react", which means something else. A model's lemma head
    # restores the prefixes that its lexicon knows, but lemmas from a DM file need this rule.
    prefix = found[0] if (found := _PREFIX.match(form)) else ""
    if not name.lower().startswith(prefix) and form.startswith(prefix + name[0]):
        name = prefix + name
    if not is_verb:
        return name
    # DM gives each form of "be" its own lemma, and gives both words of "has n't" the lemma
    # "hasn't".
    if (form in english.BE and name != "have") or (form == ":" and frame.startswith("v_id")):
        return "be"
    if name.endswith(("n't", "n’t")):
        return english.FULL_FORMS.get(form, form)
    return _base_form(form, name)
