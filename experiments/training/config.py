"""A run's settings: the model's, the optimiser's and W&B's."""

from dataclasses import dataclass, field, fields

from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.settings import at_least, fraction, one_of, some_of


@dataclass
class TrainConfig:
    seed: int = at_least(0, default=1)
    epochs: int | None = at_least(1, default=None, at_most=10**6)
    evaluate_every: int | None = at_least(1, default=None)
    max_steps: int | None = at_least(1, default=None)
    patience: int = at_least(1, default=8)
    choose_by: str = one_of("all", "graphs")
    batch_tokens: int = at_least(1, default=700)
    accumulate: int = at_least(1, default=1)
    batch_megabytes: float | None = at_least(1, default=None)
    max_length: int = at_least(1, default=150)
    max_sentences: int | None = at_least(1, default=None)
    repeats: list[int] = field(default_factory=list)
    exclude_gold: bool = True
    teach_corpora: bool = True
    optimizer: str = one_of("adamw", "adam")
    learning_rate: float = at_least(0, default=3e-3)
    transformer_learning_rate: float = at_least(0, default=2e-4)
    beta1: float = fraction(0.9)
    beta2: float = fraction(0.98)
    epsilon: float = at_least(0, default=1e-8)
    weight_decay: float = at_least(0, default=0.05)
    clip: float = at_least(0, default=5.0)
    schedule: str = one_of("linear", "exponential")
    warmup: float = fraction(0.03)
    decay_rate: float = fraction(0.75)
    decay_steps: int = at_least(1, default=5000)
    loss_mean: str = one_of("words", "items")
    precision: str = one_of("auto", "fp32", "bf16")
    augment: float = fraction(0.0)
    augment_kinds: list[str] = some_of(
        "typeset", "typed", "no-stop", "lower", "orders", "hyphens", "curly-quotes", "capitals"
    )
    segmenter: str = one_of("auto", "english", "none", "transformer")
    checkpoint_seconds: float = at_least(0, default=120.0)


@dataclass
class WandbConfig:
    mode: str = one_of("auto", "offline", "online", "disabled")
    project: str = "sdp-gnn"
    entity: str | None = None
    name: str | None = None
    group: str | None = None
    tags: list[str] = field(default_factory=list)
    log_model: bool = False
    log_text: bool = False


@dataclass
class RunConfig(ModelConfig):
    train: TrainConfig = field(default_factory=TrainConfig)
    wandb: WandbConfig = field(default_factory=WandbConfig)

    def model(self) -> ModelConfig:
        return ModelConfig(**{part.name: getattr(self, part.name) for part in fields(ModelConfig)})
