"""Where sentences end among a paragraph's tokens, and which full stops belong to the word before them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from hf_mrl.languages import arabic, hebrew, words
from hf_mrl.text.normalizer import INVISIBLE, Normalizer
from hf_mrl.text.splitting.atoms import (
    ALPHANUMERIC,
    ALWAYS,
    DOUBTFUL,
    EMOJI,
    LETTERS,
    LOWER_CASE,
    MARKS,
    MAYBE,
    NEVER,
    NO,
    NOTHING,
    NUMBER,
    WORDS,
    YES,
    Atom,
    Habits,
    Question,
    describe,
    is_hebrew_prefix,
)

Ask = Callable[[Question], bool]

_UNSPACED_STOPS = "。！？｡។៕။།"
STOPS = frozenset(".?!…؟۔।॥።፧։܀᙮᠃‼⁇⁈⁉．" + _UNSPACED_STOPS)
_MAY_HIDE_STOP = re.findall(f"[{INVISIBLE}]", "\u061c\ufeff" + "".join(map(chr, range(0x200B, 0x2070))))
_CLOSERS = frozenset(")]}」』）》】")
_QUOTES = frozenset("\"'")
_PAUSES = frozenset(",،;؛:、")
_MOST_CLOSERS = 12
_LONGEST_QUOTATION = 60
# English abbreviations, which text in any language has.
_ABBREVIATIONS = words("mr mrs dr prof st jr vs inc ltd corp pp cf etc")
_is_roman = re.compile("[xvıi]{1,5}").fullmatch
_is_initials = re.compile(r"(?:[^\W\d]{1,4}\.)+[^\W\d]{1,2}").fullmatch


@dataclass(slots=True)
class Paragraph:
    """Tokens whose every closing full stop still stands alone."""

    tokens: Sequence[str]
    starts: Sequence[int]
    normalizer: Normalizer
    first: int = 0  # of the sentence in hand

    def atom(self, index: int) -> Atom:
        """Nothing before the sentence in hand is seen, so that splitting can resume at any sentence."""
        in_sight = self.first <= index < len(self.tokens)
        return describe(self.tokens[index], self.normalizer) if in_sight else NOTHING

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.tokens[index])

    def touches_next(self, index: int) -> bool:
        return index + 1 < len(self.tokens) and self.end(index) == self.starts[index + 1]

    def is_quoting(self, index: int) -> bool:
        """Whether the sentence has a quotation open after this token."""
        recent = self.tokens[max(self.first, index - _LONGEST_QUOTATION) : index + 1]
        signs = self.normalizer.normalize_all([token for token in recent if not token.isalnum()])
        return signs.count('"') % 2 == 1


def abbreviation_odds(paragraph: Paragraph, index: int, word: Atom, after: Atom) -> float:
    """For `word`, which is token `index`. `after` follows its full stop."""
    language = paragraph.normalizer.rules
    is_listed = word.key in language.abbreviations or word.key in _ABBREVIATIONS
    if is_listed and _is_meant(paragraph, index, word, after):
        return ALWAYS if language.abbreviations else YES
    if ("." in word.key and _is_initials(word.key)) or (
        after.kind == NUMBER and word.key in language.before_numbers
    ):
        return ALWAYS
    if after is NOTHING:
        return NO
    if word.kind == NUMBER or (word.shape in ("A", "AA") and _is_roman(word.key)):
        return _ordinal_odds(paragraph, index, word, after)
    if len(word.key) == 1:
        return _initial_odds(paragraph, index, word, after)
    return MAYBE if after.kind == "," and len(word.key) <= 4 and paragraph.touches_next(index + 1) else NO


def full_stop_question(paragraph: Paragraph, index: int, word: Atom, after: Atom, odds: float) -> Question:
    """Does the full stop after token `index` stand alone? Some treebanks part it even from abbreviations.

    Each feature names the rule's odds, so that ordinary full stops say nothing of abbreviations.
    """
    rule = "!" if odds == ALWAYS else "+" if odds > 0 else "|"
    features = (
        f"{rule}w {word.key if word.kind in LETTERS else word.shape}",
        f"{rule}{word.shape}",
        f"{rule}n {word.kind} {min(len(word.key), 5)}",
        f"{rule}{word.shape} r {after.shape}",
        f"{rule}{word.shape} rw {after.key}",
        f"{rule}{word.shape} lw {paragraph.atom(index - 1).key}",
    )
    return Question(paragraph.end(index), -min(odds, 2 * YES), features)


def _is_meant(paragraph: Paragraph, index: int, word: Atom, after: Atom) -> bool:
    if word.key in paragraph.normalizer.rules.also_words:
        return after.kind in WORDS and (word.shape == "Aa" or paragraph.atom(index - 1).kind == "(")
    return not _ends_compound(paragraph, index)


def _ordinal_odds(paragraph: Paragraph, index: int, number: Atom, after: Atom) -> float:
    is_short = number.shape not in ("9999", "99999", "9x")
    if index == paragraph.first and number.shape != "9999":
        return ALWAYS  # It numbers an item of a list.
    if not paragraph.normalizer.rules.dotted_ordinals:
        return MAYBE if after.shape in LOWER_CASE or number.shape == "A" else NO
    if after.shape in LOWER_CASE or (is_short and after.kind == ","):
        return ALWAYS
    return ALWAYS if is_short and after.kind in WORDS and paragraph.atom(index - 1).kind != "-" else NO


def _initial_odds(paragraph: Paragraph, index: int, letter: Atom, after: Atom) -> float:
    if letter.shape == "a":
        return YES if after.shape in LOWER_CASE or after.kind == NUMBER else NO
    if _ends_compound(paragraph, index):
        return NO
    language, earlier = paragraph.normalizer.rules, paragraph.atom(index - 1)
    is_era = letter.key == arabic.CHRIST and arabic.BEFORE in (earlier.key, paragraph.atom(index - 2).key)
    if letter.shape == "w" and after.shape != "w" and (earlier.kind == NUMBER or is_era):
        return YES if after.key in arabic.AFTER_ERA else NO  # a unit or an era
    if earlier.key in language.before_letter_labels or letter.key == hebrew.DIVINE_NAME:
        return DOUBTFUL
    return ALWAYS if language.abbreviations else YES


def _ends_compound(paragraph: Paragraph, index: int) -> bool:
    """After a Hebrew prefix and its hyphen, a new name begins instead."""
    joined = paragraph.atom(index - 1).kind == "-" and paragraph.touches_next(index - 1)
    if not joined or paragraph.atom(index - 2).kind not in LETTERS:
        return False
    return not is_hebrew_prefix(paragraph.atom(index - 2).key) or paragraph.atom(index - 3).kind == "-"


class StopFinder:
    def __init__(self, habits: Habits) -> None:
        self._asks_everywhere = habits.words_end_sentences
        self._stop_starts = STOPS.union(habits.stops, _MAY_HIDE_STOP)

    def find(
        self, paragraph: Paragraph, *, stands_alone: Ask, ends_sentence: Ask
    ) -> Iterator[tuple[int, bool]]:
        """Yield (index, False) for a full stop that joins its word, and (index, True) for a last token."""
        last = -1
        for index in self._candidates(paragraph.tokens):
            if index <= last:
                continue
            stop = paragraph.atom(index)
            if not (self._asks_everywhere or stop.key[0] in self._stop_starts):
                continue
            before, after = paragraph.atom(index - 1), paragraph.atom(index + 1)
            abbreviates = NO
            if stop.key == "." and before.kind in ALPHANUMERIC and paragraph.touches_next(index - 1):
                abbreviates = abbreviation_odds(paragraph, index - 1, before, after)
                if not stands_alone(full_stop_question(paragraph, index - 1, before, after, abbreviates)):
                    yield index, False
                    abbreviates = max(abbreviates, MAYBE)
            for last in range(index, min(index + _MOST_CLOSERS, len(paragraph.tokens) - 1)):
                if ends_sentence(_end_question(paragraph, index, last, (before, stop, after), abbreviates)):
                    paragraph.first = last + 1
                    yield last, True
                    break
                if not _may_trail(paragraph, last, stop, after):
                    break
                after = paragraph.atom(last + 2)

    def _candidates(self, tokens: Sequence[str]) -> Iterable[int]:
        if self._asks_everywhere:
            return range(len(tokens))
        stop_starts = self._stop_starts
        return [index for index, token in enumerate(tokens) if token[0] in stop_starts]


def _may_trail(paragraph: Paragraph, last: int, stop: Atom, after: Atom) -> bool:
    """Signs, emoji and a footnote's number may follow a sentence's stop and still belong to it."""
    if stop.key[0] not in STOPS:
        return stop.kind not in WORDS and (after.kind in _CLOSERS or after.kind in _QUOTES)
    if after.kind == NUMBER:
        return paragraph.touches_next(last) and len(after.key) <= 3
    return after.shape == EMOJI or (after.kind not in WORDS and after.key[0] not in STOPS)


def _end_question(
    paragraph: Paragraph, index: int, last: int, atoms: tuple[Atom, Atom, Atom], abbreviates: float
) -> Question:
    """Does the sentence end after token `last`, which is the stop at `index` or something that trails it?"""
    before, stop, after = atoms
    offset, touches = paragraph.end(last), paragraph.touches_next(last)
    leaves_a_sign = last + 2 == len(paragraph.tokens) and after.kind not in WORDS
    may_end = before.key in paragraph.normalizer.rules.may_end_sentence
    runs_on = abbreviates == ALWAYS and (not may_end or after.shape in LOWER_CASE)
    if after.kind == MARKS or after.shape == EMOJI or leaves_a_sign or runs_on:
        return Question(offset, NEVER)
    closer = paragraph.atom(last).shape if last > index else ""
    minds_quotes = stop.key != "." or after.kind == '"' or closer
    quoting = bool(minds_quotes) and stop.kind not in WORDS and paragraph.is_quoting(last)
    if abbreviates > 0:
        prior = MAYBE if may_end and after.shape == "Aa" else NO
    elif stop.key[0] not in STOPS:
        prior = NO
    elif touches:
        is_unspaced = paragraph.tokens[index][0] in _UNSPACED_STOPS
        prior = _ends_without_space(stop, after, closer, is_unspaced, quoting)
    else:
        opens_quote = after.kind in _QUOTES and paragraph.touches_next(last + 1)
        prior = _ends_before_space(
            stop, after, "" if closer == EMOJI else closer, quoting and not opens_quote
        )
    sign = f"{stop.shape}{closer}{'' if touches else ' '}{'+' if abbreviates > 0 else ''}"
    features = (
        f"{sign}|{after.kind}",
        f"{sign}|s {after.shape} {quoting}",
        f"{sign}|ss {before.shape} {after.shape}",
        f"{sign}|l {stop.key if stop.kind in WORDS else before.key}",
        f"{sign}|r {after.key}",
    )
    return Question(offset, prior, features)


def _ends_without_space(stop: Atom, after: Atom, closer: str, is_unspaced: bool, quoting: bool) -> float:
    if after.kind in _CLOSERS or after.key[0] in STOPS:
        return NO
    if is_unspaced:
        return NO if after.kind in _QUOTES and quoting else YES
    starts_word = after.kind in LETTERS and after.shape not in LOWER_CASE
    return MAYBE if starts_word and len(stop.key) == 1 and not closer else NO


def _ends_before_space(stop: Atom, after: Atom, closer: str, quoting: bool) -> float:
    if after.kind in _CLOSERS or after.key[0] in STOPS:
        return NO
    if after.kind == '"' and quoting:
        return DOUBTFUL
    if after.shape in LOWER_CASE or after.kind == ",":
        return MAYBE if stop.key == "." and not closer else NO
    if after.kind in _PAUSES:
        return NO
    # "Who?" she asked. An ellipsis, or a cry inside a quotation, is as often only a pause.
    if (closer and stop.key != ".") or stop.key.startswith("..") or (stop.key == "!" and quoting):
        return MAYBE if after.shape == "Aa" else DOUBTFUL
    # Some treebanks never end a sentence at an exclamation mark, but every reader does.
    return ALWAYS if stop.key[0] in "?!؟" and after.kind in WORDS and not quoting else YES
