"""The annotated formats by name."""

from collections.abc import Callable
from functools import partial

from sdp_gnn.data_utils.codecs import (
    brackets,
    conll2016,
    conllu,
    conllu_plus,
    jsonl,
    mrp,
    propbank,
    sdp,
)
from sdp_gnn.data_utils.codecs.blocks import Block, Parse, Parsed, read_tables
from sdp_gnn.data_utils.sentence import Sentence


def _tables(format: str, parse_block: Callable[[Block], Parsed]) -> Parse:
    return lambda lines, path: map(parse_block, read_tables(lines, path, format))


READERS: dict[str, Parse] = {
    "sdp": _tables("sdp", sdp.parse_block),
    "sdp2014": _tables("sdp2014", sdp.parse_block),
    "conllu": _tables("conllu", conllu.parse_block),
    "conllup": conllu_plus.parse,
    "conll2016": _tables("conll2016", conll2016.parse_block),
    "mrp": jsonl.parser("mrp", mrp.from_object, lambda key: key in ("id", "input")),
    "jsonl": jsonl.parser("jsonl", Sentence.from_dict, lambda key: key in jsonl.SALVAGED),
    "propbank": jsonl.parser("propbank", propbank.from_object, lambda key: key != "predicates"),
    **{name: partial(brackets.parse, format=name) for name in brackets.FORMATS},
}

# (sentence, its number in the file, whether to add probabilities) -> text
RENDERERS: dict[str, Callable[[Sentence, int, bool], str]] = {
    "sdp": partial(sdp.render, format="sdp"),
    "sdp2014": partial(sdp.render, format="sdp2014"),
    "conllu": conllu.render,
    "conll2016": conll2016.render,
    "mrp": mrp.render,
    "jsonl": jsonl.render,
    "propbank": propbank.render,
    **{name: partial(brackets.render, format=name) for name in brackets.FORMATS},
}
