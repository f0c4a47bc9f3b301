import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_mrl.languages import language_of_file
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import is_protected

AWKWARD = "אבשׁ\u05b8\u05bc׳'\"اأﻻﷺ\u0654\u064e\u0640\u200f\u200c\ufeff İIi\u0307\u0301…٣कि\u093cক\u09c7\u09be"


@pytest.mark.parametrize(
    ("language", "token", "expected"),
    [
        ("he", "שֻׁלְחָן", "שלחן"),
        ("he", "\ufb2aלום", "שלום"),
        ("he", "מנכ״ל", 'מנכ"ל'),
        ("he", "מנכ''ל", 'מנכ"ל'),
        ("he", "ג׳ירפה", "ג'ירפה"),
        ("he", "־", "-"),
        ("ar", "\u200fمَدْرَسَةٌ\u200e", "مدرسة"),
        ("ar", "جمـــيل", "جميل"),
        ("ar", "\u200fــ", "ـ"),
        ("ar", "ﺳﻼﻡ", "سلام"),
        ("ar", "ا\u064e\u0654مل", "أمل"),
        ("ar", "١٢٫٥", "12.5"),
        ("ar", "کریم", "كريم"),
        ("ar", "جدا \u064b", "جدا"),
        ("tr", "I\u0307zmir’e", "İzmir'e"),
        ("tr", "i\u0307yi", "iyi"),
        ("tr", "ka\u00adlem", "kalem"),
        ("hi", "किताबें", "किताबें"),
        ("fa", "می\u200cروم", "می\u200cروم"),
        ("yi", "אַ", "אַ"),
        (None, "\u200f", "\u200f"),
        (None, "m²", "m²"),
    ],
)
def test_normalize(language, token, expected):
    assert Normalizer(language).normalize(token) == expected


def test_pieces_keep_the_callers_spelling_and_give_marks_to_the_letter_before():
    assert Normalizer("he").pieces("\u200fבְּג׳יפ") == [(0, "ב"), (4, "ג"), (5, "׳"), (6, "י"), (7, "פ")]
    assert Normalizer("ar").pieces("ﻻن") == [(0, "ل"), (0, "ا"), (1, "ن")]
    assert Normalizer("hi").pieces("कि") == [(0, "क"), (1, "ि")]


def test_strip_marks_keeps_quotes_as_written():
    assert Normalizer("he").strip_marks("דּוֹ״חַ\u200f") == "דו״ח"


def test_case_follows_the_language():
    assert Normalizer("tr").lower("ILIK İP") == "ılık ip"
    assert Normalizer("tr").upper("ılık ip") == "ILIK İP"
    assert Normalizer("en").lower("ILIK İP") == "ilik ip"


@given(st.text(min_size=1) | st.text(AWKWARD, min_size=1), st.sampled_from([None, "he", "ar", "tr", "yi"]))
def test_any_token_has_one_piece_a_character(token, language):
    normalizer = Normalizer(language)
    plain = normalizer.normalize(token)
    starts = [piece.start for piece in normalizer.pieces(token)]
    assert plain and len(starts) == len(plain) == len(normalizer.lower(plain))
    assert starts[0] == 0 and starts == sorted(starts) and starts[-1] < len(token)
    assert all(piece.spelling for piece in normalizer.pieces(token))
    assert normalizer.normalize_all(["a", token]) == ["a", plain]


@given(st.text("aİşğüéأآإئؤשׁ한글\u09cb", min_size=1))
def test_decomposing_changes_nothing(token):
    token = "a" + token
    assert Normalizer().normalize(unicodedata.normalize("NFD", token)) == Normalizer().normalize(token)


def test_only_a_ud_file_name_gives_a_language():
    assert language_of_file("data/fi_tdt-ud-train.conllu") == "fi"
    assert language_of_file("turkish.conllu") is None


@pytest.mark.parametrize(
    "token", ["https://a.b/c", "site.co.il", "ayşe@firma.com.tr", "#שבת", "@ali", "🙂", "🇹🇷"]
)
def test_protected(token):
    assert is_protected(token)


@pytest.mark.parametrize("token", ["בבית", "Ankara'da", "3.5", "#", "A.Ş.", "#1"])
def test_unprotected(token):
    assert not is_protected(token)
