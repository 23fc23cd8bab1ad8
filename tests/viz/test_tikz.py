import pytest

from sdp_gnn import viz
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.viz.graphs import sentence_graph
from sdp_gnn.viz.tikz import case_study
from tests.viz.inspection import assert_legible, sentence_of, tikz

DOGS = sentence_of("Big dogs bark", (0, 3, "root"), (1, 3, "_and_c"), (3, 2, "ARG1"))


def test_longer_edges_lie_higher(tmp_path):
    viz.draw(DOGS, tmp_path / "a.TEX")
    assert [line.strip() for line in (tmp_path / "a.TEX").read_text().splitlines()[4:]] == [
        r"Big \& dogs \& bark \\",
        r"\end{deptext}",
        r"\deproot[edge height=12ex]{3}{top}",
        r"\depedge[edge height=6ex]{1}{3}{\_and\_c}",
        r"\depedge[edge height=3ex]{3}{2}{ARG1}",
        r"\end{dependency}%",
    ]


def test_the_tops_of_one_word_are_stacked():
    sentence = sentence_of("dogs bark", (0, 1, "root"), (0, 2, "root"), (0, 2, "root>conj"))
    assert [line.strip() for line in tikz(sentence).splitlines() if "deproot" in line] == [
        r"\deproot[edge height=12ex]{2}{root\textgreater{}conj}",
        r"\deproot[edge height=9ex]{1}{top}",
        r"\deproot[edge height=9ex]{2}{top}",
    ]
    assert_legible(sentence_graph(sentence))


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("$5 & 10%_", r"\$5 \symbol{38} 10\%\_"),
        (r"\&\input{x}", r"\textbackslash{}\symbol{38}\textbackslash{}input\{x\}"),
        ("|[a]|", r"\textbar{}{[}a{]}\textbar{}"),
        ("--", "-{}-"),
        ("a\nb", r"a\textbackslash{}nb"),
    ],
)
def test_words_stay_text(word, written):
    assert rf"    {written} \& end \\" in tikz(sentence_of([word, "end"])).splitlines()


@pytest.mark.parametrize("n_words", [151, 501])
def test_too_many_words_are_refused_with_the_limit_of_latex(tmp_path, n_words):
    with pytest.raises(SdpError, match="the limit is 150"):
        viz.draw(sentence_of(["word"] * n_words), tmp_path / "a.tex")


def test_mistakes_are_marked():
    system = sentence_of("Big dogs bark", (0, 3, "root"), (1, 2, "ARG1"), (3, 2, "ARG2"))
    written = tikz(system, DOGS)
    assert "dashed}]{1}{2}{$+$ ARG1}" in written
    assert r"dotted}]{1}{3}{$-$ \_and\_c}" in written
    assert r"thick}]{3}{2}{ARG2 $\neq$ ARG1}" in written


def test_a_case_study_has_gold_and_then_each_parser():
    text = case_study(DOGS, {"mine": DOGS.with_graph(DOGS.edges[:2])}, words=(2, 3))
    assert text.count(r"\begin{dependency}") == 2
    assert text.index("Gold") < text.index("mine: 2 correct, 1 missing")
    assert text.count(r"\dots{}") == 2
