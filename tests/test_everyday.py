"""The shipped models on the everyday cases. Those that a model is known to fail must still fail."""

from functools import cache

import pytest

import hf_mrl
from benchmarks.everyday import cases_of, fault
from hf_mrl.checkpoints.locating import model_info

# The models to test, and what each fails, as `python benchmarks/everyday.py MODEL ... --as-table` prints it.
FAILING = {
    "he": ["ktiv_male_haser_terms-2"],
    "ar": [],
    "tr": [],
    "cats-hebrew": ["lemma-2"],
    "cats-arabic": [],
    "cats-turkish": [],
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
