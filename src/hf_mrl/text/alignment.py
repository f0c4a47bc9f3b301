"""Which letters of a token belong to each of its words."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise, takewhile

from rapidfuzz.distance import LCSseq

# Past this many letters, words that do not spell their token are not worth a cubic search.
_LONGEST_SEARCH = 40


def word_spans(token: str, forms: Sequence[str]) -> list[tuple[int, int]]:
    """Tile `token` with one span a word. A word with no letters of its own gets an empty one."""
    if "".join(forms) == token:
        return list(pairwise(accumulate(map(len, forms), initial=0)))
    return list(pairwise(_best_cuts(token, tuple(forms))))


@lru_cache(maxsize=50_000)
def _best_cuts(token: str, forms: tuple[str, ...]) -> tuple[int, ...]:
    if len(token) > _LONGEST_SEARCH or sum(map(len, forms)) > 3 * _LONGEST_SEARCH:
        return (0, *(min(end, len(token)) for end in accumulate(map(len, forms[:-1]))), len(token))
    last = len(forms) - 1

    @cache
    def best(word: int, start: int) -> tuple[int, tuple[int, ...]]:
        if word == last:
            return _likeness(token[start:], forms[word], is_edge=True), (len(token),)
        options = []
        for end in range(start, len(token) + 1):
            score, cuts = best(word + 1, end)
            options.append((score + _likeness(token[start:end], forms[word], is_edge=not word), (end, *cuts)))
        return max(options)  # On a tie, the earlier word keeps the letter.

    return (0, *best(0, 0)[1])


@lru_cache(maxsize=50_000)
def _likeness(span: str, form: str, *, is_edge: bool) -> int:
    """How well `span` serves as the written part of `form`. Only inner words are expected to be hidden."""
    if not span:
        return -6 if is_edge else 0
    letters = form.strip("_") or form
    shared = LCSseq.similarity(span, letters)
    if not shared and not is_edge:
        return -1
    replaces_a_letter = shared < min(len(span), len(letters))
    same_start = sum(takewhile(bool, map(str.__eq__, span, letters)))
    return 4 * shared + same_start + replaces_a_letter + 3 * (span == form)
