"""Writing CoNLL-U."""

import json
import re
from typing import Any

from sdp_gnn.data_utils.formats.codecs.blocks import EMPTY, check_labels, join_rows
from sdp_gnn.data_utils.formats.codecs.conllu import SDP_2014_COMMENT, WIDTH, named_comments
from sdp_gnn.data_utils.formats.codecs.conllu_spans import with_spans
from sdp_gnn.data_utils.sentence import Sentence


def render(sentence: Sentence, number: int, probabilities: bool) -> str:
    check_labels(sentence, "")
    # For each word: (head, the head's number as an empty node, label, probability).
    incoming: dict[int, list[tuple[int, int, str, float | None]]] = {}
    for head, dependent, label, chance in sentence.edges:
        incoming.setdefault(dependent, []).append((head, 0, label, chance))
    for node, dependent, label in sentence.extras.empty_node_edges:
        before, after = node.split(".")
        incoming.setdefault(dependent, []).append((int(before), int(after), label, None))
    rows = []
    words = zip(sentence.tokens, with_spans(sentence), strict=True)
    for word, (token, misc) in enumerate(words, start=1):
        form, lemma, tag, frame, _, upos, xpos, features, tree_head, tree_label, _ = token
        deps, notes = EMPTY, [misc] if misc else []
        if frame:
            notes.append(f"Frame={_escape(frame)}")
        if word in sentence.extras.bare_predicates:
            notes.append("Pred=Yes")
        if edges := incoming.get(word):
            if len(edges) > 1:
                edges.sort(key=lambda edge: edge[:3])
            deps = "|".join(
                [f"{h}{f'.{e}' if e else ''}:{_escape(name)}" for h, e, name, _ in edges]
            )
            if probabilities and any(edge[3] is not None for edge in edges):
                numbers = (EMPTY if edge[3] is None else f"{edge[3]:.4f}" for edge in edges)
                notes.append(f"EdgeProb={','.join(numbers)}")
        xpos = None if xpos is None and tag == upos else tag
        rows.append(
            f"{word}\t{form}\t{lemma or EMPTY}\t{upos or EMPTY}\t{xpos or EMPTY}"
            f"\t{features or EMPTY}\t{tree_head or EMPTY}\t{tree_label or EMPTY}"
            f"\t{deps}\t{'|'.join(notes) or EMPTY}"
        )
    for n_words_before, row in reversed(sentence.extras.extra_rows):
        rows.insert(n_words_before, row)
    return join_rows(sentence, _comments(sentence), rows, WIDTH)


def _comments(sentence: Sentence) -> list[str]:
    comments = list(sentence.extras.comments)
    present = named_comments(comments)
    text = sentence.text and " ".join(sentence.text.split())
    if sentence.id and present.get("sent_id") != sentence.id:
        comments = [line for line in comments if "sent_id" not in named_comments([line])]
        comments.append(f"# sent_id = {sentence.id}")
    if text and "text" not in present:
        comments.append(f"# text = {text}")
    if sentence.format == "sdp2014":
        comments.append(SDP_2014_COMMENT)
    return comments + [_field_comment(*item) for item in (sentence.record or {}).items()]


def _field_comment(name: str, value: Any) -> str:
    """A string stands as it is if a line can hold it, and anything else as JSON."""
    if not isinstance(value, str) or value.strip().splitlines() != [value] or "\0" in value:
        value = json.dumps(value, ensure_ascii=False, default=str)
    name = re.sub(r"[\s=\0]+", "_", str(name))
    return f"# meta::{name} = {value}"


def _escape(text: str) -> str:
    """Hide the separator |, and any % that would be taken for an escape."""
    if "|" not in text and "%" not in text:
        return text
    return re.sub(r"\||%(?=7C|25)", lambda found: f"%{ord(found[0]):X}", text)
