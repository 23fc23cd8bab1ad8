"""How each predicate of the English Resource Grammar is converted, and its DM frame.

The classes of predicates follow the grammar's etc/dm.cfg. Frames are derived from the predicates'
signatures in the grammar's semantic interface (SEM-I).
"""

import re
from collections import defaultdict

from delphin.mrs import EP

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

# Frames that do not follow from the SEM-I lookup.
FIXED_FRAME = {
    "basic_numbered_hour": "numbered_hour:i-u-u-c",
    "card": "card:i-i-c",
    "generic_entity": "x:x",
    "little-few_a": "little-few_a:e-p",
    "much-many_a": "much-many_a:e-i",
    "ord": "ord:i-i-c",
    "_percent_n_1": "n_of:x",
    **dict.fromkeys(COMPARATIVE, "comp:e-u-u"),
}
# Variable type -> the types it covers.
COVERS = {"u": "uipexh", "i": "iex", "p": "pxh", "e": "e", "x": "x", "h": "h"}


def split_predicate(predicate: str) -> tuple[str, str, str]:
    """Lemma, part of speech and sense of a surface predicate."""
    unknown = re.fullmatch(r"_(.+)/(\w+)_u_unknown", predicate)
    if unknown:
        return unknown[1], {"n": "n", "v": "v", "f": "n"}.get(unknown[2][0], "a"), ""
    lemma, pos, sense = ([*predicate[1:].split("_", 2), "", ""])[:3]
    return lemma, pos, sense


# The signatures of each surface predicate. A signature's roles are (name, type, is optional).
Semi = dict[str, list[list[tuple[str, str, bool]]]]


def read_semi(text: str) -> Semi:
    semi: Semi = defaultdict(list)
    for predicate, signature in re.findall(r"^ +(\S+) : (.*)$", text, re.MULTILINE):
        roles = re.findall(r"(\[ )?(ARG\d) ([a-z])", signature)
        semi[predicate].append([(name, kind, bool(mark)) for mark, name, kind in roles])
    return dict(semi)


def frame_of(ep: EP, semi: Semi) -> str:
    """A frame such as `v_to:e-i-h-i`: class, sense and argument types."""
    if ep.predicate in FIXED_FRAME:
        return FIXED_FRAME[ep.predicate]
    roles = {r: v[0] for r, v in sorted(ep.args.items()) if re.fullmatch(r"ARG\d", r)}
    if not ep.predicate.startswith("_"):
        return f"{ep.predicate}:{'x-c' if ep.carg else '-'.join(roles.values())}"
    lemma, pos, sense = split_predicate(ep.predicate)
    sense = re.sub(r"-?(?<!\d)\d+$", "", sense)
    name = pos if pos in ("p", "x") or sense in ("", "abb") else f"{pos}_{sense}"
    if pos in ("q", "c"):
        return f"{name}:{'i-h-h' if pos == 'q' else 'i-i-i'}"
    if pos == "p" and roles.get("ARG2") == "h":  # a subordinating conjunction
        return "x:e-h-h"
    if pos == "p":
        kinds = "exi" if lemma == "of" else "eui" if "ARG2" in roles else "ei"
        return f"p:{'-'.join(kinds)}"
    return f"{name}:{'-'.join(_argument_types(ep.predicate, pos, roles, semi))}"


def _argument_types(predicate: str, pos: str, roles: dict[str, str], semi: Semi) -> list[str]:
    """The SEM-I signature that best fits the roles, or the class's usual one."""
    pattern = {"n": "xiiii", "v": "eipii", "a": "epiii"}.get(pos, "euuuu")
    usual = {
        role: kind if kind == "h" or (pos, kind) == ("a", "e") else pattern[int(role[3])]
        for role, kind in roles.items()
    }
    fitting = []
    for signature in semi.get(predicate, []):
        kinds = {r: kind for r, kind, optional in signature if r in roles or not optional}
        if kinds.keys() == roles.keys() and all(
            kinds[r] == "h" if roles[r] == "h" else set(COVERS[kinds[r]]) & set(COVERS[roles[r]])
            for r in roles
        ):
            fitting.append(kinds)
    best = max(fitting, key=lambda kinds: len(kinds.items() & usual.items()), default=usual)
    return list(best.values())


def frame_priority(ep: EP) -> int:
    """Rank the predicates of one word; the lowest gives the word its frame."""
    if ep.is_quantifier() or ep.predicate in ("superl", *COMPARATIVE):
        return 2
    return 1 if ep.predicate in ("generic_entity", "part_of") else 0
