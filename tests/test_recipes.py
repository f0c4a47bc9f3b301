"""What the CATS recipe may learn from, and which text it has labelled."""

from dataclasses import replace

import pytest

from recipes.cats_models import HSPELL, HTB, MODELS, NEMO, Corpus
from recipes.labelling import best_first

OPEN_HEBREW = MODELS["cats-hebrew-open"]


@pytest.mark.parametrize("name", MODELS)
def test_each_model_may_use_its_sources(name):
    assert MODELS[name].check_licences() is None


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        ({"corpora": [Corpus(NEMO, "NEMO", (1, 0))]}, "NEMO"),
        ({"texts": [HTB]}, "HTB"),
        ({"analysers": [HSPELL, HTB]}, "HTB"),
        ({"base": "cats-hebrew"}, "HTB"),
    ],
)
def test_an_open_model_refuses_a_non_commercial_source(change, refused):
    with pytest.raises(SystemExit, match=refused):
        replace(OPEN_HEBREW, **change).check_licences()


def test_common_words_that_have_not_been_met_are_labelled_first():
    texts = ["met words only", "met words only", "a rare one", "new and common", "new and common too"]
    chosen = list(best_first([each.split() for each in texts], ["met", "words", "only"] * 9, tokens=4))
    assert chosen == [["new", "and", "common"], ["new", "and", "common", "too"]]


def test_labelling_stops_when_the_text_ends():
    assert list(best_first([["one"], ["two"]], [], tokens=100)) == [["one"], ["two"]]
