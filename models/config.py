"""Everything that decides a model's shape. docs/settings.md is written from these classes."""

from dataclasses import dataclass, field
from typing import Any

from sdp_gnn.models.settings import at_least, depth, fraction, one_of, retired, size, some_of

# The keys of `parsers.PARSERS`, for code that must not import torch.
PARSER_NAMES = ("biaffine", "mfvi", "lbp", "hosdp-gcn", "hosdp-gat", "egnn", "egnn-pruned")


@dataclass
class InputsConfig:
    """What the encoder reads. An input that the training data lacks is turned off, with a
    warning."""

    words: bool = True
    """Learn an embedding of each word."""
    tags: bool = False
    """Read each word's part-of-speech tag. Such a model cannot parse raw text, which has no
    tags."""
    lemmas: bool = False
    """Read each word's lemma. Such a model cannot parse raw text either."""
    chars: str = one_of("cnn", "lstm", "none")
    """The network that reads a word's spelling, as overlapping groups of three characters. HOSDP's
    paper uses the LSTM."""
    vectors: str | None = None
    """A GloVe or word2vec text file: plain, gzipped, or in a zip archive as `x.zip/member`. The
    vectors stay frozen, and are saved in the model."""
    vectors_limit: int | None = at_least(1, default=None)
    """Keep only this many words of the `vectors` file."""
    transformer: str | None = None
    """The name or folder of a Hugging Face encoder, with safetensors weights. A word's vector is
    the mean of its subwords' states in the last layer."""
    fine_tune: bool = True
    """Train the transformer's weights along with the rest of the model."""
    frozen_layers: int | None = depth(None)
    """Keep the transformer's embeddings, and this many of its lowest layers, fixed."""
    transformer_layers: int | None = at_least(1, default=None)
    """Use only this many of the transformer's lowest layers."""
    transformer_width: int | None = size(None)
    """Project the transformer's output to this width."""
    transformer_window: int = at_least(8, default=256)
    """How many subwords the transformer reads at a time. A longer sentence is read in windows that
    overlap by half."""
    width: int = size(100)
    """The width of the vectors for a word, for its lemma and for its spelling."""
    tag_width: int = size(50)
    """The width of a tag's embedding."""
    char_width: int = size(32)
    """The width of a character's embedding."""
    min_count: int = at_least(1, default=2)
    """Words and lemmas that are rarer than this in the training data count as unknown."""
    dropout: float = fraction(0.12)
    """The probability that an input of a word, such as its embedding or its spelling, is dropped
    whole in training. On a transformer's output it drops single features."""


@dataclass
class EncoderConfig:
    """The layers over the inputs, which all heads share."""

    kind: str = one_of("lstm", "convolution")
    """A BiLSTM, or a gated convolution over seven words with the same output width. The convolution
    is faster, and suits a model whose transformer has read the whole sentence already."""
    n_layers: int = depth(2)
    """The number of layers."""
    hidden_width: int = size(160)
    """Half the width of a word's state. A BiLSTM has this width in each direction."""
    dropout: float = fraction(0.15)
    """The dropout after each layer."""


@dataclass
class ScorerConfig:
    """The biaffine scorer of edges and labels. `egnn-pruned` uses it to choose its candidate
    edges."""

    edge_width: int = size(128)
    """The width of the MLPs that score edges."""
    label_width: int = size(32)
    """The width of the MLPs that score labels."""
    dropout: float = fraction(0.1)
    """The dropout in those MLPs, in E-GNN's first pair states, and in the heads that predict tags,
    lemmas and other layers."""
    edge_weight: float = fraction(0.5)
    """The weight of the edge loss, which HOSDP's paper calls λ. The label loss has the weight 1 -
    λ."""


@dataclass
class SecondOrderConfig:
    """The parsers `mfvi` and `lbp`."""

    width: int = size(48)
    """The width of the trilinear factors."""
    n_iterations: int = depth(3)
    """The number of steps of inference."""


@dataclass
class HosdpConfig:
    """The parsers `hosdp-gcn` and `hosdp-gat`."""

    first_pass: str = one_of("vanilla", "joint", "jackknife", "noised", "file")
    """Where the word graph comes from, as [explained below](#hosdps-first-pass)."""
    n_folds: int = depth(3, minimum=2)
    """The number of folds into which `first_pass=jackknife` cuts the training data."""
    noise: float = fraction(0.15)
    """The share of the first-pass edges that `first_pass=noised` moves or removes in training."""
    withhold: float = fraction(0.8)
    """The share of the training sentences that get no first pass. They are drawn anew in each
    batch, and make the second stage learn to parse, where it could otherwise copy the first."""
    labels: bool = True
    """Put the labels of the first-pass edges into the messages."""
    trust: float = at_least(0.01, default=0.5, at_most=1)
    """Multiply each message by this in parsing, but not in training. The first pass is right more
    often on its own training sentences, so the second stage learns to trust it too much."""
    threshold: float | None = at_least(0.01, default=None, at_most=0.99)
    """The probability above which a pair is an edge of the first pass. With `null` it is the
    threshold that the vanilla parser fitted on dev."""
    own_seed: bool = True
    """Give the second stage other initial weights, dropout and batches than the vanilla parser had,
    so that the two make different mistakes."""
    relations: list[str] = some_of("heads", "dependents")
    """The neighbours in the first-pass graph that send messages to a word: its `heads`, its
    `dependents` or both."""
    n_layers: int = depth(2)
    """The number of GNN layers. With 0 no messages are passed, which gives a baseline to compare
    with."""
    hidden_width: int = size(128)
    """The GNN's width."""
    n_heads: int = at_least(1, default=4)
    """The number of attention heads in a GAT layer."""
    dropout: float = fraction(0.1)
    """The dropout after each layer."""
    concatenate: bool = True
    """Give the scorer the encoder's states as well as the GNN's."""


@dataclass
class EgnnConfig:
    """The parsers `egnn` and `egnn-pruned`."""

    relations: list[str] = some_of("sib", "cop", "grdp", "grds", plugins=True)
    """The neighbours that send messages to the word pair i → j: `sib` is i → k, `cop` is k → j,
    `grdp` is k → i and `grds` is j → k. You can [add your own](plugins.md#a-relation)."""
    n_layers: int = depth(2)
    """The number of GNN layers, which may be 0."""
    hidden_width: int = size(96)
    """The width of a pair's state."""
    attention_width: int = size(24)
    """The width of each relation's queries and keys."""
    update: str = one_of("prenorm", "paper")
    """How a layer updates a pair's state. `prenorm` uses layer normalisation, residual connections
    and a projection for each relation. `paper` uses the equation of the E-GNN paper."""
    scale_scores: bool = True
    """With the update `paper`, divide the attention's scores by the square root of its width."""
    dropout: float = fraction(0.0)
    """The dropout in the GNN."""
    include_self: bool = False
    """Make a pair its own neighbour in every relation, as the paper's footnote 2 does."""
    share_layers: bool = False
    """Use one set of weights for all layers."""
    recompute_attention: bool = True
    """Compute the attention anew in each layer. Otherwise all layers use the first layer's
    attention."""
    messages: bool = True
    """Pass messages between pairs. With `false` the layers keep their depth but have no attention,
    which gives a baseline to compare with."""
    matrix_products: bool = True
    """Under `--backend auto`, let `egnn` attend by matrix products, which is faster than passing
    messages and gives the same result."""
    candidates_per_word: float = at_least(0.1, default=3.0, at_most=2**20)
    """The number of word pairs that `egnn-pruned` keeps as candidate edges, for each word of the
    sentence."""


@dataclass
class OutputsConfig:
    """What the model predicts besides its graphs. The model learns an output only if the training
    corpus has labels for it."""

    frames: bool = True
    """Predict each word's frame."""
    tags: bool = True
    """Predict tags, unless the model reads them."""
    lemmas: bool = True
    """Predict lemmas, unless the model reads them."""
    edit_share: float = fraction(0.0)
    """A lemma is predicted as an edit of its word, such as removing "ed". The model learns only the
    edits that at least this share of the training words have, and fewer edits make it faster. It
    looks up the lemmas of the other training words in a table."""
    universal: bool = False
    """Predict [UD's basic tree and UPOS](data.md#enhanced-ud). It is on by default if a corpus is
    enhanced UD."""
    rolesets: str | None = None
    """The path of the rolesets.tsv that `sdp data propbank` writes. The model then knows the senses
    and lemmas of words that its corpus lacks, and what each role means."""
    share: bool = True
    """When you train on several corpora, let them train one shared head for a layer such as the
    lemmas, provided that their labels mostly agree."""
    hidden_width: int = size(64)
    """The width of the hidden layer in each head that labels words, such as the tagger."""
    weight: float = at_least(0, default=0.3)
    """The weight of each such head's loss."""
    relative_weight: bool = retired(True)
    """Multiply `outputs.weight` by the weight that the parser gives its graph loss, so that the
    balance between the two is the same in all parsers."""


@dataclass
class DecodingConfig:
    """How scores become a [well-formed graph](parsing.md#well-formed-graphs)."""

    acyclic: bool | None = None
    """Allow no cycles. By default this is on if no training graph has a cycle."""
    reachable: bool | None = None
    """Give every word a path from the root. By default this is on if every word of the training
    graphs has one."""
    tops: str = one_of("auto", "one", "at-most-one", "any")
    """How many tops a sentence has. `auto` follows the training graphs."""
    fit_threshold: bool = True
    """Choose the probability above which a pair is an edge by trying 13 values from 0.1 to 0.9 on
    the dev data. Otherwise a new model uses 0.5."""
    window: int = at_least(4, default=150)
    """The most words that `egnn` and `lbp` score at once. They score a longer sentence in
    overlapping windows of this size."""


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
        """The names in `egnn.relations` that a plug-in must register. There are none for a built-in
        parser that ignores that setting."""
        if self.parser in PARSER_NAMES and not self.parser.startswith("egnn"):
            return []
        return [name for name in self.egnn.relations if name not in EgnnConfig().relations]
