"""How well each cut of an unspaced text fits a list of words."""

import math
from collections.abc import Mapping
from typing import NamedTuple

LONGEST_WORD = 16
_UNKNOWN_LETTER_COST = 12.0
_WIDEST_MARGIN = 24


class Cut(NamedTuple):
    """`margin` is how much likelier the text is with the cut than without, in steps of 3 nats.

    `before` and `after` are the best words on its two sides, empty for an unknown letter.
    """

    margin: int
    before: str
    after: str


class WordPaths:
    """A unigram model of the words of a treebank."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        total = sum(counts.values())
        self._costs = {word: math.log(total / count) for word, count in counts.items()}
        self._beginnings = {word[:length] for word in counts for length in range(1, len(word) + 1)}

    def cuts(self, text: str) -> list[Cut]:
        """One for each offset from 0 to the text's length."""
        words = self._words_in(text)
        forward = [(0.0, "")] + [(math.inf, "")] * len(text)
        backward = forward[::-1]
        for start, end, cost, word in words:
            forward[end] = min(forward[end], (forward[start][0] + cost, word))
        for start, end, cost, word in reversed(words):
            backward[start] = min(backward[start], (backward[end][0] + cost, word))
        uncut = [math.inf] * len(forward)
        for start, end, cost, _ in words:
            whole = forward[start][0] + cost + backward[end][0]
            for place in range(start + 1, end):
                uncut[place] = min(uncut[place], whole)
        return [
            Cut(int(max(-_WIDEST_MARGIN, min(_WIDEST_MARGIN, whole - left - right)) // 3), before, after)
            for whole, (left, before), (right, after) in zip(uncut, forward, backward, strict=True)
        ]

    def _words_in(self, text: str) -> list[tuple[int, int, float, str]]:
        """(start, end, cost, word), in order of start."""
        words = []
        for start in range(len(text)):
            words.append((start, start + 1, _UNKNOWN_LETTER_COST, ""))
            end = start + 1
            while end <= len(text) and (word := text[start:end]) in self._beginnings:
                if word in self._costs:
                    words.append((start, end, self._costs[word], word))
                end += 1
        return words
