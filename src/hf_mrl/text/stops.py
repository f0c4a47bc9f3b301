"""Where sentences end among a paragraph's tokens, and which full stops belong to an abbreviation."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from hf_mrl.text.abbreviations import (
    ALSO_WORDS,
    BEFORE_LETTER_LABELS,
    LISTED_LANGUAGES,
    MAY_END_SENTENCE,
    known_abbreviations,
)
from hf_mrl.text.atoms import ALPHANUMERIC, LETTERS, MARKS, NOTHING, NUMBER, WORDS, Atom, describe
from hf_mrl.text.characters import INVISIBLE
from hf_mrl.text.habits import Habits
from hf_mrl.text.languages import CONTINUATIONS, DOTTED_ORDINALS, is_hebrew_prefix
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.questions import ALWAYS, DOUBTFUL, MAYBE, NEVER, NO, YES, Question

Ask = Callable[[Question], bool]

_UNSPACED_STOPS = "。！？｡។៕။།"
STOPS = frozenset(".?!…؟۔।॥።፧։܀᙮᠃‼⁇⁈⁉．" + _UNSPACED_STOPS)
_MAY_HIDE_STOP = re.findall(f"[{INVISIBLE}]", "\u061c\ufeff" + "".join(map(chr, range(0x200B, 0x2070))))
_CLOSERS = frozenset(")]}」』）》】")
_QUOTES = frozenset("\"'")
_PAUSES = frozenset(",،;؛:、")
_LOWER_CASE = ("a", "aa")
_MOST_CLOSERS = 5
_LONGEST_QUOTATION = 60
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


class StopFinder:
    def __init__(self, habits: Habits) -> None:
        self._asks_everywhere = habits.words_end_sentences
        self._stop_starts = STOPS.union(habits.stops, _MAY_HIDE_STOP)

    def find(
        self, paragraph: Paragraph, *, stands_alone: Ask, ends_sentence: Ask
    ) -> Iterator[tuple[int, bool]]:
        """Yield (index, False) for a full stop that joins the token before, and (index, True) for a last token."""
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
                abbreviates = _abbreviates(paragraph, index, before, after)
                features = _stop_features(paragraph.atom(index - 2), before, after, abbreviates)
                if not stands_alone(Question(paragraph.starts[index], -min(abbreviates, YES), features)):
                    yield index, False
                    abbreviates = max(abbreviates, MAYBE)
            for last in range(index, min(index + _MOST_CLOSERS, len(paragraph.tokens) - 1)):
                if ends_sentence(_end_question(paragraph, index, last, (before, stop, after), abbreviates)):
                    paragraph.first = last + 1
                    yield last, True
                    break
                if after.kind in WORDS or after.key[0] in STOPS or stop.kind in WORDS:
                    break
                after = paragraph.atom(last + 2)

    def _candidates(self, tokens: Sequence[str]) -> Iterable[int]:
        if self._asks_everywhere:
            return range(len(tokens))
        stop_starts = self._stop_starts
        return [index for index, token in enumerate(tokens) if token[0] in stop_starts]


def _abbreviates(paragraph: Paragraph, index: int, word: Atom, after: Atom) -> float:
    """The odds that the word before a full stop is an abbreviation, an initial or an ordinal."""
    language = paragraph.normalizer.language
    is_listed = word.key in known_abbreviations(language) and not _follows_hyphen(paragraph, index - 1)
    if is_listed and (word.key not in ALSO_WORDS or (word.shape == "Aa" and after.kind in WORDS)):
        return ALWAYS if language in DOTTED_ORDINALS or word.shape != "aa" else YES
    if "." in word.key and _is_initials(word.key):
        return ALWAYS
    if after is NOTHING:
        return NO
    if word.kind == NUMBER or (word.shape in ("A", "AA") and _is_roman(word.key)):
        return _is_ordinal(paragraph, index, word, after)
    if word.kind in LETTERS and len(word.key) == 1:
        return _is_initial(paragraph, index, word, after)
    return MAYBE if after.kind == "," and len(word.key) <= 4 else NO


def _is_ordinal(paragraph: Paragraph, index: int, number: Atom, after: Atom) -> float:
    if index - 1 == paragraph.first and number.shape != "9999":
        return ALWAYS  # It numbers a list item.
    if paragraph.normalizer.language in DOTTED_ORDINALS:
        is_short = number.shape not in ("9999", "99999", "9x")
        return ALWAYS if after.shape in _LOWER_CASE or (is_short and after.kind in WORDS) else NO
    return MAYBE if after.shape in _LOWER_CASE or number.shape == "A" else NO


def _is_initial(paragraph: Paragraph, index: int, letter: Atom, after: Atom) -> float:
    if letter.shape == "a":
        return YES if after.shape in _LOWER_CASE or after.kind == NUMBER else NO
    if _follows_hyphen(paragraph, index - 1):
        return NO
    earlier = paragraph.atom(index - 2)
    if earlier.kind == NUMBER and letter.shape == "w":  # a unit or an era
        return YES if after.key in CONTINUATIONS else NO
    if earlier.key in BEFORE_LETTER_LABELS or letter.key == "ה":  # ה also stands for God
        return DOUBTFUL
    return ALWAYS if paragraph.normalizer.language in LISTED_LANGUAGES else YES


def _follows_hyphen(paragraph: Paragraph, index: int) -> bool:
    """As the last part of a compound does. After a Hebrew prefix's hyphen a new name begins."""
    joined = paragraph.atom(index - 1).kind == "-" and paragraph.touches_next(index - 1)
    if not joined or paragraph.atom(index - 2).kind not in LETTERS:
        return False
    return not is_hebrew_prefix(paragraph.atom(index - 2).key) or paragraph.atom(index - 3).kind == "-"


def _stop_features(earlier: Atom, word: Atom, after: Atom, odds: float) -> tuple[str, ...]:
    """Each names the rule's answer, so that ordinary full stops say nothing of abbreviations."""
    rule = "+" if odds > 0 else "|"
    return (
        f"{rule}{word.shape}",
        f"{rule}w {word.key}",
        f"{rule}n {word.kind} {min(len(word.key), 5)}",
        f"{rule}{word.shape} r {after.shape}",
        f"{rule}{word.shape} rw {after.key}",
        f"{rule}{word.shape} lw {earlier.key}",
    )


def _end_question(
    paragraph: Paragraph, index: int, last: int, atoms: tuple[Atom, Atom, Atom], abbreviates: float
) -> Question:
    """Does the sentence end after token `last`, which is the stop at `index` or a sign that follows it?"""
    before, stop, after = atoms
    offset, touches = paragraph.end(last), paragraph.touches_next(last)
    if after.kind == MARKS or (abbreviates == ALWAYS and before.key not in MAY_END_SENTENCE):
        return Question(offset, NEVER)
    closer = paragraph.atom(last).kind if last > index else ""
    minds_quotes = stop.key != "." or after.kind == '"' or closer
    quoting = bool(minds_quotes) and stop.kind not in WORDS and paragraph.is_quoting(last)
    if abbreviates > 0:
        prior = MAYBE if before.key in MAY_END_SENTENCE and after.shape == "Aa" else NO
    elif stop.key[0] not in STOPS:
        prior = NO
    elif touches:
        prior = _ends_without_space(paragraph.tokens[index], stop, after, closer)
    else:
        prior = _ends_before_space(stop, after, closer, quoting)
    sign = f"{stop.shape}{closer}{'' if touches else ' '}{'+' if abbreviates > 0 else ''}"
    features = (
        f"{sign}|{after.kind}",
        f"{sign}|s {after.shape} {quoting}",
        f"{sign}|ss {before.shape} {after.shape}",
        f"{sign}|l {stop.key if stop.kind in WORDS else before.key}",
        f"{sign}|r {after.key}",
    )
    return Question(offset, prior, features)


def _ends_without_space(written: str, stop: Atom, after: Atom, closer: str) -> float:
    if after.kind in _CLOSERS or after.kind in _QUOTES or after.key[0] in STOPS:
        return NO
    if written[0] in _UNSPACED_STOPS:
        return YES
    starts_word = after.kind in LETTERS and after.shape not in _LOWER_CASE
    return MAYBE if starts_word and len(stop.key) == 1 and not closer else NO


def _ends_before_space(stop: Atom, after: Atom, closer: str, quoting: bool) -> float:
    if after.kind in _CLOSERS or after.key[0] in STOPS:
        return NO
    if after.kind in _PAUSES:
        return MAYBE if stop.key == "." and not closer else NO
    if after.kind == '"' and quoting:
        return DOUBTFUL
    if after.shape in _LOWER_CASE:
        return MAYBE if stop.key == "." and not closer else NO
    if closer and stop.key != ".":  # "Who?" she asked.
        return MAYBE if after.shape == "Aa" else DOUBTFUL
    if stop.key.startswith("..") or (stop.key == "!" and quoting):
        return MAYBE if after.shape == "Aa" else DOUBTFUL
    # Some treebanks never end a sentence at an exclamation mark, but every reader does.
    return ALWAYS if stop.key[0] in "?!؟" and after.kind in WORDS and not quoting else YES
