from spellchecker import SpellChecker

from sdp_gnn.models.segmenter.word_list import is_english


def test_it_knows_the_spell_checkers_words_and_no_others():
    known = SpellChecker().word_frequency.dictionary
    some = sorted(known)[::50]
    for word in [*some, *(word[::-1] for word in some), ""]:
        assert is_english(word) == (word in known)
