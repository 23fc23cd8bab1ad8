"""Whether a modifier says when, where, with what, how or why. DM's labels do not tell."""

import re

from sdp_gnn.models.predicates.reading.english import word_set

_MARKERS = {
    "when": word_set(
        "after before during until till since ago when whenever while once as+soon+as prior+to"
    ),
    "where": word_set(
        "in at on near under over above below behind beside between among inside outside within "
        "across along around through throughout into onto toward towards from to off past beyond "
        "beneath underneath up down out+of next+to close+to in+front+of on+top+of where wherever"
    ),
    "with": word_set("with"),
    "how": word_set("via without like"),
    "why": word_set("because because+of due+to in+order in+order+to so+that thanks+to"),
    "if": word_set("if unless provided as+long+as in+case"),
}
PREPOSITIONS = word_set("of for by about against as despite although though than").union(
    *_MARKERS.values()
)
_BEFORE_CLAUSE = {"to": "why", "so": "why", "by": "how"}
_ROLE_OF_MARKER = {word: role for role, words in _MARKERS.items() for word in words}

_TIME_FRAME = re.compile(r"(time_n|dof[mw]|mofy|yofc|numbered_hour|season|holiday|year_range):")
_TIME = re.compile(
    r"(second|minute|hour|day|week|weekend|month|quarter|year|decade|morning|afternoon|evening"
    r"|night|time|moment|period|season|spring|summer|autumn|winter|age)s?|centur(y|ies)|noon"
    r"|midnight|dawn|dusk|today|tonight|tomorrow|yesterday|(mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
    r"|(jan|feb|aug|sept|oct|nov|dec)\.?|christmas|easter|(1\d|20)\d\ds?|\d\d?:\d\d|[ap]\.?m\.?"
    r"|o'clock|now|then|soon|sooner|later?|earl(y|ier)|already|still|yet|again|always|often|ever"
    r"|sometimes|usually|recently|currently|previously|eventually|finally|immediately|daily|past"
    r"|future|year-end|afterwards?|meanwhile|overnight|anymore|once|before|whenever"
)
_PLACES = word_set(
    "here there home abroad overseas away back everywhere somewhere anywhere elsewhere nowhere "
    "inside outside upstairs downstairs indoors outdoors nearby north south east west"
)
_NO_PLACE = re.compile(
    r"[$£€¥%]|[\d.,/]+|percent|(cent|dollar|euro|point|price|rate|cost|way|case|term|basis|fact"
    r"|addition|response|part|effect|purpose|hurry|general|particular|average|detail)s?|yen|\w+ion"
    r"|manner|exchange|order|favou?r|language|me|you|him|her|us|them"
)
_PLACES_IN_ION = word_set("station region location nation mansion pavilion junction union")
_NO_MANNER = word_set(
    "only probably possibly really actually apparently certainly simply merely nearly especially "
    "fortunately unfortunately generally typically mainly largely hardly absolutely seemingly "
    "particularly additionally exactly highly"
)
# Only with these do "to" and "from" lead to a place: not in "listen to me" or "rise to 12".
_MOTION = word_set(
    "go come move travel fly drive walk run ride sail swim climb jump fall return arrive depart "
    "leave flee escape head rush hurry hike commute migrate bring take carry send ship import "
    "export deliver get lead"
)


def word_role(word: str, frame: str) -> str:
    """The role of an adverb, or of a noun with no preposition."""
    if _is_time(word, frame):
        return "when"
    if word in _PLACES or frame.startswith("place_n"):
        return "where"
    if word not in _NO_MANNER and re.fullmatch(r"\w+ly|well|fast|hard", word):
        return "how"
    return word if word in ("when", "where", "how", "why") else "other"


def phrase_role(preposition: str, noun: str, frame: str, verb: str) -> str:
    role = _ROLE_OF_MARKER.get(preposition, "other")
    if _is_time(noun, frame) and preposition != "to":
        return "when" if role == "where" or preposition in ("by", "for", "as of") else role
    is_abstract = _NO_PLACE.fullmatch(noun) and noun not in _PLACES_IN_ION
    is_still = preposition in ("to", "from") and verb.partition(" ")[0] not in _MOTION
    return "other" if role == "where" and (is_abstract or is_still) else role


def clause_role(conjunction: str, verb: str) -> str:
    if conjunction == "to" and verb.endswith("ing"):
        return "other"
    role = _BEFORE_CLAUSE.get(conjunction) or _ROLE_OF_MARKER.get(conjunction, "other")
    is_preposition = role in ("where", "with") and not conjunction.startswith("where")
    return "other" if is_preposition else role


def _is_time(word: str, frame: str) -> bool:
    return bool(_TIME_FRAME.match(frame) or _TIME.fullmatch(word))
