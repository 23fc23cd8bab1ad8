"""Scoring a system's graphs against the gold."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sdp_gnn.data_utils.errors import check_name
from sdp_gnn.data_utils.formalisms import (
    REPRESENTATIONS,
    infer_representation,
    known_representation,
)
from sdp_gnn.data_utils.metrics.breakdowns import check_breakdowns, confusions_of, rows_of
from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.data_utils.metrics.pairing.matching import match
from sdp_gnn.data_utils.metrics.scorers.propbank import propbank_scores
from sdp_gnn.data_utils.metrics.scorers.semeval2015 import semeval_scores
from sdp_gnn.data_utils.metrics.scorers.semeval2016 import semeval2016_scores
from sdp_gnn.data_utils.metrics.scorers.universal import universal_scores
from sdp_gnn.data_utils.metrics.tables import Scores
from sdp_gnn.data_utils.sentence import Sentence


def labelled_f1(gold: Iterable[Sentence], system: Iterable[Sentence]) -> float:
    """LF with tops, as a fraction. For enhanced UD this is ELAS, and for PropBank span F1."""
    return labelled_totals(gold, system).f1


def labelled_totals(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Matches:
    """The counts behind LF with tops, with their `precision`, `recall` and `f1`."""
    return sum(match(gold, [system])[0].sentence_counts(), Matches())


def headline(scores: Mapping[str, Any]) -> float:
    """The figure that papers report, from what `score` gave: LF with tops, ELAS or span F1."""
    figures = scores.get("with_tops") or scores.get("spans")
    return figures["LF"] if figures else scores["ELAS"]


def score(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    *,
    representation: str | None = None,
    by: Sequence[str] = (),
    confusions: int | None = None,
    by_span: bool = False,
    collapse: bool | None = None,
) -> Scores:
    """The official figures, as a dict of fractions. The arguments are the options of `sdp score`.

    DM, PAS and PSD get `with_tops` and `without_tops`. Enhanced UD gets `ELAS` and `EULAS` with
    their counts, and PropBank `spans` and `predicates`. DM, PAS and PSD read from CoNLL-U get
    UD's figures too. Words that differ from the gold's are aligned by their characters, which adds
    `Tokens`, `Sentences` and `Words`.
    """
    check_name("representation", representation, REPRESENTATIONS, optional=True)
    by = check_breakdowns(by)
    [matching] = match(
        gold, [system], by_span=by_span, collapse=collapse, representation=representation
    )
    expected = [sentence for sentence, _ in matching.pairs]

    scores = Scores()
    scores.notes = matching.notes
    scores.labels = known_representation(expected)
    scores.rules = representation or infer_representation(expected)
    for name, counts in matching.segmentation.items():
        scores.update(counts.named(name))
    if matching.spans:
        scores.update(propbank_scores(matching.pairs, matching.items()))
    elif scores.rules == "ud":
        scores.update(universal_scores(matching.pairs))
    else:
        scores.update(semeval_scores(matching.pairs, scores.rules))
        scores.has_frames = any(sentence.layer("frames") for sentence in expected)
        if matching.is_2016:
            scores["with_tops"] |= semeval2016_scores(matching.pairs)
        if any(sentence.format == "conllu" for sentence in expected):
            scores.update(universal_scores(matching.pairs))
    if by:
        scores["breakdowns"] = {name: rows_of(matching, name) for name in by}
    scores.update(confusions_of({"count": [matching]}, confusions, by))
    return scores
