"""Starting from a trained model: what is kept of it, and how its weights grow."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor

from sdp_gnn.data_utils.batching.batch import Counts, Split
from sdp_gnn.data_utils.batching.budget import parsing_batches
from sdp_gnn.data_utils.batching.vocabulary import UNKNOWN_ID
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import GRAPH, Sentence
from sdp_gnn.experiments.settings.presets import keys_read
from sdp_gnn.experiments.training.updates import TRANSFORMER_PREFIX
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.description import Description, Heads
from sdp_gnn.models.devices import choose_device, to_device
from sdp_gnn.models.encoder.encoder import Encoder
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.encoder.pruning import prune
from sdp_gnn.models.heads.base import MIN_KNOWN_SHARE, Head
from sdp_gnn.models.network import Network
from sdp_gnn.models.pipeline.loading import load
from sdp_gnn.models.runtimes.eager import VECTOR_TABLE
from sdp_gnn.models.settings import flatten
from sdp_gnn.models.storage.folder import read_model
from sdp_gnn.models.storage.places import locate

logger = logging.getLogger(__name__)

RATES = {"train.learning_rate": 1e-3, "train.transformer_learning_rate": 1e-4, "train.warmup": 0.1}
PRUNING_WORDS = 30_000  # the size of the sample by which a transformer is pruned
# These settings are not inherited from the starting model: they follow the new run's defaults.
_OWN = (
    *("outputs.relative_weight", "outputs.universal", "outputs.rolesets", "outputs.share"),
    "decoding.fit_threshold",
)
# These are inherited only if they are on. If one is off, the reason may only be that the starting
# model's corpus lacked the column.
_COLUMNS = ("outputs.frames", "outputs.tags", "outputs.lemmas")
# Changing a setting that ends in one of these leaves the weights that are kept valid.
_HARMLESS = (
    *("dropout", "fine_tune", "frozen_layers", "min_count", "transformer_window"),
    *("edge_weight", "noise", "n_folds", "matrix_products", "candidates_per_word"),
    *("hosdp.withhold", "hosdp.trust", "hosdp.threshold", "hosdp.own_seed"),
)
_ENCODER = ("inputs.", "encoder.")
_PARSER = ("parser", "scorer.", "second_order.", "hosdp.", "egnn.", "plugin.")
_LABEL_TABLE = re.compile(r"\.layers\.\d+\.labels\.")  # HOSDP's: its last row is the unknown label


def starting_settings(name: str | Path) -> dict[str, Any]:
    """The settings that `--init` starts from. Those that the model never read are not among them,
    since they hold only the defaults of the release that saved it."""
    config = read_model(locate(name)).description.config
    kept = _kept(config)
    return {key: kept[key] for key in keys_read(config) if key in kept} | RATES


def _kept(config: ModelConfig) -> dict[str, Any]:
    own = flatten(config)
    lacked = [key for key in _COLUMNS if not own[key]]
    return {key: own[key] for key in own if key not in (*_OWN, *lacked)}


class Start:
    """The model that `--init` names, and the choice of which of its heads the new model keeps."""

    def __init__(self, name: str | Path, *, device: str) -> None:
        self._model = model = load(name, device="cpu", backend="torch")
        self.name, self.description = str(name), model.description
        self.settings = _kept(model.config)
        self._weights = model.network.state_dict()
        self.vectors = self._weights.get(VECTOR_TABLE)
        words: Any = model.network.encoder.transformer
        self.transformer = words and words.network
        if words and choose_device(device).type != "cpu":
            # Loading on a CPU chose plain attention. None is SDPA, for the families that have it.
            self.transformer.set_attn_implementation(None)
        self.outline = model.description.outline
        self.heads: dict[str, Head] = {}  # the kept heads, under their names in the new model
        self._old_names: dict[str, str] = {}
        self._pruned: dict[str, Tensor] = {}

    def match(self, config: ModelConfig, corpora: Mapping[str, Sequence[Sentence]]) -> None:
        """Choose, for each corpus, the heads of the starting model to keep, and log the choice."""
        values = flatten(config)
        changed = [key for key in keys_read(config) if self.settings.get(key) != values[key]]
        # A convolution can start from a BiLSTM, but not the other way round.
        harmless = _HARMLESS + ("encoder.kind",) * (config.encoder.kind == "convolution")
        changed = [key for key in changed if not key.endswith(harmless)]
        if fixed := [key for key in changed if key.startswith(_ENCODER)]:
            raise SdpError(
                f"{self.name} has {fixed[0]}={self.settings[fixed[0]]}, and --init keeps its "
                "encoder as it is. Leave that setting out."
            )
        reshaped = [key for key in changed if key.startswith(_PARSER)]
        for task, sentences in corpora.items():
            old, share = self.description.closest_task(sentences, task)
            has_graph = any(sentence.edges for sentence in sentences)
            own = self.description.heads_of(old) if has_graph else {}
            shares = config.outputs.share
            for name, head in self.description.select(old).items():
                if head.kind == GRAPH:
                    fits = not reshaped
                else:
                    fits = not {"outputs.hidden_width", f"outputs.{head.kind}"} & set(changed)
                # A head is kept for a corpus of its own formalism. One that corpora may share, such
                # as a tagger, is kept for any corpus that has its layer.
                follows = name in own and share >= MIN_KNOWN_SHARE
                joins = shares and head.is_shared and head.is_in(sentences)
                if fits and (follows or joins) and head.known_share(sentences) >= MIN_KNOWN_SHARE:
                    self.heads[f"{task}/{head.kind}"] = head
                    self._old_names[f"{task}/{head.kind}"] = name
            if f"{task}/{GRAPH}" in self.heads:
                action = f"and its graph head '{old}', extended by whatever is new"
            elif not has_graph:
                action = "with heads that label this corpus's words"
            elif reshaped:
                action = f"with a fresh graph head, as {reshaped[0]} differs"
            else:
                action = f"with a fresh graph head, as it knows {share:.0%} of these labels"
            logger.info("%s: keeping the encoder of %s, %s.", task, self.name, action)

    def prune(self, corpora: Mapping[str, Split], n_units: int) -> None:
        """Prune the transformer that the new model gets, and that of HOSDP's vanilla parser."""
        logger.info("Keeping %d feed-forward units in each layer of the transformer.", n_units)
        outline, main = cast(Outline, self.outline), self._model.network
        for prefix in ("vanilla.", "") if main.vanilla else ("",):
            network: Any = main.vanilla if prefix else main
            whole, losses = network.encoder.transformer.network, self._losses(network, corpora)
            self.transformer, self.outline = prune(whole, outline, losses, n_units=n_units)
            self._pruned |= self.transformer.state_dict(prefix=prefix + TRANSFORMER_PREFIX)

    def _losses(self, network: Network, corpora: Mapping[str, Split]) -> Iterator[Tensor]:
        """The kept heads' summed loss on each batch of a fixed sample of the corpora."""
        tasks: dict[str, Heads] = {}
        for new, old in self._old_names.items():
            if self.heads[new].is_in(corpora[task := new.partition("/")[0]].sentences):
                tasks.setdefault(task, {})[old] = self.description.heads[old]
        if not tasks:
            raise SdpError(
                f"train.transformer_units chooses units by the heads of {self.name}, and none "
                "suits this data. Train without that setting first, and then shrink the result."
            )
        step = 1 + sum(len(s) for task in tasks for s in corpora[task].sentences) // PRUNING_WORDS
        model, ones = self._model, Counts(1, 1, 1)
        for task, heads in tasks.items():
            sample, graphs = corpora[task].sentences[::step], corpora[task].first_pass
            examples = model.examples(sample, graphs and graphs[::step])
            for run in parsing_batches(examples, share=model.runtime.share):
                gold = {
                    x: y.gold([y.target(sample[i]) for i in run], ones) for x, y in heads.items()
                }
                batch = model.featurizer.batch([examples[index] for index in run])
                losses = network.eval()(*to_device((batch, gold), network.device))
                yield torch.stack([*losses.values()]).sum()

    def encoder(self, description: Description, *, is_vanilla: bool) -> Encoder:
        """A frozen copy of the encoder, unshrunk, that reads the new model's vocabularies."""
        config = replace(description.config, encoder=self.description.config.encoder)
        words = self._model.network.encoder.transformer
        transformer = deepcopy(words and words.network)
        description = replace(description, config=config)
        network = Network(description, vectors=self.vectors, transformer=transformer)
        self.graft(network, is_vanilla=is_vanilla)
        return network.encoder.requires_grad_(False).eval()

    def graft(self, network: Network, *, is_vanilla: bool) -> None:
        """Copy the kept weights into `network`.

        `is_vanilla` says that the network is HOSDP's separately trained first-pass parser.
        """
        own_first_pass = is_vanilla and any(name.startswith("vanilla.") for name in self._weights)
        prefix = "vanilla." * own_first_pass
        kept = {"encoder.": "encoder."}
        for new, old in self._old_names.items():
            if own_first_pass or not is_vanilla or self.heads[new].kind != GRAPH:
                kept[f"heads.{new}."] = f"heads.{old}."
        for name, weight in network.state_dict().items():
            for new, old in kept.items():
                source = self._weights.get(key := prefix + old + name.removeprefix(new))
                if name.startswith(new) and source is not None:  # another kind of encoder has none
                    is_pruned = source.numel() > weight.numel()
                    _grow(weight, self._pruned[key] if is_pruned else source, name)
        lstm = getattr(self._model.network.get_submodule(f"{prefix}encoder"), "lstm", None)
        if lstm and (convolution := getattr(network.encoder, "convolution", None)):
            convolution.start_from(lstm)


@torch.no_grad()
def _grow(new: Tensor, old: Tensor, name: str) -> None:
    """Copy `old` into `new`, which may have room for more vocabulary items or classes.

    The grown model parses as the old one did. A new item or first-pass label starts as the unknown
    one. A new class starts as the mean of the old classes, so its score is never the highest.
    """
    for axis, size in enumerate(new.shape):
        if n_added := size - old.shape[axis]:
            if name.startswith("encoder."):
                one = old[[UNKNOWN_ID]]
            else:
                one = old[-1:] if _LABEL_TABLE.search(name) else old.mean(axis, keepdim=True)
            old = torch.cat([old, one.repeat_interleave(n_added, axis)], axis)
    new.copy_(old)
