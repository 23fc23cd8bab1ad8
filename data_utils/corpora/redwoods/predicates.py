"""The classes of the grammar's predicates, after its etc/dm.cfg."""

import re

# Abstract predicates that stand on a token when they lie within one word.
_LEXICAL = """
    abstr_deg approx_grad basic_card basic_numbered_hour card cop_id dofm dofw
    ellipsis ellipsis_expl ellipsis_ref era excl fraction generic_entity
    generic_verb greet holiday interval little-few_a manner meas_np minute_n mofy
    much-many_a named named_n ne_x neg numbered_hour one+more_a ord part_of person
    person_n place_n polite pron property quoted reason recip_pro season superl
    temp thing time time_n v_event year_range yofc comp more_comp less_comp
"""
LEXICAL = frozenset(_LEXICAL.split())
# Predicate -> (role of the head, role of the dependent, edge label).
RELATIONAL: dict[str, tuple[str, str, str]] = {
    "appos": ("ARG2", "ARG1", "appos"),
    "compound": ("ARG2", "ARG1", "compound"),
    "comp_equal": ("ARG1", "ARG2", "than"),
    "discourse": ("ARG1", "ARG2", "discourse"),
    "fw_seq": ("ARG1", "ARG2", "compound"),
    "implicit_conj": ("ARG1", "ARG2", "conj"),
    "loc_nonsp": ("ARG2", "ARG1", "loc"),
    "measure": ("ARG2", "ARG1", "measure"),
    "num_seq": ("ARG1", "ARG2", "compound"),
    "of_p": ("ARG2", "ARG1", "of"),
    "parenthetical": ("ARG2", "ARG1", "parenthetical"),
    "plus": ("ARG2", "ARG3", "plus"),
    "poss": ("ARG2", "ARG1", "poss"),
    "subord": ("ARG2", "ARG1", "subord"),
    "temp_loc_x": ("ARG2", "ARG1", "temp"),
    "times": ("ARG2", "ARG3", "times"),
    "unspec_manner": ("ARG2", "ARG1", "manner"),
}
# Predicate -> the role it is identified with.
TRANSPARENT = {
    "eventuality": "ARG1",
    "fw_seq": "ARG2",
    "nominalization": "ARG1",
    "num_seq": "ARG2",
    "plus": "ARG3",
    "times": "ARG3",
    "unknown": "ARG",
}
# Degree words -> the label of their ARG1; their ARG2 is labelled `than`.
COMPARATIVE = {
    "comp": "comp",
    "less_comp": "comp_less",
    "more_comp": "comp",
    "_enough_x_comp": "comp_enough",
    "_less_x_comp": "comp_less",
    "_more_x_comp": "comp",
    "_so_x_comp": "comp_so",
    "_too_x_comp": "comp_too",
}
ARG1_LABEL = {"neg": "neg", "part_of": "part", **COMPARATIVE}


def split_predicate(predicate: str) -> tuple[str, str, str]:
    """Lemma, part of speech and sense of a surface predicate."""
    unknown = re.fullmatch(r"_(.+)/(\w+)_u_unknown", predicate)
    if unknown:
        return unknown[1], {"n": "n", "v": "v", "f": "n"}.get(unknown[2][0], "a"), ""
    lemma, pos, sense = ([*predicate[1:].split("_", 2), "", ""])[:3]
    return lemma, pos, sense
