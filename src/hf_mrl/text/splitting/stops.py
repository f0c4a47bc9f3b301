"""Where sentences end among a paragraph's tokens."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from hf_mrl.text.characters import INVISIBLE
from hf_mrl.text.splitting.abbreviations import MAY_END_SENTENCE
from hf_mrl.text.splitting.atoms import ALPHANUMERIC, EMOJI, LETTERS, LOWER_CASE, MARKS, NUMBER, WORDS, Atom
from hf_mrl.text.splitting.full_stops import abbreviation_odds, full_stop_question
from hf_mrl.text.splitting.habits import Habits
from hf_mrl.text.splitting.paragraph import Paragraph
from hf_mrl.text.splitting.questions import ALWAYS, DOUBTFUL, MAYBE, NEVER, NO, YES, Question

Ask = Callable[[Question], bool]

_UNSPACED_STOPS = "。！？｡។៕။།"
STOPS = frozenset(".?!…؟۔।॥።፧։܀᙮᠃‼⁇⁈⁉．" + _UNSPACED_STOPS)
_MAY_HIDE_STOP = re.findall(f"[{INVISIBLE}]", "\u061c\ufeff" + "".join(map(chr, range(0x200B, 0x2070))))
_CLOSERS = frozenset(")]}」』）》】")
_QUOTES = frozenset("\"'")
_PAUSES = frozenset(",،;؛:、")
_MOST_CLOSERS = 12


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
    runs_on = abbreviates == ALWAYS and (before.key not in MAY_END_SENTENCE or after.shape in LOWER_CASE)
    if after.kind == MARKS or after.shape == EMOJI or leaves_a_sign or runs_on:
        return Question(offset, NEVER)
    closer = paragraph.atom(last).shape if last > index else ""
    minds_quotes = stop.key != "." or after.kind == '"' or closer
    quoting = bool(minds_quotes) and stop.kind not in WORDS and paragraph.is_quoting(last)
    if abbreviates > 0:
        prior = MAYBE if before.key in MAY_END_SENTENCE and after.shape == "Aa" else NO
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
