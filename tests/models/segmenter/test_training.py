from dataclasses import replace
from itertools import count
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn.data_utils.codecs.registry import READERS
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line
from sdp_gnn.data_utils.formats import read, sentences_from_text, write
from sdp_gnn.data_utils.metrics import score
from sdp_gnn.data_utils.sentence import Sentence, Token
from sdp_gnn.models.segmenter.atoms import atom_spans, outline
from sdp_gnn.models.segmenter.expansions import Expansion
from sdp_gnn.models.segmenter.learned import FURNITURE, SENTENCE_END, Network
from sdp_gnn.models.segmenter.training.english import as_dm
from sdp_gnn.models.segmenter.training.english_edits import edit
from sdp_gnn.models.segmenter.training.english_pages import typeset
from sdp_gnn.models.segmenter.training.examples import answers
from sdp_gnn.models.segmenter.training.gold import can_train, detokenised, written
from sdp_gnn.models.segmenter.training.layout import text_of, vary
from sdp_gnn.models.segmenter.training.loop import DILATIONS, TrainingNetwork, train_segmenter


def treebank(*sentences):
    """From tokens between spaces. `a^` has no space after it, and `ab=a+b` is a multiword token."""
    rows = []
    for sentence in sentences:
        rows += ["# newpar"] * sentence.startswith("¶")
        number = 1
        for token in sentence.removeprefix("¶").split():
            form, _, parts = token.removesuffix("^").partition("=")
            misc, words = "SpaceAfter=No" if token.endswith("^") else "_", parts.split("+")
            cells = [(f"{number}-{number + len(words) - 1}" if parts else number, form, misc)]
            cells += [(n, word, "_") for n, word in enumerate(words, number) if parts]
            rows += [f"{n}\t{word}" + "\t_" * 7 + f"\t{note}" for n, word, note in cells]
            number += len(words)
        rows.append("")
    return [sentence for sentence, _ in READERS["conllu"](map(Line, count(1), rows), "treebank")]


def drawn(pattern, words, n=40):
    random = Random(0)
    return treebank(*(pattern.format(*random.sample(words.split(), 3)) for _ in range(n)))


def test_multiword_tokens_are_learned_and_written_as_ranges(tmp_path):
    train = drawn("Wir {} {} {}^ .", "gehen zum=zu+dem Haus im=in+dem Garten sind")
    segmenter = train_segmenter(train, seed=1, epochs=25)
    text = text_of(list(map(written, train[:9])))
    scores = score(train[:9], sentences_from_text(text, segmenter=segmenter), by_span=True)
    assert [scores[level] for level in ("Sentences", "Tokens", "Words")] == [1, 1, 1]
    found = sentences_from_text("Wir gehen zum Haus. Wir sind Garten im.", segmenter=segmenter)
    write(found, tmp_path / "out.conllu")
    first, second = read(tmp_path / "out.conllu")
    assert first.forms == ["Wir", "gehen", "zu", "dem", "Haus", "."]
    assert [token.span for token in found[0].tokens[2:4]] == [(10, 13), (10, 13)]
    assert first.extras.extra_rows[0][1].startswith("3-4\tzum\t")
    assert "SpaceAfter=No" in second.extras.extra_rows[0][1]


def test_a_script_with_no_spaces():
    train = drawn("{}^ {}^ {}^ 。^", "我们 喜欢 猫 图书馆 去 学生")
    segmenter = train_segmenter(train, seed=1, epochs=25)
    found = sentences_from_text("学生去图书馆。我们喜欢猫。", segmenter=segmenter)
    assert [" ".join(s.forms) for s in found] == ["学生 去 图书馆 。", "我们 喜欢 猫 。"]


def test_the_seed_alone_decides_and_torchs_generator_is_untouched():
    train, state = treebank("Hi^ !"), torch.get_rng_state()
    first, again, other = (train_segmenter(train, seed=s, epochs=2) for s in (1, 1, 2))
    assert first.to_bytes() == again.to_bytes() != other.to_bytes()
    assert torch.equal(state, torch.get_rng_state())
    with pytest.raises(SdpError, match="needs sentences"):
        train_segmenter([], seed=1)


def test_numpy_gives_torchs_scores_whatever_shares_the_batch():
    random = np.random.default_rng(0)
    network = TrainingNetwork(30, 6, width=16, random=random)
    network.noise.fill_(1)  # no dropout
    features = random.integers(31, size=(30, 7))
    is_atom = torch.tensor([True] * 13 + [False] * max(DILATIONS) + [True] * (17 - max(DILATIONS)))
    expected = network(torch.from_numpy(features), is_atom)[:13, :4].detach()
    found = Network(network.export(4), list(DILATIONS))(features[:13])
    np.testing.assert_allclose(found, expected, atol=2e-3)


@given(st.text("abc", min_size=1), st.lists(st.text("abc", min_size=1), min_size=2))
def test_an_expansion_gives_back_the_words_that_it_came_from(token, words):
    assert Expansion.between(token, words, True).apply(token, 0)[0] == words


def test_an_expansion_carries_over_to_other_stems_and_keeps_case():
    expansion = Expansion.between("didn't", ["did", "n't"], False)
    assert expansion.apply("ISN’T", 5) == (["IS", "N’T"], [(5, 7), (7, 10)])
    assert expansion.apply("can", 0) is expansion.apply("n't", 0) is None


def test_spacing_comes_from_the_text_or_else_from_misc():
    plain, marked = treebank("Go ( now )", "Go (^ now^ )")
    assert can_train([marked]) and not can_train([plain])
    assert text_of([written(marked)]) == "Go (now)"
    assert text_of([written(replace(plain, text="Go(now )"))]) == "Go(now )"
    assert text_of([written(replace(marked, text="Something else"))]) == "Go (now)"


def test_detokenising():
    words = "“ I ca n’t pay $ 5 ( 3 % ) in the U.S. . ”"
    line = detokenised(Sentence(tuple(map(Token, words.split()))), Random(0))
    assert text_of([line]) == "“I can’t pay $5 (3%) in the U.S.”"


def test_ud_words_become_dms():
    (sentence,) = treebank("It's=It+'s up^ -^ to^ -^ date^ !! 2^ -^ 4 etc.")
    forms = [token.text for token in as_dm(written(sentence))]
    assert forms == ["It", "'s", "up-to-date", "!", "!", "2", "-", "4", "etc", "."]


@given(st.integers())
def test_edits_and_layouts_leave_each_token_at_its_place(seed):
    random = Random(seed)
    line = written(*treebank("The old dog^ , it's=it+'s said^ , ate 3 bones at home^ ."))
    tagged = [token._replace(tag=random.choice(["DT", "CD", "NN"])) for token in line]
    paragraphs = [[edit(tagged, ["Ann"], random) for _ in range(3)] for _ in range(5)]
    for paragraph, text in vary(paragraphs, random):
        assert text.replace("\n", " ") == text_of(paragraph)
    for lines, text in typeset(paragraphs, random):
        found = [x.gap for x in answers(lines, text, atom_spans(outline(text)))]
        assert found.count(FURNITURE) == sum(x.is_furniture for line in lines for x in line)
        assert (found[-1], len(found)) == (SENTENCE_END, len(atom_spans(outline(text))))
