"""Checking an export against torch. Tracing can turn a size of its sample into a constant, so the
check uses sentences of other lengths."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np

from sdp_gnn.data_utils.batching.batch import Batch, EdgeScores
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence, Token
from sdp_gnn.models.decoding.edges import possible_logits
from sdp_gnn.models.pipeline.model import Model
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.runtimes.exported import OnnxRuntime
from sdp_gnn.models.storage.files import Stored

SAMPLE = (6, 9)  # the lengths of the sentences to trace with
TRIALS = ((1,), (23, 2, 14))
MAX_ERROR = 0.15  # the mean difference of the scores, as a share of their spread
MIN_SPREAD = 0.5  # the least spread assumed, since a rating head may score all words alike
_WORDS = "The cat that Mary saw wants to sleep , and the neighbourhood dogs bark at it ."


def sample_batch(model: Model, lengths: Sequence[int]) -> Batch:
    tokens = cycle(map(Token, _WORDS.split()))
    sentences = [Sentence(tuple(islice(tokens, length))) for length in lengths]
    return model.featurizer.batch(model.examples(sentences))


def check(exported: Stored, *, place: str) -> None:
    """Raise an error unless the export's scores are close to those of the same weights in torch."""
    model = Model.restore(exported, Placement("cpu", "torch"), place=place)
    runtime = OnnxRuntime(exported, Placement(), place=place)
    names = list(model.description.heads)
    for batch in (sample_batch(model, lengths) for lengths in TRIALS):
        expected = model.runtime.predict(batch, names)
        try:
            for name, scores in runtime.predict(batch, names).items():
                found, wanted = _real(scores, batch), _real(expected[name], batch)
                if not np.abs(found - wanted).mean() <= MAX_ERROR * max(wanted.std(), MIN_SPREAD):
                    raise ValueError(f"the scores of {name} differ from torch's")
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            raise SdpError(
                f"{place}: the export fails its check ({str(error)[:200]}). Use the model without "
                "exporting it."
            ) from error


def _real(scores: Any, batch: Batch) -> np.ndarray:
    """The scores as one flat array, without those of padding and of impossible edges."""
    if not isinstance(scores, EdgeScores):
        return scores[np.arange(scores.shape[1]) < batch.lengths[:, None]].ravel()
    possible = np.isfinite(possible_logits(np.zeros_like(scores.logits), batch.lengths))
    return np.append(scores.logits[possible], scores.labels(np.argwhere(possible)))
