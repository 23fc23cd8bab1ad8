"""The strings that a model knows, and their numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

from sdp_gnn.data_utils.sentence import ROOT, Sentence

PAD_ID, UNKNOWN_ID, ROOT_ID = range(3)
N_RESERVED = 3
NO_VALUE = ""
LABEL_JOINER = "\t"  # joins the labels of parallel edges; no label contains a tab


class Vocabulary:
    """Strings numbered from 3, which leaves room for padding, unknowns and the root."""

    def __init__(self, items: Iterable[str]) -> None:
        self.items = list(items)
        self.ids = {item: index for index, item in enumerate(self.items, start=N_RESERVED)}

    def __len__(self) -> int:
        return len(self.items) + N_RESERVED

    def encode(self, items: Iterable[str]) -> list[int]:
        lookup = self.ids.get
        return [lookup(item, UNKNOWN_ID) for item in items]


@dataclass(frozen=True)
class Vocabularies:
    """The vocabularies of the encoder's inputs. Output classes belong to the heads."""

    words: Vocabulary
    tags: Vocabulary
    lemmas: Vocabulary
    chars: Vocabulary
    vectors: Vocabulary

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        *,
        min_count: int,
        words: bool = True,
        lemmas: bool = True,
        vector_words: Sequence[str] = (),
        start: "Vocabularies | None" = None,
    ) -> "Vocabularies":
        """Collect the vocabularies of a corpus. The strings in `start` keep their numbers.

        With `words=False`, only forms that contain punctuation are collected. A model without word
        embeddings still needs those, to respell quotes and dashes as its corpus writes them.
        """
        tokens = [token for sentence in sentences for token in sentence.tokens]
        forms = (token.form.lower() for token in tokens if words or not token.form.isalnum())
        found = {
            "words": frequent(forms, min_count),
            "tags": frequent(token.tag for token in tokens if token.tag),
            "lemmas": frequent((t.lemma.lower() for t in tokens if lemmas and t.lemma), min_count),
            "chars": frequent("".join(token.form for token in tokens), min_count=2),
            "vectors": list(vector_words),
        }
        known = start.to_json() if start else {}
        return cls.from_json({name: union(known.get(name, ()), found[name]) for name in found})

    @classmethod
    def from_json(cls, items: dict[str, list[str]]) -> "Vocabularies":
        return cls(**{field.name: Vocabulary(items[field.name]) for field in fields(cls)})

    def to_json(self) -> dict[str, list[str]]:
        return {field.name: getattr(self, field.name).items for field in fields(self)}


def pair_labels(sentence: Sentence) -> dict[tuple[int, int], str]:
    """The label of each (head, dependent) pair that a parser can predict.

    The labels of parallel edges are joined into one, and self-loops are left out.
    """
    labels: dict[tuple[int, int], str] = {}
    for head, dependent, label, _ in sorted(sentence.edges, key=lambda edge: edge.label):
        if dependent not in (head, ROOT):
            earlier = labels.get((head, dependent))
            labels[head, dependent] = label if earlier is None else earlier + LABEL_JOINER + label
    return labels


def frequent(items: Iterable[str], min_count: int = 1) -> list[str]:
    return [item for item, count in Counter(items).most_common() if count >= min_count]


def union(*lists: Iterable[str]) -> list[str]:
    """Each item once, in the order of first appearance."""
    return list(dict.fromkeys(item for items in lists for item in items))
