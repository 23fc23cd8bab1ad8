"""An item's Penn-style tokens, and the grammar's words over them."""

import re
from dataclasses import dataclass, field

from delphin import derivation
from delphin.mrs import EP
from delphin.tokens import YYTokenLattice

from sdp_gnn.data_utils.corpora.redwoods.predicates import split_predicate
from sdp_gnn.data_utils.corpora.redwoods.repository import ConversionError, Item

# Penn tags that follow from the form, where the stored tags are unreliable.
TAG_OF_FORM = {
    ",": ",",
    "$": "$",
    "’s": "VBZ",
    "n’t": "RB",
    **dict.fromkeys(".?!", "."),
    **dict.fromkeys([":", ";", "-", "--", "–", "—", "…", "..."], ":"),
    **dict.fromkeys("([{", "("),
    **dict.fromkeys(")]}", ")"),
    **dict.fromkeys("“‘", "``"),
    **dict.fromkeys("”’", "''"),
    **dict.fromkeys(["’ll", "’d"], "MD"),
    **dict.fromkeys(["’m", "’re", "’ve"], "VBP"),
}
TAG_REPAIRS = {"JJSS": "JJS", "PRP$R": "PRP$"}
# These tokens are never graph nodes. The colon is not listed, because in DM it may be a predicate.
PUNCTUATION = re.compile(r"[-–—.,;!?¿…()\[\]{}“”‘’\"']+")


@dataclass
class Piece:
    """A token while it is being built, with its character span in the text."""

    form: str
    start: int
    end: int
    tag: str
    lemma: str | None = None
    frame: str | None = None


@dataclass
class Word:
    """One lexical entry in the derivation, and its tokens other than punctuation."""

    entry: str
    form: str
    start: int
    end: int
    inflected: bool
    tokens: list[int] = field(default_factory=list)

    @property
    def is_punctuation(self) -> bool:
        """Whether the grammar analysed the word as a punctuation mark."""
        return "_pct" in self.entry

    @property
    def is_contraction(self) -> bool:
        """Whether the word is a negated auxiliary written as two tokens."""
        return len(self.tokens) == 2 and bool(re.search(r"n[’']t$|^cannot$", self.form))


def read_words_and_tokens(item: Item) -> tuple[list[Word], list[Piece]]:
    words = _read_words(item)
    tokens = _join_compounds(_read_pieces(item, words), item.text)
    for word in words:
        word.tokens = [
            index
            for index, token in enumerate(tokens)
            if token.start < word.end
            and word.start < token.end
            and not PUNCTUATION.fullmatch(token.form)
        ]
    return words, tokens


def lemma_of(word: Word, eps: list[EP]) -> str:
    """The word's citation form; the parts of a multiword are joined by +."""
    form = word.form.replace(" - ", "-+").replace(" ", "+")
    for ep in eps:
        if word.inflected and form[0].isalpha() and ep.predicate.startswith("_"):
            lemma = split_predicate(ep.predicate)[0]
            if ep.predicate.endswith("/nns_u_unknown"):
                return re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", lemma))
            return lemma
    return form


def _read_words(item: Item) -> list[Word]:
    """The derivation's lexical entries, not yet aligned with tokens."""
    words: list[Word] = []

    def visit(node: derivation.UDFNode, inflected: bool) -> None:
        leaf = node.daughters[0]
        if not isinstance(leaf, derivation.UDFTerminal):
            for daughter in node.daughters:
                visit(daughter, inflected or node.entity.endswith(("_olr", "_odlr")))
            return
        features = " ".join(token.tfs for token in leaf.tokens)
        offsets = [int(n) for n in re.findall(r'\+(?:FROM|TO) (?:#\d+=)?\\*"(\d+)', features)]
        if not offsets:
            raise ConversionError("no character offsets")
        form = re.sub(r"⌊\S|\S⌋|[⌊⌋¦]", "", leaf.form).strip() or "_"
        words.append(Word(node.entity, form, min(offsets), max(offsets), inflected))

    visit(derivation.from_string(item.derivation), False)
    return words


def _read_pieces(item: Item, words: list[Word]) -> list[Piece]:
    """The stored tokens, with `cannot` and full stops split and tags repaired."""
    full_stops = {word.end for word in words if word.is_punctuation and word.form == "."}
    pieces: list[Piece] = []
    for yy in YYTokenLattice.from_string(item.tokens).tokens:
        start, end = yy.lnk.data
        form = re.sub(r"\s+", "_", yy.form)
        tag = yy.pos[0][0] if yy.pos else "_"
        tag = TAG_OF_FORM.get(form.lower(), TAG_REPAIRS.get(tag, tag))
        if end in full_stops and re.fullmatch(r"[^\W\d]{2,}\.", form):
            pieces += [Piece(form[:-1], start, end - 1, tag), Piece(".", end - 1, end, ".")]
        elif form.lower() == "cannot":
            pieces += [Piece(form[:3], start, end - 3, "MD"), Piece(form[3:], end - 3, end, "RB")]
        elif re.fullmatch(r"\d[\d.,:]*", form):
            pieces.append(Piece(form, start, end, "CD"))
        elif form and not re.search("[⌊⌋]", form):  # leftover Wikipedia markup
            pieces.append(Piece(form, start, end, tag))
    return pieces


def _join_compounds(pieces: list[Piece], text: str) -> list[Piece]:
    """Make one token of `well - known` and `and / or` where the text has no spaces."""

    def joins(left: Piece, mark: Piece, right: Piece) -> bool:
        return (
            mark.form in ("-", "/")
            and not re.search(r"\s", text[left.end : right.start])
            and bool(re.search(r"\w", left.form) and re.match(r"\w", right.form))
        )

    tokens: list[Piece] = []
    for piece in pieces:
        if len(tokens) > 1 and joins(tokens[-2], tokens[-1], piece):
            mark, left = tokens.pop(), tokens.pop()
            keeps_tag = piece.tag.startswith("NNP") or left.tag == piece.tag
            form = left.form + mark.form + piece.form
            piece = Piece(form, left.start, piece.end, piece.tag if keeps_tag else "JJ")
        tokens.append(piece)
    return tokens
