"""The heads of three columns: frames, tags and universal parts of speech."""

from collections.abc import Iterable, Sequence

import numpy as np

from sdp_gnn.data_utils.sentence import COLUMNS, Label, Sentence, has_column
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.words import WordHead


class ColumnHead(WordHead):
    """A head for a field of `Token`. The setting outputs.KIND asks for it, unless inputs.KIND makes
    the model read that field."""

    learns_blanks = True

    @classmethod
    def is_wanted(cls, config: ModelConfig, sentences: Sequence[Sentence]) -> bool:
        is_asked = getattr(config.outputs, cls.kind) and not getattr(config.inputs, cls.kind, False)
        return is_asked and has_column(sentences, COLUMNS[cls.kind])


class FrameHead(ColumnHead):
    """Each word's frame. In DM that is its class and the types of its arguments, and in PSD its
    sense.

    Frames are part of the graph, so any frames in the input are replaced.
    """

    kind = "frames"
    is_shared = False

    def beside(self, task: str) -> None:
        return None


class TagHead(ColumnHead):
    """Each word's part of speech. A tag in the input stays."""

    kind = "tags"

    def choose(self, sentence: Sentence, best: list[str], scores: np.ndarray) -> Iterable[Label]:
        pairs = zip(sentence.tokens, best, strict=True)
        return (token.tag or name or None for token, name in pairs)


class UposHead(ColumnHead):
    """Each word's universal part of speech, which UD requires on every word. A word without a tag
    gets it as its tag too, just as when a CoNLL-U file is read."""

    kind = "upos"

    @classmethod
    def is_wanted(cls, config: ModelConfig, sentences: Sequence[Sentence]) -> bool:
        return config.outputs.universal and has_column(sentences, "upos")

    def choose(self, sentence: Sentence, best: list[str], scores: np.ndarray) -> Iterable[Label]:
        for token, name, own in zip(sentence.tokens, best, scores, strict=True):
            yield (
                token.upos
                or name
                or next(filter(None, (self.classes[index] for index in np.argsort(-own))))
            )

    def decode(self, sentences: Sequence[Sentence], scores: np.ndarray) -> list[Sentence]:
        return [
            each.with_layer(TagHead.kind, (token.tag or token.upos for token in each.tokens))
            for each in super().decode(sentences, scores)
        ]
