import io
from collections import Counter

import pytest

from sdp_gnn import load
from sdp_gnn.data_utils.demo import DEV, HOSDP_EXAMPLES, TRAIN
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.experiments.cli import main
from sdp_gnn.viz.text import edge_label
from tests.training import dev_sentences, quick_train, reversed_graphs
from tests.viz.inspection import svg_texts

TEXT = "Chen slept. The baker didn't repair a boat."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures") / "egnn"
    arguments = ["--parser", "egnn-pruned", "--preset", "tiny", "--epochs", 4, "--out", folder]
    settings = ["inputs.tags=false", "inputs.lemmas=false", "egnn.n_layers=2"]
    with pytest.raises(SystemExit) as stop:
        main(
            [str(word) for word in ("train", "--train", TRAIN, "--dev", DEV, *arguments, *settings)]
        )
    assert not stop.value.code
    return folder


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("source", [["--text", TEXT], ["notes.txt"], ["-"]])
def test_text_is_parsed_and_drawn(sdp, model, tmp_path, monkeypatch, source):
    (tmp_path / "notes.txt").write_text(TEXT)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert sdp("draw", *source, "--id", 2, "--model", model, "-o", "a.svg").status == 0
    parsed = load(model).parse(TEXT)[1]
    labels = [edge_label(edge.head, edge.label) for edge in parsed.edges]
    assert labels
    assert parsed.forms[:3] == ["The", "baker", "did"]
    drawn = [text for text in svg_texts("a.svg") if not text.isdigit()]
    assert Counter(drawn) == Counter(parsed.forms + labels)


def test_text_goes_to_the_bundled_model_by_default(sdp, model, monkeypatch):
    monkeypatch.setattr("sdp_gnn.models.storage.places.BUNDLED", model)
    sdp("draw", "--text", TEXT, "-o", "default.svg")
    sdp("draw", "--text", TEXT, "--model", model, "-o", "named.svg")
    assert svg_texts("default.svg") == svg_texts("named.svg")


def test_the_edge_graph_shows_the_models_attention(sdp, model):
    parser = load(model)
    [parsed] = parser.parse([next(read(DEV))])
    head, dependent = next(edge[:2] for edge in parsed.edges if edge.head)
    assert sdp("draw", DEV, "--model", model, "--edge", head, dependent, "-o", "a.svg").status == 0
    layers = parser.attention(parsed, head, dependent)
    siblings = [layer["sib"] for layer in layers]
    heaviest = max(siblings[1], key=siblings[1].get)
    shown = svg_texts("a.svg")
    rows = shown[shown.index("sib: edges from the same head") :]
    name = " → ".join(f"{parsed.forms[word - 1]} ({word})" for word in heaviest)
    at = next(index for index, text in enumerate(rows) if text.startswith(name))
    assert rows[at + 2] == f"{siblings[1][heaviest]:.2f}"


def test_of_a_models_graphs_the_one_like_the_gold_is_compared(sdp, tmp_path):
    ours, turned = dev_sentences()[:8], reversed_graphs(dev_sentences()[:8])
    corpora = {"ours": ours, "turned": turned}
    quick_train(tmp_path / "two", settings={"train.epochs": 1}, train=corpora, dev=corpora)
    write(turned, "turned.conllu")
    options = ("--model", "two", "--threshold", 0.001, "--gold", "turned.conllu")
    for head, is_turned in (([], True), (["--head", "ours"], False)):
        sdp("draw", "turned.conllu", *options, *head, "--words", "1-3", "-o", "a.svg", "--force")
        assert any(text.startswith("+ of-") for text in svg_texts("a.svg")) == is_turned


def test_a_model_folder_stands_for_its_output_in_a_case_study(sdp, model):
    write(load(model).parse(list(read(HOSDP_EXAMPLES))), "parsed.sdp")
    result = sdp("case-study", "hosdp-examples", model, "parsed.sdp", "-o", "a.svg")
    rows = [line.split() for line in result.out.splitlines()[1:]]
    assert [row[:2] for row in rows] == [["figure-4", "0"], ["figure-1", "0"]]
    assert all(int(row[2]) > 0 for row in rows)
    assert svg_texts("a.svg").count("strawberries") == 3
