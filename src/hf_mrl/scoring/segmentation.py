"""The segmentation F1 of Shao et al. 2018, which the CATS paper reports."""

from collections.abc import Hashable, Sequence

from hf_mrl.scoring.pairing import Annotated, pair_sides
from hf_mrl.scoring.score import Score


def segmentation_score(gold: Annotated, predicted: Annotated, *, with_upos: bool = False) -> Score:
    """A sentence's matches are the longest common subsequence of its gold and predicted word forms.

    Where the sentence boundaries differ, the gold's are used for both. `with_upos` makes a word's
    tag part of it, which is the paper's POS F1.
    """
    sides = pair_sides(gold, predicted)
    count = len(sides[0].sentences)
    left, right = (
        [
            [(word.form, with_upos and word.upos) for word in words]
            for words in side.words_by_gold_sentence(count)
        ]
        for side in sides
    )
    return Score(list(map(common_length, left, right)), list(map(len, right)), list(map(len, left)))


def common_length(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """The length of the longest common subsequence, with a row of the table as the bits of one integer."""
    positions: dict[Hashable, int] = {}
    for index, item in enumerate(first):
        positions[item] = positions.get(item, 0) | 1 << index
    row = full = (1 << len(first)) - 1
    for item in second:
        matches = row & positions.get(item, 0)
        row = ((row + matches) | (row - matches)) & full
    return len(first) - row.bit_count()
