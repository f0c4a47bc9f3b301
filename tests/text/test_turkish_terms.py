"""Turkish terms join the spellings that searchers treat as one word, and keep opposites apart."""

import pytest

from hf_mrl import Word
from hf_mrl.formats.terms import word_terms


def terms(*words):
    return word_terms([Word(form, form, lemma, upos) for form, lemma, upos in map(str.split, words)], "tr")


@pytest.mark.parametrize(
    ("one", "other"),
    [("çiçek", "cicek"), ("Iphone", "iphone"), ("Isveç", "İsveç"), ("kâğıt", "kagit"), ("ÜRÜN", "urun")],
)
def test_spellings_share_a_term(one, other):
    assert terms(f"{one} {one} NOUN") == terms(f"{other} {other} NOUN") != []


@pytest.mark.parametrize(
    ("words", "term"),
    [
        (["tuz tuz NOUN", "suz siz ADP"], "tuzsuz"),
        (["tuzsuz tuz ADJ"], "tuzsuz"),
        (["tuzsuz tuzsuz ADJ", "du y AUX"], "tuzsuz"),
        (["TUZSUZLAR tuz NOUN"], "tuzsuz"),
        (["savunma savun VERB", "sız siz ADP"], "savunmasiz"),
        (["tuz tuz NOUN", "lu li ADP"], "tuz"),
        (["hassas hassas ADJ", "ız y AUX"], "hassas"),
        (["hasta hasta ADJ", "sınız y AUX"], "hasta"),
    ],
)
def test_only_without_stays_in_the_term(words, term):
    assert terms(*words) == [term]
