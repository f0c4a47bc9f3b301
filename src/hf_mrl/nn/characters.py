"""Tokens as arrays of characters, with the known strings that end or start at each one."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import Any

import numpy as np

from hf_mrl.nn.ragged import Array, Arrays, lengths_of, positions, starts_of
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import Scripts, is_private

LONGEST_TOKEN = 64
UNKNOWN = 0
KINDS = ("Lu", "Ll", "L", "M", "N", "P", "S", "")

_PROBES = np.linspace(0, 1, 12)
_LONGEST_AFFIX = 4
_DIGITS = str.maketrans("123456789", "0" * 9)
_BASE = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_BASE, power, 2**64) for power in range(LONGEST_TOKEN)], np.uint64)
_INVERSES = np.array([pow(_BASE, -power, 2**64) for power in range(LONGEST_TOKEN)], np.uint64)
# One more than each code point's index in KINDS, filled in as characters are met.
_KIND_OF = np.zeros(sys.maxunicode + 1, np.int8)


def shorten(token: str) -> str:
    """The two ends of a token that is too long to be a word, which are all that a model sees of it."""
    return token if len(token) <= LONGEST_TOKEN else token[:12] + token[-12:]


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class CharacterVocabulary:
    """The characters and the strings (tokens, words, lemmas, affixes) that have vectors. Id 0 is unknown.

    A vector for "the token from here on" and one for "the token up to here" act as a learned lexicon:
    they tell each character whether a split there would leave a known word.
    """

    def __init__(
        self, characters: str, strings: Sequence[str], normalizer: Normalizer, scripts: Iterable[str] = ()
    ) -> None:
        self.scripts = Scripts(scripts) if scripts else Scripts.of_commonest(characters)
        self.characters, self.strings, self.normalizer = characters, list(strings), normalizer
        points = code_points(characters)
        self._id_of = np.zeros(points.max(initial=0) + 2, np.int64)
        self._id_of[points] = np.arange(1, len(points) + 1)
        lengths = lengths_of(self.strings)
        terms = code_points("".join(self.strings)) * _POWERS[positions(lengths)["before"]]
        hashes = np.append(np.uint64(0), np.add.reduceat(terms, starts_of(lengths)))
        self._string_ids = hashes.argsort()
        self._hashes = hashes[self._string_ids]

    @classmethod
    def fit(
        cls,
        analysed: Iterable[tuple[str, Sequence[Any], int]],
        normalizer: Normalizer,
        *,
        most_strings: int,
        gold: Mapping[str, int] | None = None,
    ) -> "CharacterVocabulary":
        """Learn from normalised tokens, each with its words, which have a form and a lemma, and its count.

        `gold` are those of the tokens that show the model's scripts, if others are invented.
        """
        tokens: Counter[str] = Counter()
        words: Counter[str] = Counter()
        for token, parts, count in analysed:
            tokens[token] += count
            for text in (text for w in parts for text in sorted({w.form, w.lemma or w.form} - {token})):
                words[text] += count
        folder = cls("", [], normalizer)
        characters: Counter[str] = Counter()
        strings: Counter[str] = Counter()
        for token, count in tokens.items():
            if is_private(token):
                characters.update(folder.fold(token))
                continue
            token = folder.fold(shorten(token))
            strings[token] += count
            for size in range(2, min(len(token), _LONGEST_AFFIX + 1)):
                # An affix earns its place by the number of tokens that share it.
                strings.update((token[:size], token[-size:]))
        for word, count in words.items():
            strings[folder.fold(shorten(word))] += count * (not is_private(word))
        for string, count in strings.items():
            for character in string:
                characters[character] += count
        kept = [each for each, _ in (+strings).most_common(most_strings) if each[1:] and not is_private(each)]
        alphabet = "".join(each for each, _ in characters.most_common())
        return cls(alphabet, kept, normalizer, Scripts.fit(gold or tokens).names)

    def extended(self, other: "CharacterVocabulary") -> "CharacterVocabulary":
        """This vocabulary, and what `other` adds after it, with the normalizer of `other`."""
        characters = "".join(dict.fromkeys(self.characters + other.characters))
        strings = list(filterfalse(is_private, dict.fromkeys(self.strings + other.strings)))
        return type(self)(characters, strings, other.normalizer, self.scripts.names + other.scripts.names)

    def to_dict(self) -> dict[str, Any]:
        return {"characters": self.characters, "strings": self.strings, "scripts": self.scripts.names}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], normalizer: Normalizer) -> "CharacterVocabulary":
        return cls(saved["characters"], saved["strings"], normalizer, saved.get("scripts", ()))

    def fold(self, text: str) -> str:
        """Lower case, with every digit a zero."""
        return self.normalizer.lower(text).translate(_DIGITS)

    def ids(self, folded: str) -> Array:
        return self._id_of.take(code_points(folded), mode="clip")

    def encode(self, tokens: Sequence[str]) -> Arrays:
        """The inputs of `CharacterEncoder`, for normalised and shortened tokens, none of them empty."""
        lengths = lengths_of(tokens)
        starts = starts_of(lengths)
        places = positions(lengths)
        text = "".join(tokens)
        points = code_points(self.normalizer.lower(text))
        points = np.where(points - ord("0") < 10, np.uint32(ord("0")), points)
        return {
            "characters": self._id_of.take(points, mode="clip"),
            "kinds": _kinds(code_points(text)),
            "strings": self._find(_affix_hashes(points, places["before"], places["after"])),
            "probes": starts[:, None] + np.rint(_PROBES * (lengths - 1)[:, None]).astype(np.int64),
            **places,
        }

    def rarities(self, tokens: Mapping[str, int], *, rarity: float = 4.0, least: float = 0.1) -> Array:
        """The chance that training hides each string, so that a model learns to read unknown words too.

        It is `rarity / (rarity + n)` for one that starts or ends n of the counted tokens, or else `least`.
        """
        texts = list(map(shorten, tokens))
        weights = np.repeat(list(tokens.values()), lengths_of(texts)).repeat(2)
        seen = np.bincount(self.encode(texts)["strings"].ravel(), weights, len(self.strings) + 1)
        return (rarity / (rarity + seen)).clip(min=least).astype(np.float32)

    def _find(self, hashes: Array) -> Array:
        order, places = hashes.argsort(axis=None), np.empty(hashes.shape, np.int64)
        places.ravel()[order] = self._hashes.searchsorted(hashes.ravel()[order])  # Twice as fast in order.
        found = self._hashes.take(places, mode="clip") == hashes
        return self._string_ids.take(places, mode="clip") * found


def _affix_hashes(points: Array, before: Array, after: Array) -> Array:
    """Polynomial hashes, (characters, 2), of the token up to and from each character."""
    terms = points * _POWERS[before]
    through = terms.cumsum()
    until = through - terms
    index = np.arange(len(points))
    hashes = np.empty((len(points), 2), np.uint64)
    hashes[:, 0] = through - until[index - before]
    hashes[:, 1] = (through[index + after] - until) * _INVERSES[before]
    return hashes


def _kinds(points: Array) -> Array:
    kinds = _KIND_OF[points]
    if not kinds.all():
        for point in set(points[kinds == 0].tolist()):
            category = unicodedata.category(chr(point))
            _KIND_OF[point] = next(i for i, kind in enumerate(KINDS, 1) if category.startswith(kind))
        kinds = _KIND_OF[points]
    return kinds.astype(np.int64) - 1
