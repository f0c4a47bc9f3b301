"""An analyser that looks tokens up in a CoNLL-UL lexicon."""

import bz2
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from sys import intern
from typing import Self

from hf_mrl.analysers.protocol import Candidate, Morpheme
from hf_mrl.errors import FileError

_TURKISH_CAPITALS = str.maketrans("İI", "iı")


def spellings(token: str) -> list[str]:
    """The token, then its lower-case spellings: `I` is `i` in most languages and `ı` in Turkish."""
    return list(dict.fromkeys([token, token.translate(_TURKISH_CAPITALS).lower(), token.lower()]))


class Lexicon:
    """A token gets its own entries and those of its lower-case spellings."""

    def __init__(self, entries: Mapping[str, Sequence[Candidate]]) -> None:
        self._entries = entries

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Self:
        entries: dict[str, list[Candidate]] = {}
        for token, candidate in _read_entries(path):
            entries.setdefault(token, []).append(candidate)
        if not entries:
            raise FileError(path, None, "the lexicon has no entries")
        return cls(entries)

    def analyse(self, tokens: Sequence[str]) -> list[list[Candidate]]:
        return [self._look_up(token) for token in tokens]

    def _look_up(self, token: str) -> list[Candidate]:
        return list(dict.fromkeys(c for key in spellings(token) for c in self._entries.get(key, ())))


def _read_entries(path: str | PathLike[str]) -> Iterator[tuple[str, Candidate]]:
    """An entry is one edge, or a span line (`0-2 token`) and the edges that lead to its last node."""
    token, last_node, words = "", None, list[Morpheme]()
    number = 0
    for number, line in enumerate((bz2.open if str(path).endswith("bz2") else open)(path, "rt"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        columns = line.rstrip("\r\n").split("\t")
        if "-" in columns[0] and len(columns) > 1 and last_node is None:
            token, last_node = columns[1], columns[0].partition("-")[2]
            continue
        if len(columns) < 7 or not (columns[0].isdigit() and columns[1].isdigit()):
            raise FileError(path, number, "expected FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS and MISC")
        words.append(_morpheme(columns))
        if last_node in (None, columns[1]):
            yield (words[0].form if last_node is None else token), tuple(words)
            last_node, words = None, []
    if last_node is not None:
        raise FileError(path, number, f"the entry of {token!r} stops before its last node")


def _morpheme(columns: Sequence[str]) -> Morpheme:
    # UDLexicons leave XPOS out of the words of a split token.
    feats = columns[5] if len(columns) == 7 and columns[6] == "_" and "=" in columns[5] else columns[6]
    lemma, feats = ("" if value == "_" else intern(value) for value in (columns[3], feats))
    return Morpheme(columns[2], lemma, intern(columns[4]), feats)
