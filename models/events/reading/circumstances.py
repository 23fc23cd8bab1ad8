"""Whether a modifier says when, where, with what, how or why. DM's labels do not tell."""

import re
from functools import lru_cache

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.models.events.reading.english import ROLE_OF_MARKER, WORDS
from sdp_gnn.models.events.reading.graph import PHRASAL, DmGraph
from sdp_gnn.models.events.reading.lemmas import lemma

_ROLE_OF_LABEL = {"temp": "when", "manner": "how", "subord": "other"}
_BEFORE_CLAUSE = {"to": "why", "so": "why", "by": "how"}
_TIME_FRAME = re.compile(r"(time_n|dof[mw]|mofy|yofc|numbered_hour|season|holiday|year_range):")
_TIME = re.compile(
    r"(second|minute|hour|day|week|weekend|month|quarter|year|decade|morning|afternoon|evening"
    r"|night|time|moment|period|season|spring|summer|autumn|winter|age)s?|centur(y|ies)|noon"
    r"|\w+time|twilight|sun(rise|set)|daybreak|nightfall|midday|fortnight"
    r"|midnight|dawn|dusk|today|tonight|tomorrow|yesterday|(mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
    r"|(jan|feb|aug|sept|oct|nov|dec)\.?|christmas|easter|(1\d|20)\d\ds?|\d\d?:\d\d|[ap]\.?m\.?"
    r"|o'clock|now|then|soon|sooner|later?|earl(y|ier)|already|still|yet|again|always|often|ever"
    r"|sometimes|usually|recently|currently|previously|eventually|finally|immediately|daily|past"
    r"|future|year-end|afterwards?|meanwhile|overnight|anymore|once|before|whenever"
)
_NO_PLACE = re.compile(
    r"[$£€¥%]|[\d.,/]+|percent|(cent|dollar|euro|point|price|rate|cost|way|case|term|basis|fact"
    r"|addition|response|part|effect|purpose|hurry|general|particular|average|detail)s?|yen|\w+ion"
    r"|manner|exchange|order|favou?r|language|me|you|him|her|us|them"
)


def bare_role(graph: DmGraph, predicate: int, edge: Edge) -> str:
    """The role of the edge's head: an adverb, or a noun or clause that no word introduces."""
    word, frame = graph.name(edge.head), graph.frames[edge.head]
    if edge.label in _ROLE_OF_LABEL:
        return _ROLE_OF_LABEL[edge.label]
    if _is_time(word, frame):
        return "when"
    if word in WORDS["places"] or frame.startswith("place_n"):
        return "where"
    if word not in WORDS["no_manner"] and re.fullmatch(r"\w+ly|well|fast|hard", word):
        return "how"
    if word in ("when", "where", "how", "why"):
        return word
    is_relative = edge.label == "loc" and edge.head in graph.ancestors(predicate)
    return "where" if is_relative else "other"  # "the town where I live"


def marked_role(graph: DmGraph, predicate: int, marker: str, head: int) -> str:
    """The role of a clause or phrase that a conjunction or preposition introduces."""
    word, role = graph.words[head], ROLE_OF_MARKER.get(marker, "other")
    if graph.kinds[head] not in PHRASAL:
        role = _BEFORE_CLAUSE.get(marker, role)
        is_preposition = role in ("where", "with") and not marker.startswith("where")
        return "other" if is_preposition or (marker == "to" and word.endswith("ing")) else role
    if _is_time(word, graph.frames[head]) and marker != "to":
        return "when" if role == "where" or marker in ("by", "for", "as of") else role
    if marker in ("to", "from") and lemma(graph, predicate).split(" ")[0] not in WORDS["motion"]:
        return "other"
    is_abstract = _NO_PLACE.fullmatch(word) and word not in WORDS["places_in_ion"]
    return "other" if role == "where" and is_abstract else role


@lru_cache(maxsize=4096)
def _is_time(word: str, frame: str) -> bool:
    return bool(_TIME_FRAME.match(frame) or _TIME.fullmatch(word))
