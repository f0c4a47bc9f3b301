"""The shipped models on the everyday cases. Those that a model is known to fail must still fail."""

from functools import cache

import pytest

import hf_mrl
from benchmarks.everyday import cases_of, fault
from hf_mrl.checkpoints.locating import model_info

# The models to test, and what each fails, as `python benchmarks/everyday.py MODEL ... --as-table` prints it.
FAILING = {
    "he": ["ktiv_male_haser_terms-2"],
    "tr": [],
    "cats-hebrew": ["lemma-2"],
    "cats-arabic": [
        "suffix_pronoun-1",
        "suffix_pronoun-2",
        "suffix_pronoun-3",
        "suffix_pronoun-4",
        "everyday_word_tag-1",
        "everyday_word_tag-2",
        "everyday_word_tag-3",
        "name-1",
        "hamza_terms-1",
        "ta_marbuta_as_ha_terms-1",
        "maqsura_ya_terms-1",
        "fused_vocative_terms-1",
        "fused_vocative_terms-2",
        "li_before_lam-1",
        "stacked_clitics-1",
        "root_letter_stripped_terms-1",
        "root_letter_stripped_terms-2",
        "arabic_lemma_terms-1",
        "arabic_lemma_terms-2",
        "arabic_common_verb_tag-1",
        "arabic_common_verb_tag-2",
    ],
    "cats-turkish": [
        "lemma-1",
        "lemma-2",
        "lemma-3",
        "name-1",
        "second_person-1",
        "second_person-2",
        "second_person-3",
        "second_person-4",
        "second_person-5",
        "compound_lemma-1",
        "stem_alternation_lemma-1",
        "ascii_turkish_terms-1",
    ],
}
KNOWN_FAILURE = pytest.mark.xfail(strict=True, raises=AssertionError, reason="the weights get it wrong")
load = cache(hf_mrl.load)


def every_case():
    for model, failing in FAILING.items():
        for name, case in cases_of(model_info(model).language).items():
            yield pytest.param(model, case, id=f"{model}-{name}", marks=[KNOWN_FAILURE] * (name in failing))


@pytest.mark.parametrize(("model", "case"), list(every_case()))
def test_a_case(model, case):
    assert fault(load(model), case) is None
