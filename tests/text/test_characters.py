import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fake_analyzer import fake_analyzer

from hf_mrl.text.normalizer import nfc

MARKS = "\u0301\u0316\u0323\u0344\u034f\u05b0\u05b8\u05bc\u0653\u093c\u09be\u09c7\u0f71\u0f73"


@given(st.lists(st.tuples(st.sampled_from(["", *"aệאاক"]), st.text(MARKS, min_size=25, max_size=70))))
def test_nfc_is_unicode_s(clusters):
    text = "".join(letter + marks for letter, marks in clusters)
    assert nfc(text) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u05b8\u05b0", "\u0f73"])
def test_a_long_run_of_marks_takes_linear_time(marks):
    start = time.process_time()
    document = fake_analyzer()("ab" + marks * 60_000 + ".")
    assert document.to_conllu() and document.to_html() and document.terms()
    assert time.process_time() - start < 5
