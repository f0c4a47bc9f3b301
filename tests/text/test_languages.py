"""A language that is added from outside the package."""

import pickle

import pytest

from hf_mrl.documents import Word
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.terms import word_terms
from hf_mrl.languages import LANGUAGES, Language, language_code, register_language
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.token_kinds import stem_of

TOY = Language(
    "qaa",
    "Toyish",
    other_codes={"qab"},
    same_letters={"w": "v"},
    dotless_i=True,
    abbreviations={"zvb"},
    before_numbers={"pag"},
    dotted_ordinals=True,
    apostrophe_suffixes=True,
    stemmer="english",
)


@pytest.fixture(autouse=True)
def forget_the_toy():
    yield
    LANGUAGES.pop("qaa", None)


def behaviour(code):
    normalizer = Normalizer(code)
    sentences = Splitter(normalizer).split("Ask Zwb. Ito on pag. 4 of the 3. Book. Yes.")
    return (
        normalizer.normalize_all(["wow", "Ito"]),
        [" ".join(sentence.tokens) for sentence in sentences],
        word_terms([Word("", "walking"), Word("", "Ito", "Ito")], code),
        stem_of("Ito'nun", code),
    )


def test_normalising_splitting_and_terms_follow_a_registered_language():
    unknown = behaviour("qaa")
    assert unknown == behaviour(None) and len(unknown[1]) == 5
    register_language(TOY)
    assert behaviour("qaa") == (
        ["vov", "Ito"],
        ["Ask Zwb. Ito on pag. 4 of the 3. Book .", "Yes ."],
        ["valk", "ıto"],
        "Ito",
    )
    assert behaviour(None) == unknown


def test_a_registered_language_is_known_by_its_codes_and_its_name():
    register_language(TOY)
    assert language_code("qab") == "qaa"
    with pytest.raises(HfMrlError, match=r"use qaa$"):
        language_code("Toyish")


def test_normalizers_of_one_language_are_equal():
    copied = pickle.loads(pickle.dumps(Normalizer("tr")))
    assert copied in {Normalizer("tr")} and copied.lower("I") == "ı"


@pytest.mark.parametrize(
    ("language", "cause"),
    [
        (Language("Toyish", "Toyish"), "not an ISO 639 code"),
        (Language("heb", "Hebrew"), "shortest code"),
        (Language("qaa", "Toyish", same_letters={"w": "vv"}), "single characters"),
    ],
)
def test_a_record_that_cannot_work_is_refused(language, cause):
    with pytest.raises(HfMrlError, match=cause):
        register_language(language)
