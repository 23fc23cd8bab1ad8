import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdp_gnn import Sentence, Token, load
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.lemmas import LemmaHead, apply_edit, find_edit
from tests.training import dev_sentences, quick_train

words = st.text("abAİß+-", min_size=1, max_size=6)


@given(words, words)
def test_a_words_edit_gives_its_lemma(form, lemma):
    assert apply_edit(find_edit(form, lemma), form) == lemma


@pytest.mark.parametrize(
    ("seen", "form", "lemma"),
    [
        (("dogs", "dog"), "Cats", "cat"),
        (("tried", "try"), "cried", "cry"),
        (("gemacht", "machen"), "gesagt", "sagen"),
        (("Paris", "Paris"), "NATO", "NATO"),
        (("tried", "try"), "walked", None),
    ],
)
def test_an_edit_serves_the_words_that_inflect_alike(seen, form, lemma):
    assert apply_edit(find_edit(*seen), form) == lemma


def test_the_likeliest_edit_that_fits_wins_and_a_given_lemma_stays():
    head = LemmaHead([find_edit("a", "a"), find_edit("tried", "try"), find_edit("walked", "walk")])
    sentence = Sentence((Token("cried"), Token("talked"), Token("Red"), Token("went", "go")))
    [decoded] = head.decode([sentence], np.tile([0.0, 2.0, 1.0], (1, 5, 1)))
    assert [token.lemma for token in decoded.tokens] == ["cry", "talk", "r", "go"]


def test_a_model_learns_lemmas(tmp_path):
    settings = {"inputs.tags": False, "outputs.lemmas": True, "train.max_sentences": 100}
    quick_train(tmp_path, settings=settings | {"train.epochs": 8, "outputs.weight": 2})
    gold = dev_sentences()
    parsed = load(tmp_path).parse([sentence.forms for sentence in gold])
    pairs = [
        (a.lemma, b.lemma)
        for expected, found in zip(gold, parsed, strict=True)
        for a, b in zip(expected.tokens, found.tokens, strict=True)
        if a.lemma not in (None, a.form)
    ]
    assert sum(a == b for a, b in pairs) > 0.6 * len(pairs) > 0


def test_a_word_whose_edit_is_too_rare_to_learn_keeps_its_lemma():
    tokens = [Token("walked", "walk", "VBD")] * 97 + [Token("went", "go", "VBD")] * 3
    corpus = [Sentence((token,)) for token in tokens]
    config = ModelConfig()
    assert len(LemmaHead.fit(config, corpus, None).classes) == 2
    config.outputs.edit_share = 0.05
    head = LemmaHead.fit(config, corpus, None)
    assert head.classes == [find_edit("walked", "walk")]
    sentence = Sentence((Token("went", tag="VBD"), Token("talked", tag="VBD")))
    assert head.decode([sentence], np.zeros((1, 3, 1)))[0].layer("lemmas") == ("go", "talk")
