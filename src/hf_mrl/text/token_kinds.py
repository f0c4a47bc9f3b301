"""What a token is, in any language: one that stays whole, one that is private, or one in another script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Self

import regex

from hf_mrl.languages import DEFAULT, LANGUAGES, hebrew
from hf_mrl.text.normalizer import APOSTROPHES, INVISIBLE, QUOTES

_DOMAINS = (
    "com|org|net|edu|gov|mil|int|info|biz|io|ai|app|dev|co|me|tv|ly|gl|fm|xyz|eu|uk|us|ca|au|ch|nl|fr|ru|cn|jp"
    "|il|tr|sa|eg|ae|qa|jo|lb|ma|ps|ir|(?:de|be|in|it|es|to)(?=/)"
)
_LETTER = r"\p{Latin}0-9\u0300-\u036f"
_NAME = f"[{_LETTER}][{_LETTER}-]{{0,62}}+"
_HOST = rf"(?:{_NAME}\.){{1,5}}(?:{_DOMAINS}|COM|ORG|NET)(?![{_LETTER}]|\.[a-z])(?::\d{{2,5}})?"
_PAUSE = rf".,;:!?،؛؟…*{APOSTROPHES}{INVISIBLE}"
# Punctuation belongs to a URL only where more of the URL follows, and brackets only in pairs.
_TAIL = (
    rf"(?:[{_PAUSE}]{{0,8}}+(?:[^\s()\[\]<>{_PAUSE}{QUOTES}。，\p{{Extended_Pictographic}}]++"
    r"|\([^\s()]{0,200}+\)|\[\w{0,40}+\]))*+"
)
_URL = rf"(?:[a-zA-Z]{{2,8}}://|(?:www|WWW)\.(?=\w)|mailto:|{_HOST}(?=[/?#][\w?#@~])){_TAIL}|{_HOST}/?"
_ADDRESS = rf"[{_LETTER}_][{_LETTER}_.+-]{{0,63}}+@{_NAME}(?:\.{_NAME}){{1,5}}"
_GERSHAYIM = f"[{QUOTES}](?=[{hebrew.LETTERS}])"
_TAG = rf"(?<![{_LETTER}])[#@]\d{{0,8}}+[\p{{L}}_](?:[\w{INVISIBLE}]++|{_GERSHAYIM}|\.(?=[a-z]))*+"
_SUFFIX = rf"(?:[{APOSTROPHES}]\p{{L}}[\p{{L}}\p{{M}}]*+)?"
_PICTURE = r"\p{Extended_Pictographic}[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_EMOJI = rf"{_PICTURE}(?:\u200d{_PICTURE})*+|\p{{Regional_Indicator}}{{1,2}}|[0-9#*]\ufe0f?\u20e3"
_TERMINAL_COLOUR = r"\x1b\[[0-9;]{0,40}+m"

# Every repeat that can fail is bounded, so a search takes linear time.
PROTECTED = regex.compile(rf"(?:{_ADDRESS}|{_URL}|{_TAG}){_SUFFIX}|{_EMOJI}|{_TERMINAL_COLOUR}")


_PRIVATE = regex.compile(rf"{_ADDRESS}|{_URL}|[\w.]@\w|@\w\w|\d(?:[^\w\t]{{0,2}}\d){{4}}")


def is_private(text: str) -> bool:
    """Whether it holds an address, a URL, a mention or five digits in a run. No checkpoint stores those."""
    return not text.isalpha() and _PRIVATE.search(text) is not None


def is_protected(token: str) -> bool:
    """Whether a normalised token is a URL, address, hashtag, mention, emoji sequence or colour code."""
    return not token.isalpha() and PROTECTED.match(token) is not None


# What each character is to a model. A sign that a lemma may add joins its parts, as in Finnish "kala#soppa".
_NATIVE, _FOREIGN, _DIGIT, _JOINER, _SIGN = "nfdjs"
_JOINERS = "-'\"._+#= "
_COPIED = re.compile(f"{_FOREIGN}+|{_DIGIT}+")
_last_inner_capital = re.compile(r"[a-zA-Z]*[a-z][A-Z]").match
_ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK"}
# A treebank with less of a script than this only quotes names in it.
_LEAST_SHARE = 0.03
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
    """A word without a treebank's underscores, and without suffixes behind an apostrophe, as in Turkish."""
    stem = form.strip("_")
    has_suffixes = "'" in stem and stem.strip("'") and LANGUAGES.get(language, DEFAULT).apostrophe_suffixes
    return stem.partition("'")[0] if has_suffixes else stem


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
        return bool(text) and (self[ord(text[0])] == _NATIVE or _NATIVE in text.translate(self))

    def is_foreign(self, text: str) -> bool:
        """Whether it has letters, and none of them is in one of the model's scripts."""
        if not text or self[ord(text[0])] == _NATIVE:
            return False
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
        if not stem[1:].islower() and (capital := _last_inner_capital(stem)):
            return stem[: len(lemma)] if len(lemma) > capital.end() else stem  # as in iPhone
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
