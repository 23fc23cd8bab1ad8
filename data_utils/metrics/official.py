"""Scoring a system's graphs against the gold."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.formats import orphans, read
from sdp_gnn.data_utils.metrics.breakdowns import check_breakdowns, n_confusions, rows_of, swaps
from sdp_gnn.data_utils.metrics.counts import Counts
from sdp_gnn.data_utils.metrics.pairing.matching import match
from sdp_gnn.data_utils.metrics.representations import (
    REPRESENTATIONS,
    infer_representation,
    known_representation,
)
from sdp_gnn.data_utils.metrics.scorers.propbank import propbank_scores
from sdp_gnn.data_utils.metrics.scorers.semeval2015 import semeval_scores
from sdp_gnn.data_utils.metrics.scorers.semeval2016 import semeval2016_scores
from sdp_gnn.data_utils.metrics.scorers.universal import universal_scores
from sdp_gnn.data_utils.metrics.tables import Scores
from sdp_gnn.data_utils.sentence import Sentence

logger = logging.getLogger(__name__)


def labelled_f1(gold: Iterable[Sentence], system: Iterable[Sentence]) -> float:
    """LF with tops, as a fraction. For enhanced UD this is ELAS, and for PropBank span F1."""
    return labelled_totals(gold, system).f1


def labelled_totals(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Counts:
    """The counts behind LF with tops, with their `precision`, `recall` and `f1`."""
    return sum((Counts(*each) for each in sentence_counts(gold, system)), Counts())


def sentence_counts(
    gold: Iterable[Sentence], system: Iterable[Sentence]
) -> list[tuple[int, int, int]]:
    """Each gold sentence's labelled edges and tops, or arguments: (gold, system, correct)."""
    return match(gold, [system])[0].sentence_counts()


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
    if representation is not None and representation not in REPRESENTATIONS:
        raise unknown_name("representation", representation, REPRESENTATIONS)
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
    if limit := n_confusions(confusions, by):
        scores["confusions"] = [
            {"gold": right, "predicted": wrong, "count": count}
            for (right, wrong), count in swaps(matching).most_common(limit)
        ]
    return scores


def read_for_scoring(
    paths: Sequence[Path], *, without_orphans: bool, skip_invalid: bool
) -> list[list[Sentence]]:
    """The sentences of each file, in the order of `paths`.

    With `skip_invalid`, a faulty sentence is kept without its edges, because dropping it would
    raise the score. `without_orphans` removes the `orphan` edges that a converter invented, and the
    tops. If any file has such edges, it applies to all the files, so that none keeps tops that
    another has lost.
    """
    if list(map(str, paths)).count("-") > 1:
        raise SdpError("Only one of the files can be standard input. Give the others by name.")
    corpora = [list(read(path, skip_invalid=skip_invalid, salvage=True)) for path in paths]
    for path, sentences in zip(paths, corpora, strict=True):
        if not any(sentence.edges for sentence in sentences):
            logger.warning("%s has no edges. Is it the right file?", path)
    if not without_orphans:
        return corpora
    if not any(orphans.has_converter_orphans(s) for sentences in corpora for s in sentences):
        logger.warning("No file has converter-made `orphan` edges, so every edge is scored.")
        return corpora
    logger.info("Scoring without `orphan` edges and without edges from the root.")
    return [[orphans.without_orphans(s) for s in sentences] for sentences in corpora]
