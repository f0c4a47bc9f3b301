"""Where tokens end inside a chunk, which is a stretch of text without whitespace."""

from collections.abc import Iterator
from itertools import chain

from hf_mrl.languages import is_hebrew, is_hebrew_prefix
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitting.atoms import (
    ALPHANUMERIC,
    ALWAYS,
    CASED,
    CASELESS,
    CURRENCY,
    LETTERS,
    LOWER_CASE,
    NEVER,
    NO,
    NOTHING,
    NUMBER,
    WHOLE,
    YES,
    Atom,
    Question,
    atom_spans,
    describe,
)

_NEVER_REPEATED = frozenset("\"'()[]{},،;/")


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
        return _is_infix(b, c, d) or (c.kind == "'" and is_hebrew(b.key))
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
            return is_hebrew(left.key) and (is_hebrew(right.key) or is_hebrew_prefix(left.key))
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
