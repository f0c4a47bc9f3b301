"""Arabic terms: one spelling for what searchers take for one word."""

import pytest

from hf_mrl.documents import Word
from hf_mrl.formats.terms import word_terms


def terms(form, lemma, upos="NOUN"):
    return word_terms([Word(form, form, lemma, upos, None, 0, len(form))], "ar")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("إِبرَاهِيم", "ابراهيم"),
        ("آلَة", "الة"),
        ("فَاطِمَة", "فاطمه"),
        ("مُصطَفَى", "مصطفي"),
        ("مَسؤُول", "مسئول"),
        ("اَلعِرَاق", "عِرَاق"),
        ("الإلغاء", "إِلغَاء"),
        ("سُورِيَّة", "سُورِيَا"),
        ("جِنسِيَّة", "جِنسِيّ"),
        ("اِستِخدَام", "اِستَخدَم"),
        ("الفينيقيون", "الفينيقيين"),
    ],
)
def test_spellings_of_one_lemma_have_one_term(one, other):
    assert terms(one, one) == terms(other, other) != []


@pytest.mark.parametrize(("one", "other"), [("وَزِير", "زِير"), ("مَدرَسَة", "مُدَرِّس"), ("أَلَم", "أُمّ")])
def test_other_lemmas_stay_apart(one, other):
    assert terms(one, one) != terms(other, other)


def test_an_unanalysed_function_word_has_no_term_but_a_name_has():
    assert [terms(form, form, "X") for form in ("التى", "ذلك", "انا", "علي")] == [[], [], [], ["علي"]]


def test_a_preposition_has_a_term_only_if_it_is_a_noun_too():
    assert terms("خارج", "خَارِجَ", "ADP") == terms("الخارج", "خَارِج") != terms("في", "فِي", "ADP") == []


def test_a_word_with_no_lemma_is_stemmed():
    assert terms("المعلمون", None) == terms("معلم", None) != []
