"""A run's settings: the model's, the optimiser's and W&B's."""

from dataclasses import dataclass, field, fields

from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.settings import at_least, fraction, one_of, some_of


@dataclass
class TrainConfig:
    """The training loop."""

    seed: int = at_least(0, default=1)
    """The random seed. `--seed` is short for it."""
    epochs: int | None = at_least(1, default=None, at_most=10**6)
    """`--epochs` is short for it. By default it [follows the corpus's
    size](training.md#how-long-a-run-takes)."""
    evaluate_every: int | None = at_least(1, default=None)
    """The epochs between dev scores. By default a run is scored at most 20 times."""
    max_steps: int | None = at_least(1, default=None)
    """Stop after this many updates."""
    patience: int = at_least(1, default=8)
    """Stop after this many dev scores without a gain."""
    choose_by: str = one_of("all", "graphs")
    """Keep the epoch with the best mean dev score of `all` heads, or with the best LF of the
    `graphs`."""
    batch_tokens: int = at_least(1, default=700)
    """The words in a batch, or the subwords with a transformer, padding included."""
    accumulate: int = at_least(1, default=1)
    """The batches in one update."""
    batch_megabytes: float | None = at_least(1, default=None)
    """A batch that would need more memory is run in pieces, with the same update. By default it is
    400 on a CPU, and a quarter of a GPU's memory."""
    max_length: int = at_least(1, default=150)
    """Leave out training sentences with more words. Dev is never filtered."""
    max_sentences: int | None = at_least(1, default=None)
    """Train on a fixed random subset of each corpus."""
    repeats: list[int] = field(default_factory=list)
    """How often each corpus is seen in an epoch, in the order of `--train`, as in `[1,4]`. By
    default each is seen once."""
    exclude_gold: bool = True
    """Let `--exclude` remove sentences from the labelled corpora too, and not only from a teacher's
    text."""
    teach_corpora: bool = True
    """Let a teacher give each corpus the layers that it lacks."""
    optimizer: str = one_of("adamw", "adam")
    """The optimiser."""
    learning_rate: float = at_least(0, default=3e-3)
    """The peak rate."""
    transformer_learning_rate: float = at_least(0, default=2e-4)
    """The transformer's peak rate."""
    beta1: float = fraction(0.9)
    """Adam's first beta."""
    beta2: float = fraction(0.98)
    """Adam's second beta."""
    epsilon: float = at_least(0, default=1e-8)
    """Adam's epsilon."""
    weight_decay: float = at_least(0, default=0.05)
    """The weight decay."""
    clip: float = at_least(0, default=5.0)
    """The largest norm of a gradient. With 0 it is not clipped."""
    schedule: str = one_of("linear", "exponential")
    """After the warm-up the rate falls in a line to zero, or exponentially."""
    warmup: float = fraction(0.03)
    """The share of the updates over which the rate rises."""
    decay_rate: float = fraction(0.75)
    """The exponential schedule multiplies the rate by this much in `decay_steps` updates."""
    decay_steps: int = at_least(1, default=5000)
    """The exponential schedule's number of updates."""
    loss_mean: str = one_of("words", "items")
    """Divide each loss by the number of words, or by its own items, which are pairs or edges."""
    precision: str = one_of("auto", "fp32", "bf16")
    """`auto` takes bf16 where the hardware has instructions for it."""
    augment: float = fraction(0.0)
    """The share of training sentences that get each of `augment_kinds`. The kinds that seldom apply
    are tried four times as often, and capitals less than half as often."""
    augment_kinds: list[str] = some_of(
        "typeset", "typed", "no-stop", "lower", "orders", "hyphens", "curly-quotes", "capitals"
    )
    """The changes, in order: typeset quotes and dashes, typed ones, no final stop, lower case,
    English orders without their articles, hyphenated words joined, curly quotes for straight ones,
    and capitals."""
    segmenter: str = one_of("auto", "english", "none", "transformer")
    """`auto` [learns a segmenter](text.md) if the corpus has its text, and `transformer` learns a
    slower and better one. `english` takes the bundled one, and `none` leaves the model with
    rules."""
    checkpoint_seconds: float = at_least(0, default=120.0)
    """How often a checkpoint is written within an epoch."""


@dataclass
class WandbConfig:
    """[Weights & Biases](wandb.md)."""

    mode: str = one_of("auto", "offline", "online", "disabled")
    """`auto` follows `WANDB_MODE`, and is otherwise online only if you are logged in."""
    project: str = "sdp-gnn"
    """The W&B project."""
    entity: str | None = None
    """The user or team. By default it is yours."""
    name: str | None = None
    """The run's name."""
    group: str | None = None
    """The run's group."""
    tags: list[str] = field(default_factory=list)
    """The run's tags, as in `[a,b]`."""
    log_model: bool = False
    """Log the best model as an artifact."""
    log_text: bool = False
    """Also log what holds text of your corpus, such as pictures of dev sentences."""


@dataclass
class RunConfig(ModelConfig):
    train: TrainConfig = field(default_factory=TrainConfig)
    wandb: WandbConfig = field(default_factory=WandbConfig)

    def model(self) -> ModelConfig:
        return ModelConfig(**{part.name: getattr(self, part.name) for part in fields(ModelConfig)})
