"""Tokens that make one word: the halves of one broken at a line end, and the pieces of a listed name."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

import regex

from hf_mrl.text.normalizer import HYPHENS, SOFT_HYPHEN, Normalizer
from hf_mrl.text.token_kinds import is_protected, script_of

_BREAK = re.compile(rf"[{HYPHENS}{SOFT_HYPHEN}][ \t]{{0,16}}(?:\r\n?|\n)[ \t]{{0,16}}(?=\S)")
_LETTERS = r"(?:\p{L}\p{M}*){2,40}"
_letters_before, _letters_after = regex.compile(f"(?r){_LETTERS}").match, regex.compile(_LETTERS).match
_first_piece = re.compile(r"\w+|\S").match
_LONGEST_PREFIX = 4
_MOST_PIECES = 12


def broken_words(
    text: str,
    tokens: list[str],
    starts: list[int],
    normalizer: Normalizer,
    knows: Callable[[str], bool] | None,
) -> Iterator[int]:
    """The indices of the tokens that join the one before. `knows` tells whether a model knows a word."""
    for gap in _BREAK.finditer(text) if "\n" in text or "\r" in text else ():
        left, right = _letters_before(text, 0, gap.start()), _letters_after(text, gap.end())
        first, last = (bisect_right(starts, place) - 1 for place in (gap.start() - 1, gap.end()))
        if left and right and not is_protected(tokens[first]):
            halves = normalizer.normalize(left[0]), normalizer.normalize(right[0])
            if gap[0][0] == SOFT_HYPHEN or _is_one_word(*halves, normalizer, knows):
                yield from range(first + 1, last + 1)


def _is_one_word(left: str, right: str, normalizer: Normalizer, knows: Callable[[str], bool] | None) -> bool:
    """Or else a compound, which a line may also break at its own hyphen."""
    if script_of(left[-1]) != script_of(right[0]):
        return False
    if right.lower() != right.upper():
        return right[0].islower() or (left + right).isupper()
    # No word ends as the first half does, though prefixes may.
    if len(left) > _LONGEST_PREFIX - 1 and normalizer.rules.lemma_spelling(left) != left:
        return True
    if knows is None:
        return False
    stems = [left[start:] for start in range(min(_LONGEST_PREFIX, len(left) - 1))]
    return any(knows(stem + right) for stem in stems) or not (knows(left) or knows(right))


class Compounds:
    """Keeps whole the listed words that the splitter would cut, such as "C++" and "Tel Aviv".

    Args:
        keys: The listed words, as `fold` spells them.
        fold: Gives one spelling for all the ways to write a text.
    """

    def __init__(self, keys: Iterable[str], fold: Callable[[str], str]) -> None:
        self._fold, self._keys = fold, {key for key in keys if not key.isalpha()}
        self._openings = {piece[0] for piece in map(_first_piece, self._keys) if piece}

    def __call__(self, text: str, tokens: list[str], starts: list[int]) -> Iterator[int]:
        """The indices of the tokens that join the one before."""
        openers = set(filter(self._opens, set(tokens))) if self._keys else ()
        for first in [index for index, token in enumerate(tokens) if token in openers] if openers else ():
            for last in range(min(first + _MOST_PIECES, len(tokens) - 1), first, -1):
                if self._is_listed(text[starts[first] : starts[last] + len(tokens[last])], tokens[last]):
                    yield from range(first + 1, last + 1)
                    break

    def _opens(self, token: str) -> bool:
        pieces = map(_first_piece, _without_prefixes(self._fold(token)))
        return any(piece and piece[0] in self._openings for piece in pieces)

    def _is_listed(self, written: str, last: str) -> bool:
        """The last token may go on behind an apostrophe, as a Turkish name does."""
        key, (stem, apostrophe, suffix) = self._fold(written), self._fold(last).rpartition("'")
        endings = [key, key.removesuffix(apostrophe + suffix)] if stem else [key]
        return any(each in self._keys for ending in endings for each in _without_prefixes(ending))


def _without_prefixes(key: str) -> list[str]:
    """The scripts that write prefixes have no capitals."""
    is_caseless = key[:1].isalpha() and not key[0].islower()
    return (
        [key[start:] for start in range(_LONGEST_PREFIX + 1) if key[:start].isalpha() or not start]
        if is_caseless
        else [key]
    )
