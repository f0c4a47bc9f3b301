"""A treebank's tokens seen as affixes around a stem, and how to make new ones in the treebank's style.

A word that is made here has no head. It has another word's labels only if it stands in that word's place.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.text.normalizer import Normalizer

PREFIX_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ"})
NAME_TAGS = frozenset({"PROPN", "X"})
_LEAST_COUNT = 3
_PLACES_OF_TWO = {"B-": ("B-", "I-"), "I-": ("I-", "I-"), "E-": ("I-", "E-"), "S-": ("B-", "E-")}


class Host(NamedTuple):
    """`prefix + stem + suffix` is the token. `word` holds the stem, and `after` are the words behind it."""

    prefix: str
    before: list[Word]
    stem: str
    word: Word
    suffix: str
    after: list[Word]


def _find_host(token: Token) -> Host | None:
    """None unless the first word that is no prefix, and all that follow it, are written out in the token."""
    words = token.words
    index = 0
    while index < len(words) - 1 and words[index].upos in PREFIX_TAGS:
        index += 1
    word, after = words[index], words[index + 1 :]
    written = "".join([each.form for each in words[index:]])
    if not token.text.endswith(written):
        return None
    has_suffix = "'" in word.form[1:-1] and word.form[-1].islower()  # Turkish Ankara'da, but no geresh
    stem = word.form.partition("'")[0] if has_suffix else word.form
    return Host(token.text[: -len(written)], words[:index], stem, word, written[len(stem) :], after)


def respell(word: Word, form: str, lemma: str | None = None) -> Word:
    """A copy with the same tags and labels. A word without a lemma gets none."""
    lemma = None if word.lemma is None else lemma or form
    return Word(form, form, lemma, word.upos, word.feats, xpos=word.xpos, labels=word.labels)


def token_of(words: Sequence[Word], text: str | None = None) -> Token:
    return Token(text or "".join([word.form for word in words]), 0, 0, list(words))


def pick_host(
    tokens: list[Token], rng: Random, tags: Container[str], *, prefixed: bool = False
) -> tuple[int, Host] | None:
    """A random token with a stem so tagged. Those with affixes, which have most to teach, come first."""
    places = [index for index, token in enumerate(tokens) for word in token.words if word.upos in tags]
    affixed = [index for index in places if len(tokens[index].words) > 1 or "'" in tokens[index].text]
    if prefixed or (affixed and rng.random() < 0.7):
        places = affixed
    if not places:
        return None
    index = rng.choice(places)
    host = _find_host(tokens[index])
    if host is None or host.word.upos not in tags or bool(host.prefix) != bool(host.before):
        return None
    return (index, host) if host.prefix or not prefixed else None


def in_mention(word: Word, places: tuple[str, ...] = ("B-", "I-", "E-", "S-")) -> bool:
    """Whether one of its BIO or BIOSE labels puts it at one of these places in a mention."""
    return any(label.startswith(places) for label in (word.labels or {}).values())


def cuts_mention(tokens: Sequence[Token], place: int) -> bool:
    """Whether a mention runs on across the gap before token `place`. Unlabelled words are passed over."""
    following = next((word for token in tokens[place:] for word in token.words if word.labels), None)
    return following is not None and in_mention(following, ("I-", "E-"))


def divide(word: Word, form: str) -> tuple[Word, Word]:
    """The word and a new one behind it, which share its place in a mention. Other labels are not copied."""
    first, second = dict(word.labels or {}), {}
    for key, label in first.items():
        if places := _PLACES_OF_TWO.get(label[:2]):
            first[key], second[key] = (place + label[2:] for place in places)
    return replace(word, labels=first or None), replace(respell(word, form), labels=second or None)


def _absorb(dropped: Word, word: Word) -> Word:
    """A copy of `word` that opens the mentions which the word before it opened."""
    labels = dict(word.labels or {})
    for key, label in labels.items():
        if (dropped.labels or {}).get(key, "").startswith("B-") and label.startswith(("I-", "E-")):
            labels[key] = ("S" if label[0] == "E" else "B") + label[1:]
    return replace(word, labels=labels or None)


class TreebankStyle:
    """How a treebank writes and labels things, so that invented tokens can do the same."""

    def __init__(self, sentences: Sequence[Sentence], normalizer: Normalizer) -> None:
        tokens = [token for sentence in sentences for token in sentence.tokens]
        words = [word for token in tokens for word in token.words]
        split = [token.text for token in tokens if len(token.words) > 1]
        suffixed = sum(bool(re.match(r"[A-Z]\w{3,}'\w{3}", token.text)) for token in tokens)
        self.normalizer, self.language = normalizer, normalizer.rules
        self.has_case = sum(token.text.islower() for token in tokens) > 0.3 * len(tokens)
        self.has_apostrophe_suffixes = self.language.apostrophe_suffixes or suffixed > 0.001 * len(tokens)
        self.glues_numbers = sum(text[0].isalpha() and text[-1].isdecimal() for text in split) >= _LEAST_COUNT
        quoted = sum(any(word.form == '"' for word in token.words[1:]) for token in tokens)
        self.glues_quotes = quoted >= _LEAST_COUNT
        self.numeral = _commonest_labels(word for word in words if word.form.isdecimal()).get("NUM")
        self._examples = _commonest_labels(words)
        percent = next((word for word in words if word.form == "%"), self.new_word("%", "SYM"))
        self.percent = replace(percent, labels=None)

    def new_word(self, form: str, upos: str) -> Word:
        """With the features that the treebank most often gives that tag, and no labels."""
        like = self._examples.get(upos, Word("", "", feats=""))
        return Word(form, form, form, upos, like.feats, xpos=like.xpos)

    def with_stem(self, host: Host, stem: str, *, glued: bool) -> list[Token]:
        """Unless `glued`, the prefixes become a token of their own, and Hebrew puts a hyphen after them."""
        words = [respell(host.word, stem + host.word.form[len(host.stem) :], stem), *host.after]
        if glued or not host.prefix:
            return [token_of([*host.before, *words], host.prefix + stem + host.suffix)]
        # A hidden article leaves no trace before a hyphen, and the treebank's own ב-5 has none.
        prefixes = [word for word in host.before if "_" not in word.form] or host.before
        if host.before[-1] is not prefixes[-1]:
            words[0] = _absorb(host.before[-1], words[0])
        hyphen = [token_of([self.new_word("-", "PUNCT")])] if self.language.hyphen_after_prefix else []
        return [token_of(prefixes, host.prefix), *hyphen, token_of(words)]


def _commonest_labels(words: Iterable[Word]) -> dict[str | None, Word]:
    counts = Counter((word.upos, word.feats, word.xpos) for word in words)
    rarest_first = reversed(counts.most_common())
    return {upos: Word("", "", None, upos, feats, xpos=xpos) for (upos, feats, xpos), _ in rarest_first}
