import numpy as np
import pytest

from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import MARGIN, WINDOW, cut_windows
from hf_mrl.text.normalizer import Normalizer


@pytest.mark.parametrize("lengths", [[1], [WINDOW, WINDOW + 1], [3, 1000, 7]])
def test_windows_answer_once_for_each_token_with_its_context(lengths):
    windows = cut_windows(lengths)
    answered = [start + skipped + index for start, _, skipped, kept in windows for index in range(kept)]
    assert answered == list(range(sum(lengths)))
    edges = {0, *np.cumsum(lengths)}
    for start, size, skipped, kept in windows:
        assert size <= WINDOW
        assert skipped == MARGIN or start in edges
        assert size - skipped - kept == MARGIN or start + size in edges


def test_each_character_finds_the_known_strings_up_to_it_and_from_it():
    vocabulary = CharacterVocabulary("evd0", ["ev", "de", "evde", "00"], Normalizer("tr"))
    inputs = vocabulary.encode(["Evde", "q47"])
    names = [[["", *vocabulary.strings][id] for id in row] for row in inputs["strings"]]
    assert names == [["", "evde"], ["ev", ""], ["", "de"], ["evde", ""], ["", ""], ["", "00"], ["", ""]]
    assert inputs["characters"].tolist() == [1, 2, 3, 1, 0, 4, 4]
