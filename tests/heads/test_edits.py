import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_mrl.heads.edits import plan_words, splitting_edits
from hf_mrl.heads.lemmas import apply_lemma_edits, lemma_edits
from hf_mrl.text.alignment import word_spans
from hf_mrl.text.normalizer import Normalizer

WORD = st.text("abc_", min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("token", "forms", "spans"),
    [
        ("בבית", ["ב", "ה_", "בית"], ["ב", "", "בית"]),
        ("הגדרתה", ["הגדרה_", "_של_", "_היא"], ["הגדרת", "", "ה"]),
        ("للطالب", ["ل", "الطالب"], ["ل", "لطالب"]),
        ("evdeydi", ["evde", "ydi"], ["evde", "ydi"]),
    ],
)
def test_each_word_spans_its_own_letters(token, forms, spans):
    assert [token[start:end] for start, end in word_spans(token, forms)] == spans


@settings(derandomize=True, max_examples=300)
@given(st.text("abc", min_size=1, max_size=8), st.lists(WORD, min_size=2, max_size=4))
def test_edits_rebuild_any_words_and_tile_their_token(token, forms):
    edits = splitting_edits(token, forms)
    plans = plan_words(edits)
    assert len(edits) == len(token)
    assert [plan.spell(token) for plan in plans] == forms
    assert "".join(token[plan.start : plan.end] for plan in plans) == token


@pytest.mark.parametrize(
    ("word", "lemma", "other", "its_lemma"),
    [
        ("evlerde", "ev", "okullarda", None),
        ("kitabı", "kitap", "cevabı", "cevap"),
        ("Işıklar", "ışık", "İnekler", "inek"),
    ],
)
def test_lemma_edits_rebuild_the_lemma_and_carry_over(word, lemma, other, its_lemma):
    turkish = Normalizer("tr")
    edits = lemma_edits(word, lemma, turkish)
    assert apply_lemma_edits(word, edits, turkish) == lemma
    if its_lemma:
        assert apply_lemma_edits(other, edits, turkish) == its_lemma
