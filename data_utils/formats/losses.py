"""Finding what is lost when a sentence is written in a format that cannot hold all of it."""

from collections.abc import Callable

from sdp_gnn.data_utils.codecs import brackets, conllu
from sdp_gnn.data_utils.codecs.conllu_spans import has_own_misc
from sdp_gnn.data_utils.codecs.mrp_words import anchored_text
from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Sentence
from sdp_gnn.data_utils.spans import ROLES, SENSES, loose_ends, role_edges

_SDP = ("sdp", "sdp2014")
_CONLL = ("conllu", "conll2016")
PROPBANK_FORMATS = ("propbank", *brackets.FORMATS)
_WITH_LEMMAS = (*_SDP, *_CONLL, "mrp", "propbank")
_WITH_WORDS = (*_WITH_LEMMAS, "conll2005", "conll2012")
_WITH_IDS = (*_SDP, "conllu", "mrp", "propbank", "conll2012")


def _column(name: str) -> Callable[[Sentence], bool]:
    return lambda sentence: any(getattr(token, name) for token in sentence.tokens)


def _extra_row(mark: str) -> Callable[[Sentence], bool]:
    return lambda sentence: any(
        mark in row.partition("\t")[0] for _, row in sentence.extras.extra_rows
    )


def _has_parallel_edges(sentence: Sentence) -> bool:
    return len({edge[:2] for edge in sentence.edges}) < len(sentence.edges)


def _has_own_comments(sentence: Sentence) -> bool:
    others = set(sentence.extras.comments) - {conllu.SDP_2014_COMMENT}
    return any(not conllu.named_comments([line]) for line in others)


def _has_labelled_tops(sentence: Sentence) -> bool:
    return any(edge.head == ROOT and edge.label != TOP_LABEL for edge in sentence.edges)


def _has_other_bracket_columns(sentence: Sentence) -> bool:
    return any("(" in cell and "*" in cell for row in sentence.extras.bracket_rows for cell in row)


# For each kind of content: the formats that keep it, and whether a sentence has any.
_CONTENTS: dict[str, tuple[tuple[str, ...], Callable[[Sentence], object]]] = {
    "the words and their tags": (_WITH_WORDS, len),
    "lemmas": (_WITH_LEMMAS, _column("lemma")),
    "the columns of phrases, names and coreference": ((), _has_other_bracket_columns),
    "parallel edges (the first of each is kept)": ((*_CONLL, "mrp"), _has_parallel_edges),
    "labels on tops": (_CONLL, _has_labelled_tops),
    "multiword tokens": (("conllu",), _extra_row("-")),
    "empty nodes and their edges": (("conllu",), _extra_row(".")),
    "frames": (("sdp", "conllu", "mrp"), _column("frame")),
    "PRED on words that head no edge": ((*_SDP, "conllu"), lambda s: s.extras.bare_predicates),
    "UPOS": ((*_CONLL, "propbank"), lambda s: any(t.upos not in (None, t.tag) for t in s.tokens)),
    "FEATS": (_CONLL, _column("features")),
    "HEAD and DEPREL": (("conllu", "propbank"), _column("tree_label")),
    "MISC": (_CONLL, lambda s: any(map(has_own_misc, s.tokens))),
    "comments": (_CONLL, _has_own_comments),
    "ids": (_WITH_IDS, lambda s: s.id and not s.extras.comments),
    "the untokenised text": (("conllu", "mrp"), lambda s: s.text),
    "character offsets": (("conllu", "mrp"), _column("span")),
    "MRP's other keys, such as framework and time": (("mrp",), lambda s: s.extras.metadata),
}


def losses(sentence: Sentence, format: str) -> list[str]:
    """What writing the sentence in this format leaves out."""
    if format == "jsonl":
        return []
    lost = []
    if sentence.extras.extra_cells and format != "conllup":
        lost.append("CoNLL-U Plus's own columns")
    format = "conllu" if format == "conllup" else format
    if sentence.record and format not in ("conllu", "propbank"):
        lost.append("the record's other fields")
    if format != "conllu":
        lost += _lost_layers(sentence, format)
    if sentence.format == format:
        return lost
    for name, (kept_by, is_in) in _CONTENTS.items():
        if format not in kept_by and is_in(sentence):
            lost.append(name)
    if format == "mrp" and sentence.text and anchored_text(sentence)[0] != sentence.text:
        lost.append("the untokenised text, where it does not spell the words")
    return lost


def _lost_layers(sentence: Sentence, format: str) -> list[str]:
    lost, kept = [], []
    if format in PROPBANK_FORMATS:
        kept = [ROLES] if format == "props" else [ROLES, SENSES]
        if sentence.edges and role_edges(sentence) != sentence.edges:
            lost.append("the graph other than the roles")
        if loose_ends(role_edges(sentence)):
            lost.append("edges that lack the other end of their span")
    return lost + [
        f"the layer {name}"
        for name, layer in sentence.layers.items()
        if name not in kept and any(item is not None for item in layer)
    ]
