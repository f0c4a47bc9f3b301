"""The ways in which characters vary, what the model sees of a token, and the way back to its characters."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import count, groupby
from typing import NamedTuple

import regex

from hf_mrl.languages import DEFAULT, LANGUAGES, Language

# The insides of regex classes.
# Hebrew vowel points and accents, Arabic and Syriac vowel signs, and Quranic annotation.
POINTS = (
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670"
    "\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0730-\u074a\u08d3-\u08e1\u08e3-\u08ff\ufb1e"
)
# The soft hyphen, direction and zero-width marks, variation selectors and the byte-order mark.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
_TATWEEL = "\u0640"
APOSTROPHES = "'`´ʹʼ׳‘’‚‛′‹›"
QUOTES = '"«»ʺ״“”„‟″'
HYPHENS = "-֊־‐‑−"
SOFT_HYPHEN = "\u00ad"
DASHES = "‒–—―"

_ASCII_OF = {
    **dict.fromkeys(APOSTROPHES, "'"),
    **dict.fromkeys(QUOTES, '"'),
    **dict.fromkeys(HYPHENS + DASHES, "-"),
    **{"٫": ".", "٬": ",", "٪": "%"},
}

# A character with its marks, which a stray space may part from it; or two apostrophes, which stand for a
# quotation mark. The bound keeps Unicode's reordering of marks linear. A letter also takes the hyphen and
# the whitespace with which a line end has broken its word.
_clusters = regex.compile(
    rf"(?s)[{APOSTROPHES}]{{2}}|^(?:[\p{{M}}{INVISIBLE}]\s?){{1,30}}"
    rf"|.(?:\s?[\p{{M}}{INVISIBLE}]|[{_TATWEEL}\u1160-\u11ff\uff9e\uff9f]){{0,30}}"
    rf"(?:(?:(?<=[\p{{L}}\p{{M}}])[{HYPHENS}]|(?<={SOFT_HYPHEN}))\s{{1,34}}(?=\p{{L}}))?"
).findall
_LONG_RUN_OF_MARKS = regex.compile(r"\p{M}{30,}")
_EXPANDED = {"<font>", "<initial>", "<medial>", "<final>", "<isolated>", "<wide>", "<narrow>", "<small>"}
_POINT = re.compile(f"[{POINTS}]")
_INVISIBLE = re.compile(f"[{INVISIBLE}{_TATWEEL}]")
_INVISIBLE_BUT_JOINERS = re.compile(f"(?![\u200c\u200d]){_INVISIBLE.pattern}")
# A hamza or madda that composed with nothing, the dot that `"İ".lower()` leaves, and Russian stress.
_LEFT_OVER = re.compile("[\u0653-\u0655]|(?<=i)\u0307|(?<=[а-яА-Я])\u0301")
# Whatever is not an everyday Latin, Cyrillic, Hebrew or Arabic character, or ASCII.
_UNUSUAL = "[^ -_a-~À-ſА-яא-תء-غف-ي،؛؟]|''|- "


class Piece(NamedTuple):
    """Where one character of a normalised token starts in the token, and how the caller spelt it."""

    start: int
    spelling: str


@dataclass(frozen=True, slots=True)
class Normalizer:
    """Folds the many ways of writing a token into one.

    Args:
        language: An ISO 639 code, if it is known. `rules` is then that language's record.
    """

    language: str | None = None
    rules: Language = field(init=False, repr=False, compare=False)
    _unusual: re.Pattern[str] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        rules = LANGUAGES.get(self.language, DEFAULT)
        object.__setattr__(self, "rules", rules)
        object.__setattr__(self, "_unusual", _unusual_characters(rules))

    def normalize(self, token: str) -> str:
        """The token as the model sees it. Case is kept, and the result is empty only if the token is."""
        if not self._unusual.search(token):
            return token
        return "".join([_read(each, self.rules)[0] for each in _clusters(token)]) or _bare(token)

    def normalize_all(self, tokens: Sequence[str]) -> list[str]:
        if not self._unusual.search(",".join(tokens)):
            return list(tokens)
        unusual = self._unusual.search
        return [self.normalize(token) if unusual(token) else token for token in tokens]

    def pieces(self, token: str) -> list[Piece]:
        """One piece for each character of `normalize(token)`.

        Starts never descend, and the first is 0. Dropped marks belong to the letter before them, and the
        letters of a ligature share its start.
        """
        pieces: list[Piece] = []
        if self._unusual.search(token):
            offset = 0
            for cluster in _clusters(token):
                for start, spelling in _read(cluster, self.rules)[1]:
                    pieces.append(Piece(offset + start if pieces else 0, spelling))
                offset += len(cluster)
        return pieces or list(map(Piece, count(), _bare(token)))

    def lower(self, text: str) -> str:
        """Lower case of the same length, with Turkish and Azeri dotless i where the language has it."""
        if self.rules.dotless_i:
            text = text.replace("I", "ı")
        return text.replace("İ", "i").lower()

    def upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self.rules.dotless_i else text).upper()

    def strip_marks(self, text: str) -> str:
        """The caller's own spelling in NFC, less optional and invisible marks. May be empty."""
        if not self._unusual.search(text):
            return text
        return "".join(piece.spelling for each in _clusters(text) for piece in _read(each, self.rules)[1])


@cache
def _unusual_characters(language: Language) -> re.Pattern[str]:
    everyday = [re.escape(letter) for letter in language.same_letters if not re.match(_UNUSUAL, letter)]
    return re.compile("|".join([_UNUSUAL, *everyday]))


def _bare(token: str) -> str:
    """For a token that needs no change or has no letter. Tatweel on its own is a dash."""
    return _TATWEEL if _TATWEEL in token else token


@lru_cache(maxsize=8192)
def _read(cluster: str, language: Language) -> tuple[str, tuple[Piece, ...]]:
    """Normalise a character with the marks that follow it."""
    if cluster[-1] in APOSTROPHES and len(cluster) == 2:
        return '"', (Piece(0, cluster),)
    spelling = _spell(cluster, language)
    pieces: list[Piece] = []
    start = 0
    for character in spelling:
        start = max(start, cluster.find(character, start)) if pieces else 0
        pieces.append(Piece(start, character))
    return "".join(_fold(character, language) for character in spelling), tuple(pieces)


def _spell(cluster: str, language: Language) -> str:
    keeps_joiners = language.keeps_joiners and "\u0600" <= cluster[0] < "\u0e00"
    if cluster[-1].isspace():
        cluster = cluster.rstrip().rstrip(HYPHENS) or cluster
    text = "".join(map(_expand, "".join(cluster.split()) or cluster))
    text = (_INVISIBLE_BUT_JOINERS if keeps_joiners else _INVISIBLE).sub("", text)
    if language.keeps_points:
        return unicodedata.normalize("NFC", text)
    text = _POINT.sub("", unicodedata.normalize("NFD", text))
    return _LEFT_OVER.sub("", unicodedata.normalize("NFC", text))


def _expand(character: str) -> str:
    """Spell out a presentation form, unless it stands for a whole phrase."""
    tag = unicodedata.decomposition(character).partition(" ")[0]
    if tag not in _EXPANDED and not "\ufb00" <= character <= "\ufb4f" and character != "…":
        return character
    expanded = unicodedata.normalize("NFKC", character).strip()
    return character if " " in expanded else expanded


def _fold(character: str, language: Language) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if character.isspace():
        return " "
    return language.same_letters.get(character) or _ASCII_OF.get(character, character)


def nfc(text: str) -> str:
    """Unicode's NFC. `unicodedata` alone takes quadratic time to put a long run of marks in order."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _LONG_RUN_OF_MARKS.sub(lambda run: _in_order(run[0]), text))


def _in_order(marks: str) -> str:
    decomposed = "".join([unicodedata.normalize("NFD", mark) for mark in marks])
    runs = groupby(decomposed, lambda mark: unicodedata.combining(mark) > 0)
    return "".join([mark for _, run in runs for mark in sorted(run, key=unicodedata.combining)])
