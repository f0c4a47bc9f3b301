"""Whether a full stop belongs to the abbreviation, initial or ordinal before it."""

import re

from hf_mrl.text.languages import CONTINUATIONS, DOTTED_ORDINALS, is_hebrew_prefix
from hf_mrl.text.splitting import abbreviations
from hf_mrl.text.splitting.atoms import LETTERS, LOWER_CASE, NOTHING, NUMBER, WORDS, Atom
from hf_mrl.text.splitting.paragraph import Paragraph
from hf_mrl.text.splitting.questions import ALWAYS, DOUBTFUL, MAYBE, NO, YES, Question

_is_roman = re.compile("[xvıi]{1,5}").fullmatch
_is_initials = re.compile(r"(?:[^\W\d]{1,4}\.)+[^\W\d]{1,2}").fullmatch


def abbreviation_odds(paragraph: Paragraph, index: int, word: Atom, after: Atom) -> float:
    """For `word`, which is token `index`. `after` follows its full stop."""
    language = paragraph.normalizer.language
    if word.key in abbreviations.known_abbreviations(language) and _is_meant(paragraph, index, word, after):
        return ALWAYS if language in abbreviations.LISTED_LANGUAGES else YES
    if ("." in word.key and _is_initials(word.key)) or (
        after.kind == NUMBER and word.key in abbreviations.BEFORE_NUMBERS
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
    if word.key in abbreviations.ALSO_WORDS:
        return after.kind in WORDS and (word.shape == "Aa" or paragraph.atom(index - 1).kind == "(")
    return not _ends_compound(paragraph, index)


def _ordinal_odds(paragraph: Paragraph, index: int, number: Atom, after: Atom) -> float:
    is_short = number.shape not in ("9999", "99999", "9x")
    if index == paragraph.first and number.shape != "9999":
        return ALWAYS  # It numbers an item of a list.
    if paragraph.normalizer.language not in DOTTED_ORDINALS:
        return MAYBE if after.shape in LOWER_CASE or number.shape == "A" else NO
    if after.shape in LOWER_CASE or (is_short and after.kind == ","):
        return ALWAYS
    return ALWAYS if is_short and after.kind in WORDS and paragraph.atom(index - 1).kind != "-" else NO


def _initial_odds(paragraph: Paragraph, index: int, letter: Atom, after: Atom) -> float:
    if letter.shape == "a":
        return YES if after.shape in LOWER_CASE or after.kind == NUMBER else NO
    if _ends_compound(paragraph, index):
        return NO
    earlier = paragraph.atom(index - 1)
    is_before_christ = letter.key == "م" and "ق" in (earlier.key, paragraph.atom(index - 2).key)
    if letter.shape == "w" and after.shape != "w" and (earlier.kind == NUMBER or is_before_christ):
        return YES if after.key in CONTINUATIONS else NO  # a unit or an era
    if earlier.key in abbreviations.BEFORE_LETTER_LABELS or letter.key == "ה":  # ה also stands for God
        return DOUBTFUL
    return ALWAYS if paragraph.normalizer.language in abbreviations.LISTED_LANGUAGES else YES


def _ends_compound(paragraph: Paragraph, index: int) -> bool:
    """After a Hebrew prefix and its hyphen, a new name begins instead."""
    joined = paragraph.atom(index - 1).kind == "-" and paragraph.touches_next(index - 1)
    if not joined or paragraph.atom(index - 2).kind not in LETTERS:
        return False
    return not is_hebrew_prefix(paragraph.atom(index - 2).key) or paragraph.atom(index - 3).kind == "-"
