"""Tokens that spaces do not mark out: Chinese words, English n't, Vietnamese compounds, French 10 000."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitting.atoms import DOUBTFUL, NO, YES, Atom, Question
from hf_mrl.text.token_kinds import is_protected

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


_GRAMS = [(before, after) for before in range(5) for after in range(5) if 0 < before + after <= 4]
_WINDOW = 2000


def letter_questions(
    token: str, normalizer: Normalizer, *, words: WordPaths, endings: Sequence[str] | None
) -> Iterator[Question]:
    """Ask about cuts between two letters: before each of `endings`, or everywhere if that is None."""
    if is_protected(token):
        return
    for base in range(0, len(token), _WINDOW):
        window = token[base : base + _WINDOW]
        plain = normalizer.normalize(window)
        text = normalizer.lower(plain)
        if endings is None:
            places: Sequence[int] = range(1, len(text))
        else:
            places = [len(text) - len(end) for end in endings if text.endswith(end) and text != end]
        if not places:
            continue
        starts, cuts = [piece.start for piece in normalizer.pieces(window)], words.cuts(text)
        for place in sorted(places):
            if text[place].isalpha() and is_letter(text[place - 1]) and starts[place] > starts[place - 1]:
                prior = DOUBTFUL if endings is None else NO
                capitals = f"capitals {plain[place - 1].isupper()} {plain[place].isupper()}"
                yield Question(
                    base + starts[place], prior, [capitals, *_letter_features(text, place, cuts[place])]
                )


def is_letter(character: str) -> bool:
    """Marks included."""
    return f"a{character}".isidentifier() and not character.isdecimal() and character != "_"


def _letter_features(text: str, place: int, cut: Cut) -> list[str]:
    before, after = text[max(0, place - 4) : place], text[place : place + 4]
    left, right, known = ord(before[-1]), ord(after[0]), f"{bool(cut.before)} {bool(cut.after)}"
    return [
        *{f"{before[len(before) - m :]}|{after[:n]}": None for m, n in _GRAMS if m <= len(before)},
        f"block {left >> 7} {right >> 7}",
        f"script {left >> 12} {right >> 12}",
        f"margin {cut.margin} {known}",
        f"lengths {len(cut.before)} {len(cut.after)} {cut.margin > 0}",
        f"before {cut.before} {cut.margin > 0}",
        f"after {cut.after} {cut.margin > 0}",
    ]


def space_question(offset: int, a: Atom, b: Atom, c: Atom, d: Atom) -> Question:
    """Ask whether the space between `b` and `c` parts two tokens."""
    features = (
        f"s {b.shape} {c.shape}",
        f"ss {a.shape} {b.shape} {c.shape} {d.shape}",
        f"l {b.key}",
        f"r {c.key}",
        f"lr {b.key} {c.key}",
        f"ll {a.key} {b.key}",
        f"rr {c.key} {d.key}",
    )
    return Question(offset, YES, features)
