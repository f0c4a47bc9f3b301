"""What the splitter's rules are made of, and where tokens end inside a chunk of text without whitespace.

Atoms are the runs of letters, runs of digits and single signs between which a token may end. Each decision
about them is a yes-or-no question: a rule answers it, and a treebank's habits may overrule the rule.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import regex

from hf_mrl.languages import Language, hebrew
from hf_mrl.text.normalizer import APOSTROPHES, DASHES, INVISIBLE, Normalizer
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
_is_hebrew = regex.compile(rf"[{hebrew.LETTERS}]\Z").search
is_hebrew_prefix = regex.compile(hebrew.PREFIXES).fullmatch
_LONGEST_KEY = 24
_NEVER_REPEATED = frozenset("\"'()[]{},،;/")

# A rule's answer, in log-odds. Nothing learned changes ALWAYS or NEVER.
ALWAYS, YES, MAYBE, DOUBTFUL, NO, NEVER = 99.0, 3.0, 1.0, -1.0, -3.0, -99.0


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
    return _describe(text[:200], normalizer.rules)


@lru_cache(maxsize=1 << 13)
def _describe(text: str, language: Language) -> Atom:
    normalizer = Normalizer(language.code)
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


class Question(NamedTuple):
    """Does a token or a sentence end at `offset`?"""

    offset: int
    prior: float
    features: Sequence[str] = ()

    @property
    def is_settled(self) -> bool:
        return self.prior in (ALWAYS, NEVER)

    def answer(self, weights: Mapping[str, float]) -> bool:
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


def junction_questions(chunk: str, normalizer: Normalizer) -> Iterator[Question]:
    """One question for each pair of neighbouring atoms, `b` and `c`, which stand between `a` and `d`."""
    a = b = c = NOTHING
    offset = 0
    atoms = ((start, describe(chunk[start:end], normalizer)) for start, end in atom_spans(chunk))
    for start, d in chain(atoms, [(0, NOTHING)]):
        if b is not NOTHING:
            prior = _settled(a, b, c, d)
            if prior is None:
                joins = _joins(a, b, c, d)
                yield Question(offset, NO if joins else YES, _features(a, b, c, d, "+" if joins else "|"))
            else:
                yield Question(offset, prior)
        a, b, c, offset = b, c, d, start


def _settled(a: Atom, b: Atom, c: Atom, d: Atom) -> float | None:
    if WHOLE in (b.kind, c.kind):
        return ALWAYS
    if b.kind in LETTERS and c.kind in LETTERS:
        return NEVER  # A change of script is the model's to split.
    if c.kind == "." and b.kind in ALPHANUMERIC and d.kind not in ALPHANUMERIC:
        return ALWAYS  # An abbreviation gets its full stop back when sentences are split.
    if {b.kind, c.kind} == {CURRENCY, NUMBER} or _is_time_or_price(a, b, c) or _is_time_or_price(b, c, d):
        return NEVER
    return None


def _is_time_or_price(left: Atom, sign: Atom, right: Atom) -> bool:
    if left.kind != NUMBER or right.kind != NUMBER:
        return False
    if sign.kind == ":":
        return len(left.key) <= 2 and len(right.key) == 2
    return sign.kind in (".", ",") and len(right.key) in (2, 3)


def _joins(a: Atom, b: Atom, c: Atom, d: Atom) -> bool:
    """What most treebanks do."""
    if b.kind in ALPHANUMERIC and c.kind in ALPHANUMERIC:
        return True
    if b.kind in ALPHANUMERIC:
        return _is_infix(b, c, d) or (c.kind == "'" and bool(_is_hebrew(b.key)))
    if c.kind in ALPHANUMERIC:
        is_suffix = b.kind == "'" and a.kind in (")", '"', "%") and c.shape in LOWER_CASE
        return is_suffix or _is_infix(a, b, c)
    return b.key == c.key and b.key not in _NEVER_REPEATED


def _is_infix(left: Atom, sign: Atom, right: Atom) -> bool:
    if left.kind not in ALPHANUMERIC or right.kind not in ALPHANUMERIC:
        return False
    between_numbers = left.kind == right.kind == NUMBER
    match sign.kind:
        case "'" | ".'" | "_" | "·":
            return True
        case '"':
            return bool(_is_hebrew(left.key) and (_is_hebrew(right.key) or is_hebrew_prefix(left.key)))
        case "-":
            return not between_numbers and CASELESS not in (left.kind, right.kind)
        case ".":
            return between_numbers or _is_dotted_word(left, right)
        case "," | "،" | "/":
            return between_numbers
        case ":":
            return between_numbers or (left.shape in ("AA", "A") and right.shape in LOWER_CASE)
        case "&":
            return left.kind == right.kind == CASED
    return False


def _is_dotted_word(left: Atom, right: Atom) -> bool:
    """Initials and file names, as against two sentences with no space between them."""
    if left.kind not in LETTERS or right.kind not in LETTERS:
        return left.shape in ("a", "A", "w") or right.shape in ("a", "A")
    return right.shape in LOWER_CASE or (len(left.key) <= 3 and len(right.key) <= 3)


def _features(a: Atom, b: Atom, c: Atom, d: Atom, rule: str) -> tuple[str, ...]:
    """Each names the kinds and the rule's answer, so a treebank says nothing of cases that it never shows.

    The two sides of a sign see the same words, and so agree unless the treebank parts them.
    """
    pair, left, right = f"{b.kind}{rule}{c.kind}", b, c
    if b.kind in ALPHANUMERIC and c.kind not in ALPHANUMERIC:
        pair, right = f"{pair}>{d.kind}", d
    elif c.kind in ALPHANUMERIC and b.kind not in ALPHANUMERIC:
        pair, left = f"{a.kind}<{pair}", a
    left_word, right_word = (atom.key if atom.kind in LETTERS else atom.shape for atom in (left, right))
    return (
        pair,
        f"{pair} s {left.shape} {right.shape}",
        f"{pair} ls {left.shape}",
        f"{pair} rs {right.shape}",
        f"{pair} l {left_word}",
        f"{pair} r {right_word}",
        f"{pair} le {left_word[-2:]}",
        f"{pair} lr {left_word} {right_word}",
    )
