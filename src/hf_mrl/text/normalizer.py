"""What the model sees of a token, and the way back to the caller's characters."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from hf_mrl.languages import DOTLESS_I, POINTS_ARE_SPELLING, WITHOUT_JOINERS
from hf_mrl.text import characters

_EXPANDED = {"<font>", "<initial>", "<medial>", "<final>", "<isolated>", "<wide>", "<narrow>", "<small>"}
_ARABIC_LETTERS = {"ی": "ي", "ک": "ك", "ٱ": "ا"}
_POINT = re.compile(f"[{characters.POINTS}]")
_INVISIBLE = re.compile(f"[{characters.INVISIBLE}{characters.TATWEEL}]")
_INVISIBLE_BUT_JOINERS = re.compile(f"(?![\u200c\u200d]){_INVISIBLE.pattern}")
# A hamza or madda that composed with nothing, the dot that `"İ".lower()` leaves, and Russian stress.
_LEFT_OVER = re.compile("[\u0653-\u0655]|(?<=i)\u0307|(?<=[а-яА-Я])\u0301")
# Whatever is not an everyday Latin, Cyrillic, Hebrew or Arabic character, or ASCII.
_UNUSUAL = re.compile("[^ -_a-~À-ſА-яא-תء-غف-ي،؛؟]|''")


class Piece(NamedTuple):
    """Where one character of a normalised token starts in the token, and how the caller spelt it."""

    start: int
    spelling: str


@dataclass(frozen=True, slots=True)
class Normalizer:
    """Folds the many ways of writing a token into one. `language` is an ISO 639 code, if known."""

    language: str | None = None

    def normalize(self, token: str) -> str:
        """The token as the model sees it. Case is kept, and the result is empty only if the token is."""
        if not _UNUSUAL.search(token):
            return token
        language = self.language
        return "".join([_read(each, language)[0] for each in characters.clusters(token)]) or _bare(token)

    def normalize_all(self, tokens: Sequence[str]) -> list[str]:
        if not _UNUSUAL.search(" ".join(tokens)):
            return list(tokens)
        unusual = _UNUSUAL.search
        return [self.normalize(token) if unusual(token) else token for token in tokens]

    def pieces(self, token: str) -> list[Piece]:
        """One piece for each character of `normalize(token)`.

        Starts never descend, and the first is 0. Dropped marks belong to the letter before them, and the
        letters of a ligature share its start.
        """
        pieces: list[Piece] = []
        if _UNUSUAL.search(token):
            offset = 0
            for cluster in characters.clusters(token):
                for start, spelling in _read(cluster, self.language)[1]:
                    pieces.append(Piece(offset + start if pieces else 0, spelling))
                offset += len(cluster)
        return pieces or list(map(Piece, count(), _bare(token)))

    def lower(self, text: str) -> str:
        """Lower case of the same length, with Turkish and Azeri dotless i where the language has it."""
        if self.language in DOTLESS_I:
            text = text.replace("I", "ı")
        return text.replace("İ", "i").lower()

    def upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self.language in DOTLESS_I else text).upper()

    def strip_marks(self, text: str) -> str:
        """The caller's own spelling in NFC, less optional and invisible marks. May be empty."""
        if not _UNUSUAL.search(text):
            return text
        return "".join(
            piece.spelling for each in characters.clusters(text) for piece in _read(each, self.language)[1]
        )


def _bare(token: str) -> str:
    """For a token that needs no change or has no letter. Tatweel on its own is a dash."""
    return characters.TATWEEL if characters.TATWEEL in token else token


@lru_cache(maxsize=8192)
def _read(cluster: str, language: str | None) -> tuple[str, tuple[Piece, ...]]:
    """Normalise a character with the marks that follow it."""
    if cluster[-1] in characters.APOSTROPHES and len(cluster) == 2:
        return '"', (Piece(0, cluster),)
    spelling = _spell(cluster, language)
    pieces: list[Piece] = []
    start = 0
    for character in spelling:
        start = max(start, cluster.find(character, start)) if pieces else 0
        pieces.append(Piece(start, character))
    return "".join(_fold(character, language) for character in spelling), tuple(pieces)


def _spell(cluster: str, language: str | None) -> str:
    keeps_joiners = language not in WITHOUT_JOINERS and "\u0600" <= cluster[0] < "\u0e00"
    text = "".join(map(_expand, "".join(cluster.split()) or cluster))
    text = (_INVISIBLE_BUT_JOINERS if keeps_joiners else _INVISIBLE).sub("", text)
    if language in POINTS_ARE_SPELLING:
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


def _fold(character: str, language: str | None) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if character.isspace():
        return " "
    if language == "ar":
        character = _ARABIC_LETTERS.get(character, character)
    return characters.ASCII_OF.get(character, character)
