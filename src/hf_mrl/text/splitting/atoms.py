"""What the splitter's rules are made of.

Atoms are the runs of letters, runs of digits and single signs between which a token may end. Each decision
about them is a yes-or-no question: a rule answers it, and a treebank's habits may overrule the rule.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import regex

from hf_mrl.text.characters import APOSTROPHES, DASHES, INVISIBLE
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import PROTECTED, is_protected

# An atom's kind is one of these, or else the sign itself.
CASED, CASELESS, NUMBER, WHOLE, CURRENCY, MARKS, EDGE = "L", "W", "9", "U", "$", "M", ""
EMOJI = "E"  # a shape
LOWER_CASE = frozenset({"a", "aa"})  # shapes too
LETTERS = frozenset({CASED, CASELESS})
ALPHANUMERIC = LETTERS | {NUMBER}
WORDS = ALPHANUMERIC | {WHOLE}

_MARK = rf"\p{{M}}{INVISIBLE}"
_LATIN = r"\p{Latin}\ufb00-\ufb06"
_ATOM = regex.compile(
    rf"(?s)(?:[{_LATIN}][{_LATIN}{_MARK}]*+|\d[\d{_MARK}]*+|[{APOSTROPHES}]{{2}}"
    rf"|(?<=[\p{{L}}\p{{M}}])\.[{APOSTROPHES}](?=\p{{Ll}})|^[:;]-?[()DP]$"
    rf"|(?:[^\P{{L}}{_LATIN}ʹʺʼ]++[{_MARK}]*+)++|.)[{_MARK}]*+"
)
_MAY_BE_PROTECTED = regex.compile(r"[#@\x1b\u20e3\p{So}\p{Extended_Pictographic}]|[.:][\w/]")
leading_marks = regex.compile(f"[{_MARK}]*+").match
is_plain_word = regex.compile(rf"[^\P{{L}}ʹʺʼ][\p{{L}}{_MARK}]*+").fullmatch
_LONGEST_KEY = 24


class Atom(NamedTuple):
    """What the splitter knows of an atom or a token, whichever way it was written."""

    key: str
    kind: str
    shape: str


NOTHING = Atom("", EDGE, EDGE)


def atom_spans(chunk: str) -> Iterator[tuple[int, int]]:
    """Tile a string without whitespace. Marks go with the atom before them, or else with the first."""
    start, position = 0, leading_marks(chunk).end()
    may_be_protected = _MAY_BE_PROTECTED.search(chunk)
    while position < len(chunk):
        whole = may_be_protected and PROTECTED.match(chunk, position)
        position = (leading_marks(chunk, whole.end()) if whole else _ATOM.match(chunk, position)).end()
        yield start, position
        start = position
    if not start:
        yield 0, len(chunk)


def describe(text: str, normalizer: Normalizer) -> Atom:
    return _describe(text[:200], normalizer.language)


@lru_cache(maxsize=1 << 15)
def _describe(text: str, language: str | None) -> Atom:
    normalizer = Normalizer(language)
    plain = normalizer.normalize(text)
    key = normalizer.lower(plain[:_LONGEST_KEY])
    if is_protected(plain):
        return Atom(WHOLE, WHOLE, WHOLE if plain[0].isascii() or plain[0].isalpha() else EMOJI)
    if plain[0].isdecimal():
        return Atom(key, NUMBER, "9" * min(len(plain), 5) if plain.isdecimal() else "9x")
    if plain[0].isalpha() and plain[0] != "ـ":
        kind = CASED if plain[0].isupper() or plain[0].islower() else CASELESS
        return Atom(key, kind, _word_shape(plain) if kind == CASED else "w" * min(len(plain), 3))
    kind = _sign_kind(text, key)
    return Atom(key, kind, kind)


def _word_shape(word: str) -> str:
    if len(word) == 1:
        return "A" if word.isupper() else "a"
    return "AA" if word.isupper() else "Aa" if word[0].isupper() else "aa"


def _sign_kind(text: str, key: str) -> str:
    if key == "-" and any(dash in text for dash in DASHES):
        return "—"
    if unicodedata.category(key[0]) == "Sc":
        return CURRENCY
    if leading_marks(key).end() == len(key):
        return MARKS
    return key[:3]


# A rule's answer, in log-odds. Nothing learned changes ALWAYS or NEVER.
ALWAYS, YES, MAYBE, DOUBTFUL, NO, NEVER = 99.0, 3.0, 1.0, -1.0, -3.0, -99.0

Weights = Mapping[str, float]


class Question(NamedTuple):
    """Does a token or a sentence end at `offset`?"""

    offset: int
    prior: float
    features: Sequence[str] = ()

    @property
    def is_settled(self) -> bool:
        return self.prior in (ALWAYS, NEVER)

    def answer(self, weights: Weights) -> bool:
        return sum(filter(None, map(weights.get, self.features)), self.prior) > 0


@dataclass(slots=True)
class Habits:
    """Plain JSON values. Left empty, the rules decide everything."""

    # The weights of each kind of question's features.
    junctions: dict[str, float] = field(default_factory=dict)
    letters: dict[str, float] = field(default_factory=dict)
    spaces: dict[str, float] = field(default_factory=dict)
    full_stops: dict[str, float] = field(default_factory=dict)
    sentence_ends: dict[str, float] = field(default_factory=dict)
    # The tokens that are cut from the letters before them, or None if any two letters may be parted.
    endings: list[str] | None = field(default_factory=list)
    lexicon: dict[str, int] = field(default_factory=dict)
    # The pairs of kinds between which a token may hold a space.
    spaced_kinds: list[str] = field(default_factory=list)
    # The signs besides the usual stops that end sentences, and whether a bare word often does.
    stops: list[str] = field(default_factory=list)
    words_end_sentences: bool = False
