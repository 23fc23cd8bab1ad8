"""The vocabularies, heads, word vectors and transformer that a run's models are built from."""

import hashlib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import torch

from sdp_gnn.data_utils.batching.rolesets import read_rolesets
from sdp_gnn.data_utils.batching.vectors import read_vectors
from sdp_gnn.data_utils.batching.vocabulary import N_RESERVED, Vocabularies, union
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.training.fine_tuning import Start
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.description import DEFAULT_TASK, Description
from sdp_gnn.models.devices import choose_device
from sdp_gnn.models.encoder.pretrained import fetch
from sdp_gnn.models.encoder.probe import probe
from sdp_gnn.models.heads.base import MIN_KNOWN_SHARE, Head
from sdp_gnn.models.heads.registry import head_classes
from sdp_gnn.models.network import Network
from sdp_gnn.models.pipeline.model import Model
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.runtimes.eager import TorchRuntime

MAX_PARAMETERS = 10**9  # besides a pretrained transformer's
ON_CPU = Placement("cpu")

Corpora = Mapping[str, Sequence[Sentence]]  # by task


class Materials:
    def __init__(
        self, config: ModelConfig, corpora: Corpora | Sequence[Sentence], start: Start | None = None
    ) -> None:
        inputs = config.inputs
        self.config, self.start = config, start
        self.digests: dict[str, str] = {}
        self.vectors = start.vectors if start else None
        self.transformer: Any = start.transformer if start else None
        self._outline = start.outline if start else None
        self._vector_words: list[str] = []
        if inputs.vectors and not start:
            self._vector_words, table = read_vectors(inputs.vectors, limit=inputs.vectors_limit)
            self.digests["vector"] = hashlib.sha256(table.data).hexdigest()
            scaled = torch.from_numpy(table / (table.std() or 1))
            self.vectors = torch.cat([scaled.new_zeros(N_RESERVED, table.shape[1]), scaled])
        if inputs.transformer and not start:
            self.transformer, self._outline = fetch(
                inputs.transformer, n_layers=inputs.transformer_layers
            )
        if config.outputs.rolesets:
            rolesets = ascii(read_rolesets(config.outputs.rolesets)).encode()
            self.digests["rolesets'"] = hashlib.sha256(rolesets).hexdigest()
        named = corpora if isinstance(corpora, Mapping) else {DEFAULT_TASK: corpora}
        self.description = self.describe(named)

    def describe(self, corpora: Corpora, *, labelled: Corpora | None = None) -> Description:
        """Gather the vocabularies, and give each corpus the heads that it can train. With
        `labelled`, the heads are fitted to that form of the corpora instead."""
        config, start = self.config, self.start
        vocabularies = Vocabularies.fit(
            [sentence for sentences in corpora.values() for sentence in sentences],
            min_count=config.inputs.min_count,
            words=config.inputs.words,
            lemmas=config.inputs.lemmas,
            vector_words=self._vector_words,
            start=start.description.vocabularies if start else None,
        )
        heads: dict[str, Head] = {}
        tasks: dict[str, list[str]] = {task: [] for task in corpora}
        classes = head_classes()
        for task, sentences in (labelled or corpora).items():
            for kind, head in classes.items():
                name = f"{task}/{kind}"
                old = start.heads.get(name) if start else None
                if head.is_wanted(config, sentences):
                    if head.is_shared and config.outputs.share:  # reuse an earlier corpus's head
                        alike = (x for x, own in heads.items() if own.kind == kind)
                        suited = (
                            x for x in alike if heads[x].known_share(sentences) >= MIN_KNOWN_SHARE
                        )
                        name = next(suited, name)
                    heads[name] = head.fit(config, sentences, heads.get(name, old))
                elif old:
                    heads[name] = old
                else:
                    continue
                tasks[task].append(name)
            if not any(heads[name].is_in(sentences) for name in tasks[task]):
                layers = ", ".join(union(*(sentence.layers for sentence in sentences))) or "none"
                raise SdpError(
                    f"{sentences[0].place}: no head can learn from this corpus. Its layers are: "
                    f"{layers}. Give a file with labels, or --code FILE.py with a head for a layer."
                )
        return Description(config, vocabularies, heads, tasks, self._outline)

    def check(self, placement: Placement) -> None:
        """Build the model once, so that bad settings fail before the run folder is touched."""
        if self._outline:
            device, precision = choose_device(placement.device), placement.precision
            probe(self.transformer, self._outline, self.config.inputs, device, precision)
        with torch.device("meta"):
            network = Network(self.description, vectors=self.vectors, transformer=self.transformer)
        if (size := sum(p.numel() for p in network.parameters() if p.is_meta)) > MAX_PARAMETERS:
            raise SdpError(
                f"The model would have {size:,} parameters, and the limit is {MAX_PARAMETERS:,}. "
                "Lower its widths or its numbers of layers."
            )
        self.build(self.description, seed=0, placement=placement)

    def build(
        self, description: Description | ModelConfig, *, seed: int, placement: Placement = ON_CPU
    ) -> Model:
        """A config alone stands for a model with the materials' own vocabularies and heads."""
        if isinstance(description, ModelConfig):
            description = replace(self.description, config=description)
        torch.manual_seed(seed % 2**64)
        network = Network(description, vectors=self.vectors, transformer=deepcopy(self.transformer))
        if self.start:
            self.start.graft(network, is_vanilla=description.config.parser != self.config.parser)
        return Model(description, TorchRuntime(network, description, placement))
