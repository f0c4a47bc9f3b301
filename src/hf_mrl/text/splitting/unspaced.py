"""Tokens that spaces do not mark out: Chinese words, English n't, Vietnamese compounds, French 10 000."""

from collections.abc import Iterator, Sequence

from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.protected import is_protected
from hf_mrl.text.splitting.atoms import Atom
from hf_mrl.text.splitting.questions import DOUBTFUL, NO, YES, Question
from hf_mrl.text.splitting.word_paths import Cut, WordPaths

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
