"""Edits: one label a character, which together rewrite a token as its words, or a word as its lemma."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

BOUNDARY = "\t"
ANY_LETTER = "any"
# Past this many letters, words that do not spell their token are not worth a cubic search.
_LONGEST_SEARCH = 40


class Edit(NamedTuple):
    """Write `before`, then the character unless it `drops`, then `after`. `BOUNDARY` ends a word.

    `drops` names the letter that the edit applies to, or is `ANY_LETTER`. A lemma's first edit may set
    the `case` of the whole lemma to "lower" or "title".
    """

    before: str = ""
    drops: str = ""
    after: str = ""
    case: str = ""


COPY = Edit()


class WordPlan(NamedTuple):
    """A word's span in its token, and its spelling: inserted text, and indices of copied characters."""

    start: int
    end: int
    parts: tuple[str | int, ...]

    @property
    def inserted(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    def spell(self, letters: Sequence[str]) -> str:
        return "".join([letters[part] if isinstance(part, int) else part for part in self.parts])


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
    shared = _common_subsequence_length(span, letters)
    if not shared and not is_edge:
        return -1
    replaces_a_letter = shared < min(len(span), len(letters))
    same_start = sum(takewhile(bool, map(str.__eq__, span, letters)))
    return 4 * shared + same_start + replaces_a_letter + 3 * (span == form)


def _common_subsequence_length(first: str, second: str) -> int:
    row = [0] * (len(second) + 1)
    for letter in first:
        previous, row = row, [0]
        for index, other in enumerate(second):
            row.append(previous[index] + 1 if letter == other else max(row[-1], previous[index + 1]))
    return row[-1]


def rewriting_edits(source: str, target: str) -> list[Edit]:
    """The edits, one a character of the non-empty `source`, that turn it into `target`."""
    if target == source[: len(target)]:
        return [COPY] * len(target) + [Edit(drops=letter) for letter in source[len(target) :]]
    edits = [COPY] * len(source)
    matcher = SequenceMatcher(None, source, target, autojunk=False)
    for operation, start, end, target_start, target_end in matcher.get_opcodes():
        text = target[target_start:target_end]
        if operation == "insert" and start:
            edits[start - 1] = edits[start - 1]._replace(after=text)
        elif operation == "insert":
            edits[0] = Edit(before=text)
        elif operation != "equal":
            edits[start:end] = [Edit(drops=letter) for letter in source[start:end]]
            edits[start] = edits[start]._replace(after=text)
    return edits


def splitting_edits(token: str, forms: Sequence[str]) -> list[Edit]:
    """The edits that turn `token` into its words. An unsplit token is its own form."""
    if len(forms) == 1:
        return [COPY] * len(token)
    edits: list[Edit] = []
    leading = ""
    for index, (form, (start, end)) in enumerate(zip(forms, word_spans(token, forms), strict=True)):
        if edits:
            hidden = form if start == end else ""
            edits[-1] = edits[-1]._replace(after=edits[-1].after + BOUNDARY + hidden)
        elif start == end:
            leading += forms[index] + BOUNDARY
        if start < end:
            edits += rewriting_edits(token[start:end], form)
    edits[0] = edits[0]._replace(before=leading + edits[0].before)
    return edits


def plan_words(edits: Sequence[Edit]) -> tuple[WordPlan, ...]:
    """The words that `edits` make. They tile the token, and none is empty."""
    words: list[WordPlan] = []
    parts: list[str | int] = []
    start = 0

    def write(text: str, position: int) -> None:
        nonlocal start
        for index, piece in enumerate(text.split(BOUNDARY)):
            if index and parts:
                words.append(WordPlan(start, position, tuple(parts)))
                parts.clear()
                start = position
            if piece:
                parts.append(piece)

    for position, edit in enumerate(edits):
        write(edit.before, position)
        if not edit.drops:
            parts.append(position)
        write(edit.after, position + 1)
    write(BOUNDARY, len(edits))
    if len(words) < 2:
        return (WordPlan(0, len(edits), tuple(range(len(edits)))),)
    return (*words[:-1], words[-1]._replace(end=len(edits)))
