"""An analyser that looks tokens up in a CoNLL-UL lexicon."""

from collections.abc import Mapping, Sequence
from typing import Self

from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike
from hf_mrl.lattices import Path, read_lexicon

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
        for entry in read_lexicon(path):
            if entry.text != "_":
                entries.setdefault(entry.text, []).extend(entry.paths())
        if not entries:
            raise FileError(path, None, "the lexicon has no entries")
        return cls(entries)

    def analyse(self, tokens: Sequence[str]) -> list[list[Path]]:
        return [self._look_up(token) for token in tokens]

    def _look_up(self, token: str) -> list[Path]:
        return list(dict.fromkeys(c for key in spellings(token) for c in self._entries.get(key, ())))
