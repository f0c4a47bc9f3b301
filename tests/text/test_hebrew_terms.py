"""Hebrew terms join a word's spellings, and keep different words and opposites apart."""

import pytest

import hf_mrl
from hf_mrl import Word
from hf_mrl.formats.terms import word_terms
from hf_mrl.text.normalizer import Normalizer


def terms(described):
    """Of a written word, its lemma, its tag and its features. The last three may be left out."""
    text, *labels = described.split()
    form = Normalizer("he").normalize(text)
    return word_terms([Word(text, form, *labels, *[form, "NOUN"][len(labels) :])], "he")


@pytest.mark.parametrize(
    "spellings",
    [
        "דיבור דבור דִּבּוּר",
        "תוכנית תכנית תָּכְנִית",
        "ניסיון נסיון",
        "עניין ענין עִנְיָן",
        "מצווה מצוה",
        "צוהריים צהריים צהרים",
        "קופסה קופסא קפסה קֻפְסָה",
        "גלובלי גלובאלי",
        "נורמלי נורמאלי",
        "מילה מלה מִלָּה",
        "תפילה תפלה",
        "בוקר בֹּקֶר",
        "ביטוח בִּטּוּחַ בִּיטּוּחַ",
        "אגודה אֲגֻדָּה",
        "כחול כָּחֹל",
        "ראש רֹאשׁ",
        "מכתב מִכְתָּב",
    ],
)
def test_spellings_share_a_term(spellings):
    first, *others = map(terms, spellings.split())
    assert first and others == [first] * len(others)


@pytest.mark.parametrize(
    "different",
    [
        "שיר שר שור שורה",
        "ספר סופר סיפור",
        "רווח רוח",
        "ביטוח בטוח",
        "מיקום מקום",
        "מוסמך מסמך",
        "יווני יוני",
        "התאפשר התפשר",
        "מלאכותי מלכותי",
    ],
)
def test_different_words_do_not(different):
    assert len({term for word in different.split() for term in terms(word)}) == len(different.split())


@pytest.mark.parametrize(
    ("word", "term"),
    [
        ("דברנו דבר VERB HebBinyan=PIEL", "דיבר"),
        ("דִּבַּרְנוּ דבר VERB", "דיבר"),
        ("כֹּתֵב כתב VERB HebBinyan=PAAL", "כתב"),
        ("הִגִּיעַ הגיע VERB", "הגיע"),
        ("הֻזְמְנוּ הזמן VERB", "הוזמן"),
        ("דֻּבִּים דב NOUN", "דוב"),
        ("לִבּוֹת לב NOUN", "לב"),
        ("מֹשֶׁה משה PROPN", "משה"),
        ("חדש חדש NOUN", "חודש"),
        ("חדש חדש ADJ", "חדש"),
        ("חצי חץ NOUN", "חצי"),
        ("חצים חץ NOUN", "חץ"),
        ("נשים איש NOUN", "אישה"),
        ("איש_ איש NOUN Gender=Fem", "אישה"),
        ("איש_ איש NOUN Gender=Masc", "איש"),
        ("כלי __ NOUN", "כלי"),
        ("ללא ללא ADP", "בלי"),
        ("אינם אינו AUX", "לא"),
        ("מי מים NOUN", "מים"),
    ],
)
def test_the_term_of_a_word(word, term):
    assert terms(word) == [term]


@pytest.mark.parametrize("word", ["מה מה ADV", "מה מה PRON", "מתי מתי ADV"])
def test_a_question_word_has_no_term_however_it_is_tagged(word):
    assert terms(word) == []


def test_a_saved_document_gives_the_same_terms(tmp_path):
    document = hf_mrl.load("cats-hebrew")("בַּבֹּקֶר שתינו חצי כוס ללא סוכר.")
    assert {"בוקר", "חצי", "בלי"} <= set(document.terms())
    (tmp_path / "a.conllu").write_text(document.to_conllu(), encoding="utf-8")
    assert hf_mrl.read_conllu(tmp_path / "a.conllu")[0].terms() == document.terms()
    assert hf_mrl.Document.from_dict(document.to_dict()).terms() == document.terms()
