import shutil

import pytest

from hf_mrl.errors import HfMrlError
from hf_mrl.lattices.analysers import open_analyser

needs_hspell = pytest.mark.skipif(not shutil.which("hspell"), reason="hspell is not installed")


def readings(token):
    [paths] = open_analyser("hspell").analyse([token])
    return {" ".join(f"{word.form}/{word.upos}" for word in path) for path in paths}


@needs_hspell
@pytest.mark.parametrize(
    ("token", "reading"),
    [
        ("וכשהלכתי", "ו/CCONJ כש/SCONJ הלכתי/VERB"),
        ("בוועדה", "ב/ADP ועדה/NOUN"),
        ("ללכת", "ללכת/VERB"),
        ("הידעת", "ה/DET ידעת/VERB"),
        ("צה״ל", 'צה"ל/PROPN'),
        ('י"ב', 'י"ב/NUM'),
    ],
)
def test_prefixes_are_words_of_their_own(token, reading):
    assert reading in readings(token)


@needs_hspell
def test_a_possessive_suffix_is_kept_as_features():
    [[(word,)]] = open_analyser("hspell").analyse(["ספריו"])
    assert word.lemma == "ספר"
    assert word.feats == "Gender=Masc|Gender[psor]=Masc|Number=Plur|Number[psor]=Sing|Person[psor]=3"


@needs_hspell
def test_unknown_tokens_do_not_shift_the_answers():
    tokens = ["קקקקק", "hello", "", "בית ספר", "א" * 500, 'תתקצ"ט', "😀", "שולחן", "קקקקק", "שולחן"]
    found = open_analyser("hspell").analyse(tokens)
    assert [token for token, paths in zip(tokens, found, strict=True) if paths] == ["שולחן", "שולחן"]


def test_a_missing_program_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HfMrlError, match="apt install hspell"):
        open_analyser("hspell")
