"""Everything that decides a model's shape. The defaults are those of the preset `cpu`."""

from dataclasses import dataclass, field
from typing import Any

from sdp_gnn.models.settings import at_least, depth, fraction, one_of, size, some_of

# The keys of `parsers.PARSERS`, for code that must not import torch.
PARSER_NAMES = ("biaffine", "mfvi", "lbp", "hosdp-gcn", "hosdp-gat", "egnn", "egnn-pruned")


@dataclass
class InputsConfig:
    words: bool = True
    tags: bool = False
    lemmas: bool = False
    chars: str = one_of("cnn", "lstm", "none")
    vectors: str | None = None
    vectors_limit: int | None = at_least(1, default=None)
    transformer: str | None = None
    fine_tune: bool = True
    frozen_layers: int | None = depth(None)
    transformer_layers: int | None = at_least(1, default=None)
    transformer_width: int | None = size(None)
    transformer_window: int = at_least(8, default=256)
    width: int = size(100)
    tag_width: int = size(50)
    char_width: int = size(32)
    min_count: int = at_least(1, default=2)
    dropout: float = fraction(0.12)


@dataclass
class EncoderConfig:
    n_layers: int = depth(2)
    hidden_width: int = size(160)
    dropout: float = fraction(0.15)


@dataclass
class ScorerConfig:
    edge_width: int = size(128)
    label_width: int = size(32)
    dropout: float = fraction(0.1)
    edge_weight: float = fraction(0.5)


@dataclass
class SecondOrderConfig:
    width: int = size(48)
    n_iterations: int = depth(3)


@dataclass
class HosdpConfig:
    first_pass: str = one_of("joint", "vanilla", "jackknife", "noised", "file")
    n_folds: int = depth(3, minimum=2)
    noise: float = fraction(0.15)
    relations: list[str] = some_of("heads", "dependents")
    n_layers: int = depth(2)
    hidden_width: int = size(128)
    n_heads: int = at_least(1, default=4)
    dropout: float = fraction(0.1)
    concatenate: bool = True


@dataclass
class EgnnConfig:
    relations: list[str] = some_of("sib", "cop", "grdp", "grds", plugins=True)
    n_layers: int = depth(2)
    hidden_width: int = size(96)
    attention_width: int = size(24)
    update: str = one_of("prenorm", "paper")
    dropout: float = fraction(0.0)
    include_self: bool = False
    share_layers: bool = False
    recompute_attention: bool = True
    messages: bool = True
    matrix_products: bool = True
    candidates_per_word: float = at_least(0.1, default=3.0, at_most=2**20)


@dataclass
class OutputsConfig:
    frames: bool = True
    tags: bool = True
    lemmas: bool = True
    universal: bool = False  # UD's tree and UPOS; `build_config` sets it for UD
    rolesets: str | None = None
    share: bool = True
    hidden_width: int = size(64)
    weight: float = at_least(0, default=0.3)
    relative_weight: bool = True


@dataclass
class DecodingConfig:
    """None and `auto` mean: if every training graph obeys it."""

    acyclic: bool | None = None
    reachable: bool | None = None
    tops: str = one_of("auto", "one", "at-most-one", "any")
    fit_threshold: bool = True
    window: int = at_least(4, default=150)


@dataclass
class ModelConfig:
    parser: str = "egnn-pruned"
    inputs: InputsConfig = field(default_factory=InputsConfig)
    encoder: EncoderConfig = field(default_factory=EncoderConfig)
    scorer: ScorerConfig = field(default_factory=ScorerConfig)
    second_order: SecondOrderConfig = field(default_factory=SecondOrderConfig)
    hosdp: HosdpConfig = field(default_factory=HosdpConfig)
    egnn: EgnnConfig = field(default_factory=EgnnConfig)
    outputs: OutputsConfig = field(default_factory=OutputsConfig)
    decoding: DecodingConfig = field(default_factory=DecodingConfig)
    plugin: dict[str, Any] = field(default_factory=dict)

    @property
    def plugin_relations(self) -> list[str]:
        """Those of `egnn.relations` that users' code must register, if the parser may read them."""
        if self.parser in PARSER_NAMES and not self.parser.startswith("egnn"):
            return []
        return [name for name in self.egnn.relations if name not in EgnnConfig().relations]
