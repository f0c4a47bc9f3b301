"""Tokens that spaces do not mark out: Chinese words, English n't, Vietnamese compounds, French 10 000."""

from collections.abc import Container, Iterator, Sequence

from hf_mrl.text.atoms import Atom
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.protected import is_protected
from hf_mrl.text.questions import DOUBTFUL, NO, YES, Question

LONGEST_WORD = 8
_WINDOW = 2000


def letter_questions(
    token: str, normalizer: Normalizer, *, lexicon: Container[str], endings: Sequence[str] | None
) -> Iterator[Question]:
    """Ask about cuts between two letters: before each of `endings`, or everywhere if that is None."""
    if is_protected(token):
        return
    for base in range(0, len(token), _WINDOW):
        window = token[base : base + _WINDOW]
        text = normalizer.lower(normalizer.normalize(window))
        if endings is None:
            places: Sequence[int] = range(1, len(text))
        else:
            places = [len(text) - len(end) for end in endings if text.endswith(end) and text != end]
        starts = [piece.start for piece in normalizer.pieces(window)] if places else []
        for place in sorted(places):
            if text[place].isalpha() and is_letter(text[place - 1]) and starts[place] > starts[place - 1]:
                prior = DOUBTFUL if endings is None else NO
                yield Question(base + starts[place], prior, _letter_features(text, place, lexicon))


def is_letter(character: str) -> bool:
    """Marks included."""
    return f"a{character}".isidentifier() and not character.isdecimal() and character != "_"


def _letter_features(text: str, place: int, lexicon: Container[str]) -> list[str]:
    before, after = text[max(0, place - LONGEST_WORD) : place], text[place : place + LONGEST_WORD]
    ending = max((n for n in range(1, len(before) + 1) if before[-n:] in lexicon), default=0)
    starting = max((n for n in range(1, len(after) + 1) if after[:n] in lexicon), default=0)
    crossing = max(
        (
            m + n
            for m in range(1, len(before) + 1)
            for n in range(1, min(len(after), LONGEST_WORD - m) + 1)
            if before[-m:] + after[:n] in lexicon
        ),
        default=0,
    )
    grams = [f"{before[-m:] if m else ''}|{after[:n]}" for m in range(4) for n in range(4) if 0 < m + n <= 4]
    return [
        *dict.fromkeys(grams),
        f"{before[-2:-1]} |",
        f"| {after[1:2]}",
        f"block {ord(before[-1]) >> 7} {ord(after[0]) >> 7}",
        f"script {ord(before[-1]) >> 12} {ord(after[0]) >> 12}",
        f"ends {ending}",
        f"starts {starting}",
        f"crosses {crossing}",
        f"words {ending} {starting} {crossing}",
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
