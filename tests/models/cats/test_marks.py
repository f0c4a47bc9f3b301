from support.conllu_samples import conllu
from support.toy_cats import memorising_cats

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.models.cats.marks import Marks
from hf_mrl.models.predictions import PredictedWord
from hf_mrl.text.normalizer import Normalizer

ARABIC = Normalizer("ar")

TREEBANK = conllu("""
    1-2 وهذا  _      _     _ _ _ _ _ _
    1   و     وَ     CCONJ _ _ _ _ _ _
    2   هٰذا  هٰذَا  DET   _ _ _ _ _ _
    3   قلم   قَلَم  NOUN  _ _ _ _ _ _
    4   هذا   هٰذَا  DET   _ _ _ _ _ _
    5-6 بِحبر _      _     _ _ _ _ _ _
    5   بِ    ب      ADP   _ _ _ _ _ _
    6   حبر   حبر    NOUN  _ _ _ _ _ _
""")


def test_a_model_writes_the_marks_that_its_treebank_adds(tmp_path):
    words = memorising_cats(tmp_path, TREEBANK)("وهذا قلم هذا بحبر").words
    assert [word.form for word in words] == ["و", "هٰذا", "قلم", "هذا", "ب", "حبر"]
    assert [word.lemma for word in words] == ["وَ", "هٰذَا", "قَلَم", "هٰذَا", "ب", "حبر"]


def sentences(*lines):
    """Each line is a sentence of form/lemma/UPOS words."""
    rows = [[each.split("/") for each in line.split()] for line in lines]
    words = [[Word(form, form, lemma, upos, None, 0, 0) for form, lemma, upos in row] for row in rows]
    return [Sentence("", 0, 0, [Token(word.form, 0, 0, [word]) for word in row]) for row in words]


def marked(marks, word):
    form, lemma, upos = word.split("/")
    return marks.on_lemmas([lemma], [(upos, None)], [form])[0]


def test_the_form_chooses_between_lemmas_with_the_same_letters():
    marks = Marks.fit(sentences("شعر/شِعر/NOUN " * 3 + 'شعور/شَعر/NOUN "/"/PUNCT «/«/PUNCT'), ARABIC)
    found = [marked(marks, each) for each in ("أشعار/شعر/NOUN", "شعور/شعر/NOUN", '«/"/PUNCT', '"/"/PUNCT')]
    assert found == ["شِعر", "شَعر", "«", '"']


def test_a_new_lemma_is_marked_by_another_scheme_the_list_or_its_pattern():
    first, second = sentences("تعليم/تَعلِيم/NOUN تقديم/تَقدِيم/NOUN"), sentences("مصر/مِصر/PROPN")
    listed = [("مُصِرّ", "PROPN"), ("شَرِب", "VERB"), ("شَرَّب", "VERB"), ("تِعلِيم", "NOUN")]
    marks = Marks.fit(first, ARABIC, second, listed)
    words = ["مصر/مصر/PROPN", "شربنا/شرب/VERB", "تعليم/تعليم/NOUN", "تغليف/تغليف/NOUN", "قلم/قلم/NOUN"]
    assert [marked(marks, each) for each in words] == ["مِصر", "شَرِب", "تَعلِيم", "تَغلِيف", "قلم"]


def test_the_next_word_of_the_same_sentence_chooses_too():
    lines = ["أن/أَنَّ/SCONJ بيت/بَيت/NOUN"] * 20 + ["أن/أَن/SCONJ يكتب/كَتَب/VERB"] * 10
    marks = Marks.fit(sentences(*lines), ARABIC)
    that, verb = (PredictedWord("", "", *each, None, 0, 0) for each in (("أَنَّ", "SCONJ"), ("كَتَب", "VERB")))
    analyses = [(that,), (verb,), (that,), (verb,)]
    marks.in_sentences(analyses, [3, 4])
    assert [each[0].lemma for each in analyses[::2]] == ["أَن", "أَنَّ"]
