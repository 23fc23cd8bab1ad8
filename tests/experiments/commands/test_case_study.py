import pytest

from sdp_gnn.data_utils.demo import HOSDP_EXAMPLES
from sdp_gnn.data_utils.formats import read, write
from tests.viz.inspection import sentence_of, svg_texts

TOP, SUBJECT, OBJECT = (0, 2, "root"), (2, 1, "ARG1"), (2, 3, "ARG2")
WORDS = {"same": "Dogs chase cats", "near": "Cats chase mice", "far": "Mice eat cheese"}
FILES = ("gold.sdp", "vanilla/dev.sdp", "deep/dev.sdp")


def corpus(*graphs):
    return [sentence_of(WORDS[id], *edges, id=id) for id, edges in zip(WORDS, graphs, strict=False)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole = [TOP, SUBJECT, OBJECT]
    write(corpus(whole, whole, whole), "gold.sdp")
    write(corpus([], [TOP, SUBJECT], [TOP, (2, 1, "ARG2")]), "vanilla/dev.sdp")
    write(corpus([], whole, whole), "deep/dev.sdp")
    write(corpus(whole), "short.sdp")


def test_the_list_gives_the_differences_and_each_parsers_errors(sdp):
    result = sdp("case-study", *FILES)
    assert [line.split()[:4] for line in result.out.splitlines()[1:]] == [
        ["far", "2", "2", "0"],
        ["near", "1", "1", "0"],
        ["same", "0", "3", "3"],
    ]


def test_the_choice_fits_one_line_and_one_parser_is_right_in_it(sdp):
    def graph(id, n_words, n_wrong):
        edges = [(n, n + 1, "bad" if n <= n_wrong else "ARG1") for n in range(1, n_words)]
        return sentence_of(["word"] * n_words, *edges, id=id)

    # The number of words, and each parser's errors.
    cases = {"long": (39, 20, 0), "both": (9, 8, 1), "close": (4, 1, 0), "clear": (9, 0, 3)}
    for index, name in enumerate(FILES):
        write([graph(id, n, (0, *wrong)[index]) for id, (n, *wrong) in cases.items()], f"2/{name}")

    def listed(*options):
        result = sdp("case-study", *(f"2/{name}" for name in FILES), *options)
        return [line.split()[0] for line in result.out.splitlines()[1:]]

    assert listed("-o", "a.svg") == ["clear", "close", "both", "long"]
    assert svg_texts("a.svg").count("Gold, sentence clear") == 1
    assert listed("--width", 4)[0] == "close"


def test_some_words_as_latex(sdp, tmp_path):
    assert sdp("case-study", *FILES, "--words", "2-3", "-o", "a.tex").status == 0
    written = (tmp_path / "a.tex").read_text()
    assert written.count(r"\begin{dependency}") == written.count(" cheese ") == 3
    assert r"{2}{1}{ARG2 $\neq$ ARG1 to Mice}" in written
    assert "vanilla: 1 correct, 1 missing, 1 mislabelled" in written


def test_the_first_is_drawn_with_names_from_the_paths(sdp):
    result = sdp("case-study", *FILES, "--list", 1, "-o", "a.svg")
    assert len(result.out.splitlines()) == 2
    titles = {
        "Gold, sentence far",
        "vanilla: 1 correct, 1 missing, 1 mislabelled",
        "deep: 3 correct",
    }
    assert titles <= set(svg_texts("a.svg"))


def test_a_sentence_by_id_under_equal_names(sdp):
    assert sdp("case-study", *FILES, "--id", "near", "--names", "A", "A", "-o", "a.svg").status == 0
    titles = {"A (first): 2 correct, 1 missing", "A (second): 3 correct"}
    assert titles <= set(svg_texts("a.svg"))


def test_the_papers_examples_say_who_labelled_them(sdp):
    assert [" ".join(sentence.forms) for sentence in read(HOSDP_EXAMPLES)] == [
        "They read Mickey Spillane and talk about Groucho and Harpo .",
        "There is never enough corn , peas or strawberries .",
    ]
    outputs = [HOSDP_EXAMPLES] * 2
    assert sdp("case-study", "hosdp-examples", *outputs, "--id", "figure-4", "-o", "a.svg")[0] == 0
    assert "Model-labelled DM graph, sentence figure-4" in svg_texts("a.svg")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gold.sdp short.sdp gold.sdp", "another of the files ends"),
        ("gold.sdp short.sdp gold.sdp --id far", "short.sdp has no sentence with the words"),
        ("hosdp-examples gold.sdp gold.sdp", "word 1 is 'Dogs', but 'They'"),
        (
            "gold.sdp gold.sdp gold.sdp --words 2-4 -o a.png",
            "no words 2-4. Choose them from 1 to 3",
        ),
        ("gold.sdp gold.sdp absent", "absent: cannot read"),
        ("gold.sdp gold.sdp gold.sdp -o a.gif", "not a picture's name"),
    ],
)
def test_mistakes(sdp, arguments, message):
    result = sdp("case-study", *arguments.split())
    assert result.status == 2
    assert message in result.err
