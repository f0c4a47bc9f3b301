"""A user's dictionary: its file, and where its words stand in a token."""

import hashlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.spreadsheet import read_table
from hf_mrl.formats.textfile import PathLike, display_name
from hf_mrl.text.normalizer import Normalizer, nfc

_UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
_LONGEST_PREFIX = 5
_LONGEST_SUFFIX = 24


class Entry(NamedTuple):
    """`form` is normalised."""

    form: str
    lemma: str
    upos: str | None


class Match(NamedTuple):
    """An entry at these letters of a normalised token. Letters that lack its capitals are not exact."""

    entry: Entry
    start: int
    end: int
    is_exact: bool


class Dictionary:
    """The words of a CSV or TSV file with the columns form, lemma and, optionally, upos."""

    def __init__(self, path: PathLike, normalizer: Normalizer) -> None:
        if not isinstance(path, str | os.PathLike):
            raise HfMrlError(f"dictionary= takes the path of a CSV or TSV file, not a {type(path).__name__}")
        self.normalizer, self._entries = normalizer, _read_entries(path, normalizer)
        # Of entries that differ only in case, the one in lower case stands for any other spelling.
        by_case = sorted(self._entries.items(), key=lambda item: item[0].islower())
        self.folded = {self._lower(form): entry for form, entry in by_case}
        self._spell = normalizer.rules.lemma_spelling
        self._longest = max(map(len, self.folded), default=0)

    def stamped(self, content_hash: str) -> str:
        """A model's hash changed by the entries, so that an index shows when it is stale."""
        rows = sorted(f"{form}\t{lemma}\t{upos}" for form, lemma, upos in self._entries.values())
        digest = hashlib.sha256("\n".join([content_hash, *rows]).encode(errors="replace"))
        return digest.hexdigest()[: len(content_hash)]

    def fold(self, text: str) -> str:
        """The key of `folded` for any way to write a form."""
        return self._lower(self.normalizer.normalize(text))

    def _lower(self, view: str) -> str:
        # In Turkish, the capital of a foreign name's i is I.
        return self.normalizer.lower(view).replace("ı", "i")

    def find(self, view: str) -> list[Match]:
        """The entries in a normalised token, longest first. Whatever stands around one may be no affix."""
        key, size, folded = self._lower(view), len(view), self.folded
        spell = self._spell
        found = [
            self._match(view, start, end, entry)
            for start in range(min(_LONGEST_PREFIX + 1, size))
            for end in range(max(start + 1, size - _LONGEST_SUFFIX), min(start + self._longest, size) + 1)
            # A suffix may change how the word's last letter is written.
            if (entry := folded.get(key[start:end]) or (end < size and folded.get(spell(key[start:end]))))
        ]
        return sorted(found, key=lambda match: match.start - match.end)

    def begins(self, letters: str, entry: Entry) -> bool:
        """Whether these letters begin with the entry, but for its last letter."""
        return len(entry.form) <= len(letters) and self._spells(letters, entry.form[:-1])

    def _match(self, view: str, start: int, end: int, entry: Entry) -> Match:
        entry = self._entries.get(letters := view[start:end], entry)
        is_exact = self._spells(letters, entry.form) or self._spells(self._spell(letters), entry.form)
        return Match(entry, start, end, is_exact)

    def _spells(self, letters: str, form: str) -> bool:
        """The letters may have more capitals than the form, but no fewer."""
        upper = self.normalizer.upper
        return all(own in (wanted, upper(wanted)) for wanted, own in zip(form, letters, strict=False))


def _read_entries(path: PathLike, normalizer: Normalizer) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    lines: dict[str, int] = {}
    for line, written, lemma, upos in _rows(path):
        if not written:
            raise FileError(display_name(path), line, "this row has no form")
        if upos and upos not in _UPOS:
            raise FileError(display_name(path), line, f"{upos!r} is no UPOS tag; use {', '.join(_UPOS)}")
        form = normalizer.normalize(written)
        entry = Entry(form, nfc(lemma or written), upos or None)
        if entries.setdefault(form, entry) != entry:
            cause = f"line {lines[form]} gives {written} another lemma or tag; keep one of the two rows"
            raise FileError(display_name(path), line, cause)
        lines.setdefault(form, line)
    return entries


def _rows(path: PathLike) -> Iterator[tuple[int, str, str, str]]:
    """Each row's line, form, lemma and tag."""
    tag_column = None
    try:
        for line, row in read_table(path, ("form", "lemma")):
            tag_column = tag_column or next((name for name in row if name.lower() == "upos"), "upos")
            form, lemma = " ".join(row["form"].split()), " ".join(row["lemma"].split())
            yield line, form, lemma, row.get(tag_column, "").strip().upper()
    except FileError as error:
        # The advice for texts names options that a dictionary does not have.
        cause, *advice = error.cause.split("; ")
        if not any("--encoding" in each or ".txt" in each for each in advice):
            raise
        raise FileError(error.path, error.line, f'{cause}; save the dictionary as "CSV UTF-8"') from None
