"""Fine-tuning a transformer to say where sentences end."""

import math
from collections.abc import Sequence
from copy import deepcopy
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from sdp_gnn.data_utils.batching.batch import IGNORED, integers, pad
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.devices import CAN_FUSE, autocast, to_device
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.segmenter.features import Atoms
from sdp_gnn.models.segmenter.learned import SENTENCE_END, LearnedSegmenter
from sdp_gnn.models.segmenter.training.examples import answers
from sdp_gnn.models.segmenter.training.gold import Paragraph, paragraphs_of
from sdp_gnn.models.segmenter.training.layout import retype, text_of
from sdp_gnn.models.segmenter.transformer import EndScorer, TransformerSegmenter

_ATOMS_SEEN, _MOST_EPOCHS = 200_000, 10
_BATCH_ATOMS, _WARM_UP = 600, 0.1


class _Example(NamedTuple):
    atoms: list[str]
    ends: np.ndarray  # [atoms - 1]


def add_transformer(
    small: LearnedSegmenter,
    transformer: Any,
    files: Outline,
    train: Sequence[Sentence],
    *,
    seed: int,
    learning_rate: float,
    precision: str,
    device: torch.device,
) -> TransformerSegmenter:
    """Fine-tune a copy of the transformer to find sentence ends, and combine it with `small`.

    The transformer sees no line ends, so its training text has no made-up headings or lists.
    """
    torch.manual_seed(seed % 2**64)
    scorer, random = EndScorer(deepcopy(transformer), files), Random(seed)
    paragraphs = paragraphs_of(train, random)
    n_tokens = sum(len(line) for paragraph in paragraphs for line in paragraph)
    n_epochs = min(math.ceil(_ATOMS_SEEN / n_tokens), _MOST_EPOCHS)
    batches = [batch for _ in range(n_epochs) for batch in _epoch(paragraphs, random)]
    weights = [weight for weight in scorer.to(device).train().parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), fused=CAN_FUSE)
    for step, batch in enumerate(batches):
        progress = (step + 0.5) / len(batches)
        factor = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        optimizer.param_groups[0]["lr"] = learning_rate * factor
        optimizer.zero_grad()
        with autocast(precision, device):
            logits = scorer([example.atoms for example in batch])
        ends = to_device(pad([example.ends for example in batch], IGNORED), device)
        known = ends != IGNORED
        functional.binary_cross_entropy_with_logits(logits[known], ends[known].float()).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
    return TransformerSegmenter(small.to_bytes(), scorer)


def _epoch(paragraphs: list[Paragraph], random: Random) -> list[list[_Example]]:
    """Batches of paragraphs of about one length."""
    examples = []
    for paragraph in random.sample(paragraphs, len(paragraphs)):
        atoms = Atoms(text_of(typed := [retype(line, random) for line in paragraph]))
        ends = [answer.gap == SENTENCE_END for answer in answers(typed, atoms.text, atoms.spans)]
        if len(ends) > 1:
            examples.append(_Example(atoms.forms, integers(ends[:-1])))
    batches: list[list[_Example]] = []
    for example in sorted(examples, key=lambda each: len(each.atoms)):
        if not batches or (len(batches[-1]) + 1) * len(example.atoms) > _BATCH_ATOMS:
            batches.append([])
        batches[-1].append(example)
    return random.sample(batches, len(batches))
