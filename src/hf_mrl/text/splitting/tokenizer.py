"""Tokens from a paragraph, with every closing full stop still standing alone."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitting import atoms
from hf_mrl.text.splitting.atoms import NOTHING, Habits, Question, describe
from hf_mrl.text.splitting.unspaced import WordPaths, letter_questions, space_question

Tokens = tuple[list[str], list[int]]

# A token may reach across one of these, and across no other whitespace.
_BRIDGEABLE = frozenset({"", " ", "\u00a0", "\u202f"})
_LONGEST_CACHED = 64


class Tokenizer:
    def __init__(self, normalizer: Normalizer, habits: Habits) -> None:
        self._normalizer, self._habits = normalizer, habits
        self._words = WordPaths(habits.lexicon)
        self._cut_short_chunk = lru_cache(maxsize=1 << 13)(self._cut_chunk)
        self._cut_short_token = lru_cache(maxsize=1 << 13)(self._letter_cuts)
        # A word and one of these signs is always two tokens, which is by far the commonest case.
        joined = {
            name.partition(">")[0][2:]
            for name, weight in habits.junctions.items()
            if weight < 0 and _is_final(name)
        }
        self._final_signs = frozenset(".,،؛;:?؟!)") - joined

    def tokenize(self, text: str) -> Tokens:
        """The tokens of `text`, and where they start."""
        tokens, starts, strays = self._cut_chunks(text)
        if strays:
            tokens, starts = join_tokens(text, tokens, starts, _stray_joins(text, tokens, starts, strays))
        if self._habits.letters:
            tokens, starts = self._cut_letters(tokens, starts)
        if self._habits.spaces:
            questions = self.space_questions(text, tokens, starts)
            joins = [index for index, question in questions if not question.answer(self._habits.spaces)]
            tokens, starts = join_tokens(text, tokens, starts, joins)
        return tokens, starts

    def space_questions(
        self, text: str, tokens: list[str], starts: list[int]
    ) -> Iterator[tuple[int, Question]]:
        """Each with the index of the token after the space."""
        described = [NOTHING, *(describe(token, self._normalizer) for token in tokens), NOTHING]
        for index in range(1, len(tokens)):
            a, b, c, d = described[index - 1 : index + 3]
            gap = _gap_before(index, text, tokens, starts)
            if gap and gap in _BRIDGEABLE and f"{b.kind} {c.kind}" in self._habits.spaced_kinds:
                yield index, space_question(starts[index], a, b, c, d)

    def _cut_chunks(self, text: str) -> tuple[list[str], list[int], list[int]]:
        """Also gives the indices of tokens that are only marks. This loop is most of the splitter's time."""
        tokens: list[str] = []
        starts: list[int] = []
        strays: list[int] = []
        find, final_signs, end = text.find, self._final_signs, 0
        for chunk in text.split():
            start = find(chunk, end)
            end = start + len(chunk)
            if chunk.isalpha():
                tokens.append(chunk)
                starts.append(start)
            elif chunk[-1] in final_signs and (word := chunk[:-1]).isalpha():
                tokens += word, chunk[-1]
                starts += start, end - 1
            else:
                cut = self._cut_short_chunk if len(chunk) <= _LONGEST_CACHED else self._cut_chunk
                parts, opens_with_stray = cut(chunk)
                if opens_with_stray:
                    strays.append(len(tokens))
                tokens += parts
                for part in parts:
                    starts.append(start)
                    start += len(part)
        return tokens, starts, strays

    def _cut_chunk(self, chunk: str) -> tuple[Sequence[str], bool]:
        if atoms.is_plain_word(chunk):
            return (chunk,), False
        marks = atoms.leading_marks(chunk)[0]
        if marks == chunk:
            return (chunk,), True
        if marks and any(map(unicodedata.combining, marks)):
            return (marks, *self._cut_chunk(chunk[len(marks) :])[0]), True
        questions = atoms.junction_questions(chunk, self._normalizer)
        cuts = [question.offset for question in questions if question.answer(self._habits.junctions)]
        return [chunk[start:end] for start, end in pairwise([0, *cuts, len(chunk)])], False

    def _cut_letters(self, tokens: list[str], starts: list[int]) -> Tokens:
        parts: list[str] = []
        places: list[int] = []
        for token, start in zip(tokens, starts, strict=True):
            cut = self._cut_short_token if len(token) <= _LONGEST_CACHED else self._letter_cuts
            for left, right in pairwise(cut(token)):
                parts.append(token[left:right])
                places.append(start + left)
        return parts, places

    def _letter_cuts(self, token: str) -> list[int]:
        questions = letter_questions(token, self._normalizer, words=self._words, endings=self._habits.endings)
        return [0, *(each.offset for each in questions if each.answer(self._habits.letters)), len(token)]


def join_tokens(text: str, tokens: list[str], starts: list[int], joins: Iterable[int]) -> Tokens:
    """Join the token at each index in `joins` to the one before it."""
    joined = set(joins)
    firsts = [index for index in range(len(tokens)) if index not in joined]
    spans = pairwise([*firsts, len(tokens)])
    merged = [text[starts[first] : starts[after - 1] + len(tokens[after - 1])] for first, after in spans]
    return merged, [starts[first] for first in firsts]


def _is_final(feature: str) -> bool:
    return feature[:2] in ("L|", "W|") and feature[3:5] in (">", "> ")


def _gap_before(index: int, text: str, tokens: list[str], starts: list[int]) -> str:
    return text[starts[index - 1] + len(tokens[index - 1]) : starts[index]]


def _stray_joins(text: str, tokens: list[str], starts: list[int], strays: list[int]) -> Iterator[int]:
    """Marks that a space has parted from any letter join the token before them, or else the one after."""
    anchored = True
    for previous, index in pairwise([-2, *strays]):
        touches_before = index > 0 and _gap_before(index, text, tokens, starts) in _BRIDGEABLE
        if touches_before:
            yield index
        anchored = touches_before and (anchored or previous != index - 1)
        if (
            not anchored
            and index + 1 < len(tokens)
            and _gap_before(index + 1, text, tokens, starts) in _BRIDGEABLE
        ):
            yield index + 1
