from itertools import product

import numpy as np
import pytest

from hf_mrl.heads.edits import EditSet, splitting_edits
from hf_mrl.nn.characters import code_points

SPLITS = {"abc": ["a", "bc"], "cba": ["cd", "a"], "bca": ["b", "x", "ca"]}


@pytest.fixture(scope="module")
def edits():
    return EditSet.fit([splitting_edits(*each) for each in SPLITS.items()], most=10, least_count=1)


def brute_force(edits, scores, token):
    allowed = [
        ids
        for ids in product(range(len(edits)), repeat=len(token))
        if edits.allows(ids)
        and all(edits.edits[id].drops in ("", letter) for id, letter in zip(ids, token, strict=True))
    ]
    return sorted(allowed, key=lambda ids: -scores[range(len(ids)), ids].sum())


@pytest.mark.parametrize("seed", range(10))
def test_the_search_agrees_with_brute_force(edits, seed):
    assert 3 < len(edits) <= 5
    tokens = ["abca", "b", "cbb"]
    scores = np.random.default_rng(seed).normal(size=(8, len(edits)))
    best, totals = edits.best(scores, code_points("".join(tokens)), np.array([4, 1, 3]))
    together = iter(edits.ranked_each(scores, code_points("".join(tokens)), np.array([4, 1, 3]), 3))
    for token, span, total in zip(tokens, [slice(0, 4), slice(4, 5), slice(5, 8)], totals, strict=True):
        expected = brute_force(edits, scores[span], token)
        assert tuple(best[span]) == expected[0]
        assert total == pytest.approx(scores[span][range(len(token)), expected[0]].sum())
        assert [ids for _, ids in edits.ranked(scores[span], code_points(token), 3)] == expected[:3]
        assert [ids for _, ids in next(together)] == expected[:3]


@pytest.mark.parametrize("seed", range(10))
def test_a_floor_drops_only_what_lies_under_it(edits, seed):
    scores = np.random.default_rng(seed).normal(size=(4, len(edits)))
    every = edits.ranked(scores, code_points("abca"), 3)
    floor = (every[1][0] + every[2][0]) / 2
    assert edits.ranked(scores, code_points("abca"), 3, floor=floor) == every[:2]
