"""An analyser that looks tokens up in a CoNLL-UL lexicon."""

from collections.abc import Iterator, Mapping, Sequence
from sys import intern
from typing import Self

from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike, read_lines
from hf_mrl.lattices.lattice import Morpheme, Path

_TURKISH_CAPITALS = str.maketrans("İI", "iı")


def spellings(token: str) -> list[str]:
    """The token, then its lower-case spellings: `I` is `i` in most languages and `ı` in Turkish."""
    return list(dict.fromkeys([token, token.translate(_TURKISH_CAPITALS).lower(), token.lower()]))


class Lexicon:
    """A token gets its own entries and those of its lower-case spellings."""

    def __init__(self, entries: Mapping[str, Sequence[Path]]) -> None:
        self._entries = entries

    @classmethod
    def from_file(cls, path: PathLike) -> Self:
        entries: dict[str, list[Path]] = {}
        for token, candidate in _read_entries(path):
            entries.setdefault(token, []).append(candidate)
        if not entries:
            raise FileError(path, None, "the lexicon has no entries")
        return cls(entries)

    def analyse(self, tokens: Sequence[str]) -> list[list[Path]]:
        return [self._look_up(token) for token in tokens]

    def _look_up(self, token: str) -> list[Path]:
        return list(dict.fromkeys(c for key in spellings(token) for c in self._entries.get(key, ())))


def _read_entries(path: PathLike) -> Iterator[tuple[str, Path]]:
    """An entry is one edge, or a span line (`0-2 token`) and the edges that lead to its last node."""
    token, last_node, words = "", None, list[Morpheme]()
    number = 0
    for number, line in read_lines(path):
        if not line.strip() or line.startswith("#"):
            continue
        columns = line.strip().split("\t")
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
    lemma = None if columns[3] == "_" else intern(columns[3])
    return Morpheme(columns[2], lemma, intern(columns[4]), None, "" if feats == "_" else intern(feats))
