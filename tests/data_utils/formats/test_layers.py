from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn import Edge, SdpError, Sentence, Token, read, write
from sdp_gnn.data_utils.codecs import conllu
from sdp_gnn.data_utils.codecs.registry import READERS
from tests.data_utils.formats.samples import numbered, save

WORDS = Sentence((Token("Dogs", misc="Gloss=a:b"), Token("bark")), (Edge(2, 1, "ARG1"),))
TEXTS = st.text("a1 %7C|,=:_\t\né", max_size=5)
WORD = st.integers(1, 2)
EDGES = st.builds(Edge, WORD | st.just(0), WORD, TEXTS, st.sampled_from([None, 0.25, 0.0]))
LABELS = st.none() | TEXTS | st.floats(allow_nan=False, allow_infinity=False)
GRAPHS = st.lists(EDGES, max_size=3).map(lambda x: tuple(sorted(x, key=lambda e: e.dependent)))


def by_hand(first, second="_"):
    return "".join(
        f"{n}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n"
        for n, form, misc in ((1, "Dogs", first), (2, "bark", second))
    )


@given(st.dictionaries(TEXTS.filter(bool), st.tuples(LABELS, LABELS) | GRAPHS, max_size=3))
def test_conllu_keeps_any_layers(layers):
    text = conllu.render(replace(WORDS, layers=layers), 1, True)
    [(sentence, faults)] = READERS["conllu"](numbered(text), "f")
    assert (faults, sentence.layers, sentence.tokens) == ([], layers, WORDS.tokens)
    assert conllu.render(sentence, 1, True) == text


def test_a_layer_can_be_typed_by_hand(tmp_path):
    text = by_hand(
        "SpaceAfter=No|label: kind = 50% animal", "Number:weight=3|Graph:links=0:a, 1:b:c"
    )
    [sentence] = read(save(tmp_path, text))
    assert sentence.tokens[0].misc == "SpaceAfter=No"
    assert sentence.layers == {
        "kind": ("50% animal", None),
        "weight": (None, 3.0),
        "links": (Edge(0, 2, "a"), Edge(1, 2, "b:c")),
    }


@pytest.mark.parametrize(
    ("misc", "message"),
    [
        ("Number:weight=2,5", "has '2,5' as a number"),
        ("Graph:links=3:a", "has '3:a'"),
        ("Graph:links=1:a|GraphProb:links=1,1", "needs a number from 0 to 1 per edge"),
        ("Label:tags=NN", "has the name of another layer"),
        ("Graph:kind=1:a", "has the name of another layer"),
        ("Label:kind=a|Label:kind=b", "names a layer twice"),
    ],
)
def test_a_faulty_layer_names_its_line(tmp_path, misc, message):
    with pytest.raises(SdpError, match=f":2: .*{message}"):
        list(read(save(tmp_path, by_hand("Label:kind=animal", misc))))


@pytest.mark.parametrize(("probabilities", "expected"), [(True, 0.5), (False, None)])
def test_probabilities_are_written_when_asked_for(tmp_path, probabilities, expected):
    sentence = WORDS.with_layer("roles", [Edge(2, 1, "S-ARG0", 0.5)])
    write([sentence], tmp_path / "a.conllu", probabilities=probabilities)
    assert next(read(tmp_path / "a.conllu")).layer("roles")[0].probability == expected


@pytest.mark.parametrize("format", ["sdp", "mrp", "conll2016", "propbank", "conll2012"])
def test_a_format_without_layers_says_so_even_for_its_own_sentences(tmp_path, format, caplog):
    sentence = replace(WORDS, edges=(), format=format).with_layer("factuality", [None, 0.0])
    write([sentence], tmp_path / "out", format=format)
    assert "no place for: the layer factuality (1 sentence)" in caplog.text


@pytest.mark.parametrize("format", ["propbank", "conll2012"])
@pytest.mark.parametrize(
    ("misc", "message"),
    [
        ("Label:roles=agent", "'roles' is for edges"),
        ("Graph:roles=0:root|Number:senses=1", "'senses' is for senses"),
        ("Graph:roles=0:root|Graph:senses=0:a", "'senses' is for senses"),
    ],
)
def test_roles_are_not_written_from_a_layer_of_another_kind(tmp_path, misc, message, format):
    with pytest.raises(SdpError, match=f":1: the layer {message}"):
        write(read(save(tmp_path, by_hand("_", misc))), tmp_path / "out", format=format)


def test_the_main_graph_is_never_taken_for_labels():
    with pytest.raises(SdpError, match="the layer \"graph\" is 'x', but should be an object"):
        Sentence.from_dict({"tokens": [{"form": "a"}], "layers": {"graph": ["x"]}})


def test_a_nan_is_written_as_a_missing_number(tmp_path):
    write([WORDS.with_layer("weight", [float("nan"), 2.0])], tmp_path / "a.conllu")
    assert next(read(tmp_path / "a.conllu")).layer("weight") == (None, 2.0)
