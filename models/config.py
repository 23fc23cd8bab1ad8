"""Everything that decides a model's shape. docs/settings.md is written from these classes."""

from dataclasses import dataclass, field
from typing import Any

from sdp_gnn.models.settings import at_least, depth, fraction, one_of, size, some_of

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
    """How a word's characters are read, three at a time. HOSDP's paper has the LSTM."""
    vectors: str | None = None
    """A GloVe or word2vec text file: plain, gzipped, or in a zip archive as `x.zip/member`. The
    vectors stay frozen, and are saved in the model."""
    vectors_limit: int | None = at_least(1, default=None)
    """Keep only this many of that file's words."""
    transformer: str | None = None
    """A Hugging Face encoder's name or folder, with safetensors weights. A word gets the mean of
    its subwords' last states."""
    fine_tune: bool = True
    """Train the transformer too."""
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
    """The width of a word's, a lemma's and a spelling's vector."""
    tag_width: int = size(50)
    """The width of a tag's embedding."""
    char_width: int = size(32)
    """The width of a character's embedding."""
    min_count: int = at_least(1, default=2)
    """Words and lemmas that are rarer than this in the training data count as unknown."""
    dropout: float = fraction(0.12)
    """The share of words that lose each input in training."""


@dataclass
class EncoderConfig:
    """The BiLSTM over the inputs, which all heads share."""

    n_layers: int = depth(2)
    """The number of layers."""
    hidden_width: int = size(160)
    """The width of one direction."""
    dropout: float = fraction(0.15)
    """The dropout after each layer."""


@dataclass
class ScorerConfig:
    """The biaffine scorer. `egnn-pruned` chooses its candidates with one."""

    edge_width: int = size(128)
    """The width of the MLPs that score edges."""
    label_width: int = size(32)
    """The width of the MLPs that score labels."""
    dropout: float = fraction(0.1)
    """The dropout in those MLPs, and in the other heads."""
    edge_weight: float = fraction(0.5)
    """HOSDP's λ: the edge loss has this weight, and the label loss the rest."""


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

    first_pass: str = one_of("joint", "vanilla", "jackknife", "noised", "file")
    """Where the word graph comes from, as [explained below](#hosdps-first-pass)."""
    n_folds: int = depth(3, minimum=2)
    """The number of folds for `jackknife`."""
    noise: float = fraction(0.15)
    """The share of edges that `noised` spoils."""
    relations: list[str] = some_of("heads", "dependents")
    """Whom a word hears from."""
    n_layers: int = depth(2)
    """The GNN's layers. With none, the parser is its own control."""
    hidden_width: int = size(128)
    """The GNN's width."""
    n_heads: int = at_least(1, default=4)
    """The number of attention heads in a GAT layer."""
    dropout: float = fraction(0.1)
    """The dropout after each layer."""
    concatenate: bool = True
    """Show the scorer the BiLSTM's states beside the GNN's."""


@dataclass
class EgnnConfig:
    """The parsers `egnn` and `egnn-pruned`."""

    relations: list[str] = some_of("sib", "cop", "grdp", "grds", plugins=True)
    """Which pairs a pair hears from. You can [add your own](plugins.md#a-relation)."""
    n_layers: int = depth(2)
    """The GNN's layers, which may be none."""
    hidden_width: int = size(96)
    """The width of a pair's state."""
    attention_width: int = size(24)
    """The width of each relation's queries and keys."""
    update: str = one_of("prenorm", "paper")
    """`prenorm` layers have residuals and a projection for each relation. `paper` is the paper's
    update."""
    dropout: float = fraction(0.0)
    """The dropout in the GNN."""
    include_self: bool = False
    """Make a pair its own neighbour in every relation, as the paper's footnote 2 does."""
    share_layers: bool = False
    """Use one set of weights for all layers."""
    recompute_attention: bool = True
    """Compute the attention anew in each layer."""
    messages: bool = True
    """Without messages the layers lack their attention term, and the parser is its own control."""
    matrix_products: bool = True
    """Under `--backend auto`, let `egnn` attend by matrix products, which is faster than passing
    messages and gives the same result."""
    candidates_per_word: float = at_least(0.1, default=3.0, at_most=2**20)
    """In a sentence of n words, `egnn-pruned` keeps this many times n pairs."""


@dataclass
class OutputsConfig:
    """What the model predicts besides its graphs. A head exists only if the corpus has its
    layer."""

    frames: bool = True
    """Predict each word's frame."""
    tags: bool = True
    """Predict tags, unless the model reads them."""
    lemmas: bool = True
    """Predict lemmas, unless the model reads them."""
    edit_share: float = fraction(0.0)
    """A lemma is predicted as an edit of its word. Learn only the edits that at least this share of
    the words have, which makes a model faster. The corpus's other words keep their lemmas in a
    table."""
    universal: bool = False
    """Predict [UD's basic tree and UPOS](ud.md). It is on by default if a corpus is enhanced UD."""
    rolesets: str | None = None
    """The rolesets.tsv that `sdp data propbank` writes. The model then knows the senses and lemmas
    of words that its corpus lacks, and what each role means."""
    share: bool = True
    """Let several corpora train one head for a word layer, such as the lemmas, where their labels
    mostly agree."""
    hidden_width: int = size(64)
    """The width of each word head's hidden layer."""
    weight: float = at_least(0, default=0.3)
    """The weight of each word head's loss."""
    relative_weight: bool = True
    """Take that weight relative to the graph's loss, so that it means the same in all parsers."""


@dataclass
class DecodingConfig:
    """How scores become a [well-formed graph](parsing.md#well-formed-graphs)."""

    acyclic: bool | None = None
    """Allow no cycles. By default this holds if it holds in every training graph."""
    reachable: bool | None = None
    """Give every word a path from the root. By default this holds if it holds in every training
    graph."""
    tops: str = one_of("auto", "one", "at-most-one", "any")
    """How many tops a sentence has. `auto` follows the training graphs."""
    fit_threshold: bool = True
    """Choose the edge threshold on dev, among nine from 0.2 to 0.7. Otherwise it is 0.5."""
    window: int = at_least(4, default=150)
    """`egnn` and `lbp` score a longer sentence this many words at a time."""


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
