from support.conllu_samples import conllu
from support.toy_cats import memorising_cats

from hf_mrl.heads.gold import AnnotatedToken, AnnotatedWord
from hf_mrl.models.cats.forms import Spellings


def token(text, *forms):
    return AnnotatedToken(
        text, tuple(AnnotatedWord(form, None, None, None, None, ()) for form in forms or [text])
    )


GOLD = [[token("واكل", "و", "أكل"), token("غرفته", "غرفة", "ه"), token("واسم", "و", "اسم")]] * 5


def fitted(*words):
    return Spellings.fit([*GOLD, [token(word) for word in words]])


def test_an_unknown_spelling_gives_way_to_a_known_one():
    spellings = fitted("أرض", "ابن")
    assert spellings.choose("ارض", "ارض", is_last=True) == "أرض"
    assert spellings.choose("أبن", "ابن", is_last=True) == "ابن"
    assert spellings.choose("اخ", "اخ", is_last=True) == "اخ"


def test_a_letter_changes_only_where_the_treebank_changes_it():
    spellings = fitted("مدرسة", "سأل")
    assert spellings.choose("مدرست", "مدرست", is_last=False) == "مدرسة"
    assert spellings.choose("مدرست", "مدرست", is_last=True) == "مدرست"
    assert spellings.choose("سال", "سال", is_last=True) == "سال"


def test_the_model_keeps_a_spelling_that_is_common_or_that_the_treebank_uses():
    spellings = fitted("ارض", "أرض", "أرض", *["أسم"] * 100)
    assert spellings.choose("ارض", "ارض", is_last=True) == "ارض"
    assert spellings.choose("اسم", "اسم", is_last=True) == "اسم"


def test_a_word_of_two_letters_keeps_the_model_s_spelling():
    assert fitted(*["اب"] * 9).choose("أب", "اب", is_last=False) == "أب"


def test_a_fine_tuned_model_knows_the_words_of_its_base():
    assert fitted().inherit(fitted("أرض")).choose("ارض", "ارض", is_last=True) == "أرض"
    assert Spellings().inherit(fitted("أرض")) == Spellings()


def test_other_edits_are_left_alone():
    assert fitted("ارض").choose("ار_", "ارض", is_last=False) == "ار_"


def test_of_model_labelled_text_only_unsplit_tokens_count():
    spellings = Spellings.fit(GOLD, [[token("أرض"), token("وابن", "و", "أبن")]] * 5)
    assert spellings.choose("ارض", "ارض", is_last=True) == "أرض"
    assert spellings.choose("ابن", "ابن", is_last=True) == "ابن"


def test_a_treebank_that_respells_nothing_stores_no_words():
    assert Spellings.fit([[token("وقلم", "و", "قلم")]] * 9) == Spellings()


def test_a_saved_model_respells_words_and_keeps_their_text(tmp_path):
    treebank = conllu("""
        1-2 واكل _ _     _ _ _ _ _ _
        1   و    _ CCONJ _ _ _ _ _ _
        2   أكل  _ NOUN  _ _ _ _ _ _
        3-4 واسم _ _     _ _ _ _ _ _
        3   و    _ CCONJ _ _ _ _ _ _
        4   اسم  _ NOUN  _ _ _ _ _ _
        5   أسل  _ NOUN  _ _ _ _ _ _
        6   اكم  _ NOUN  _ _ _ _ _ _
    """)
    words = memorising_cats(tmp_path, treebank)("واسل واكم واسَل").words
    assert [word.form for word in words] == ["و", "أسل", "و", "اكم", "و", "أسل"]
    assert [word.text for word in words] == ["و", "اسل", "و", "اكم", "و", "اسَل"]
