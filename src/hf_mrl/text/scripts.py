"""The scripts that a model has learned, and what follows for a word in any other."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Self

# What each character is to a model. A sign that a lemma may add joins its parts, as in Finnish "kala#soppa".
_NATIVE, _FOREIGN, _DIGIT, _JOINER, _SIGN = "nfdjs"
_JOINERS = "-'\"._+#= "
_COPIED = re.compile(f"{_FOREIGN}+|{_DIGIT}+")
_ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK"}
# A treebank with less of a script than this only quotes names in it.
_LEAST_SHARE = 0.1
# So many of a word's first letters show where it starts in its lemma.
_OPENING = 3


@cache
def script_of(character: str) -> str | None:
    """Such as LATIN or HEBREW. None for anything but a letter."""
    if not character.isalpha() or unicodedata.category(character) == "Lm":
        return None
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").partition(" ")[0]
    return _ONE_SCRIPT.get(name, name)


def count_scripts(texts: Mapping[str, int]) -> Counter[str]:
    """The letters of each script in these counted texts."""
    counts: Counter[str] = Counter()
    for text, count in texts.items():
        for script in filter(None, map(script_of, text)):
            counts[script] += count
    return counts


def stem_of(form: str, language: str | None) -> str:
    """A word without a treebank's underscores, and in Turkish without the suffixes behind an apostrophe."""
    stem = form.strip("_")
    return stem.partition("'")[0] if language == "tr" and stem.strip("'") else stem


class Scripts(dict[int, str]):
    """`names` are the model's own scripts. As a table for `str.translate`, it gives each character's kind."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(set(names))

    @classmethod
    def fit(cls, tokens: Mapping[str, int]) -> Self:
        counts = count_scripts(tokens)
        return cls(name for name, count in counts.items() if count >= _LEAST_SHARE * counts.total())

    @classmethod
    def of_commonest(cls, characters: str) -> Self:
        """For a checkpoint that records no scripts, from its characters in order of frequency."""
        return cls(next(([script] for script in map(script_of, characters) if script), []))

    def __missing__(self, point: int) -> str:
        character = chr(point)
        if script := script_of(character):
            kind = _NATIVE if script in self.names else _FOREIGN
        elif character.isdecimal():
            kind = _DIGIT
        else:
            kind = _JOINER if character in _JOINERS or unicodedata.category(character)[0] in "LM" else _SIGN
        self[point] = kind
        return kind

    def is_native(self, text: str) -> bool:
        return _NATIVE in text.translate(self)

    def is_foreign(self, text: str) -> bool:
        """Whether it has letters, and none of them is in one of the model's scripts."""
        kinds = text.translate(self)
        return _FOREIGN in kinds and _NATIVE not in kinds

    def mend_lemma(self, lemma: str, stem: str, upos: str | None, prefix: str) -> str | None:
        """A treebank's or a model's lemma without its slips, or None if it cannot be the word's.

        Args:
            stem: the word's `stem_of`.
            prefix: the letters of its token that stand before the word.
        """
        kinds = stem.translate(self)
        if _NATIVE not in kinds:
            return stem or lemma
        if (kinds + lemma.translate(self)).strip(_NATIVE) and not self._can_spell(stem, lemma):
            return None
        # Treebanks leave prefixes on the lemmas of names, and so teach a model to write some of its own.
        start = lemma.find(stem[:_OPENING])
        if start > 0 and (upos == "PROPN" or prefix.endswith(lemma[:start])):
            return lemma[start:] if len(stem) >= _OPENING or lemma[start:] == stem else lemma
        return lemma

    def _can_spell(self, stem: str, lemma: str) -> bool:
        """Digits and foreign letters are copied as they stand, and no sign is added."""
        copied = [
            [text[slice(*found.span())] for found in _COPIED.finditer(text.translate(self))]
            for text in (stem, lemma)
        ]
        added = "".join(set(lemma).difference(stem))
        return copied[0] == copied[1] and _SIGN not in added.translate(self)
