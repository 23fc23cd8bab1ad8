"""How well the predicates agree with labelled corpora: on statuses, and on phrases."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import correlation, fmean

from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.data_utils.metrics.statuses import score_statuses
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.data_utils.spans import propositions
from sdp_gnn.data_utils.statuses import NO_EVENT, STATUS, stances, status_edges
from sdp_gnn.models.events.reading.english import WORDS
from sdp_gnn.models.events.reading.phrases import Text
from sdp_gnn.models.events.results import ROLES, Predicate

Extent = tuple[int, int]  # the first and last word

ALL = "all"
_NAMES = {"VERB": "verbs' phrases", "NOUN": "nouns' phrases"}
_UNSCORED = ("R-", "ARGM-MOD", "ARGM-NEG", "ARGM-DIS", "ARGM-LVB", "V")


def score_genres(
    gold: Sequence[Sentence], parsed: Sequence[Sentence]
) -> dict[str, dict[str, float]]:
    """The figures of `score_statuses` for all sentences and for each genre, which is what precedes
    the last hyphen of a sentence's id. A word counts as found only if it gives a row."""
    genres = defaultdict(list)
    for expected, sentence in zip(gold, parsed, strict=True):
        rows = {one.position for one in sentence.predicates()}
        listed = status_edges(x for x in stances(sentence).items() if x[0] in rows)
        pair = expected, sentence.with_layer(STATUS, listed)
        for genre in {ALL, (expected.id or "").rpartition("-")[0] or ALL}:
            genres[genre].append(pair)
    found = {}
    for genre in sorted(genres, key=lambda genre: (genre != ALL, genre)):
        own, answers = zip(*genres[genre], strict=True)
        n_events = sum(x.label != NO_EVENT for one in own for x in stances(one).values())
        found[genre] = {"events": n_events} | score_statuses(own, answers)
    return found


def score_status(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> dict[str, float]:
    """Compare the predicates' statuses with people's ratings, which run from -3 to 3.

    All figures but the first are over the rated words that are listed as predicates.
    """
    n_rated, found, learned = 0, [], list[float]()
    for expected, sentence in zip(gold, parsed, strict=True):
        predicates = {one.position: one for one in sentence.predicates()}
        for word, rating in enumerate(expected.layer("factuality"), start=1):
            n_rated += rating is not None
            if rating is not None and word in predicates:
                found.append((rating, predicates[word]))
                learned += (sentence.layer("factuality") or ())[word - 1 : word]
    ratings = [rating for rating, _ in found]
    polarities = [1 if _holds(one) else -one.negated for _, one in found]
    figures = {
        "rated words that are listed": len(found) / n_rated,
        "non-events that are facts": fmean(p.status == "fact" for x, p in found if x <= 0),
        "events that are kept": fmean(_holds(p) for x, p in found if x >= 2),
        "r of the status": correlation(ratings, polarities),
    }
    return figures | ({"r of the layer": correlation(ratings, learned)} if learned else {})


def _holds(predicate: Predicate) -> bool:
    return predicate.status in ("fact", "reported") and not predicate.negated


def score_phrases(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> dict[str, float]:
    """Unlabelled F1 of exact spans, over the gold predicates that are verbs or nouns.

    If a predicate was not found, all its spans count as missed. A possessor counts as wrong where
    PropBank includes its "'s", which we leave off.
    """
    counts = dict.fromkeys((_NAMES["VERB"], "when", _NAMES["NOUN"]), Matches())
    for expected, sentence in zip(gold, parsed, strict=True):
        predicates = {one.position: one for one in sentence.predicates(all=True)}
        for word, sense, spans, _ in propositions(expected):
            kind = expected.tokens[word - 1].upos
            if kind not in _NAMES or (sense or "").endswith(".LV"):  # LV marks a light verb
                continue
            scored = [s for s in spans if not s.label.removeprefix("C-").startswith(_UNSCORED)]
            phrases = _joined(sentence, predicates[word]) if word in predicates else []
            wanted = _trimmed(expected, ((span.start, span.end) for span in scored))
            counts[_NAMES[kind]] += Matches.of(wanted, _trimmed(expected, (x for _, x in phrases)))
            if kind == "VERB":
                times = ((span.start, span.end) for span in scored if span.label == "ARGM-TMP")
                found = (extent for role, extent in phrases if role == "when")
                counts["when"] += Matches.of(_trimmed(expected, times), _trimmed(expected, found))
    return {name: own.f1 for name, own in counts.items()}


def _joined(sentence: Sentence, predicate: Predicate) -> list[tuple[str, Extent]]:
    """Each phrase's role and words. The conjuncts of an argument count as one phrase."""
    spans = Text(sentence).spans
    firsts = {start: word for word, (start, _) in enumerate(spans, start=1)}
    lasts = {end: word for word, (_, end) in enumerate(spans, start=1)}
    found: list[tuple[str, Extent]] = []
    for one in predicate.arguments + predicate.modifiers:
        first, last = (firsts[one.span[0]], lasts[one.span[1]]) if one.span else (0, 0)
        if found and one.role in ROLES and one.role == found[-1][0]:
            between = {form.lower() for form in sentence.forms[found[-1][1][1] : first - 1]}
            first = found.pop()[1][0] if between and between <= WORDS["separators"] else first
        found.append((one.role, (first, last)))
    return found


def _trimmed(gold: Sentence, extents: Iterable[Extent]) -> set[Extent]:
    """Trim leading prepositions and subordinating conjunctions, and punctuation at both ends."""
    found = set()
    for first, last in extents:
        while first < last and gold.tokens[first - 1].upos in ("PUNCT", "ADP", "SCONJ"):
            first += 1
        while first < last and gold.tokens[last - 1].upos == "PUNCT":
            last -= 1
        found.add((first, last))
    return found
