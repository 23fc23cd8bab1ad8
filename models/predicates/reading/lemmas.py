"""A predicate's name, from a lemma that follows DM's habits or is missing."""

import re

from sdp_gnn.models.predicates.reading import english
from sdp_gnn.models.predicates.reading.graph import Graph
from sdp_gnn.models.predicates.reading.phrases import particle

_PREFIX = re.compile(r"counter|under|over|anti|non|mis|out|pre|dis|un|re|de|co")


def lemma(graph: Graph, word: int) -> str:
    form = graph.words[word]
    name = graph.sentence.tokens[word - 1].lemma or graph.name(word)
    if graph.kinds[word] in ("verb", "modal"):
        # DM's lemmas of "be" are its forms, and those of "has n't" are both "hasn't".
        is_be = form in english.BE and name != "have"
        if is_be or (form == ":" and graph.frames[word].startswith("v_id")):
            return "be"
        if name.endswith(("n't", "n’t")):
            name = english.FULL_FORMS.get(form, form)
    if "-" in form and ("+" in name or "-" not in name):
        return graph.sentence.tokens[word - 1].form
    # DM's lemma of "overreacted" is "react", which says something else.
    prefix = found[0] if (found := _PREFIX.match(form)) else ""
    if not name.lower().startswith(prefix) and form.startswith(prefix + name[0]):
        name = prefix + name
    if position := particle(graph, word):
        name += f" {graph.words[position]}"
    return name.replace("+", " ").strip() or form
