"""A treebank token seen as prefixes, a stem and what follows it, so that the stem can be swapped."""

from collections.abc import Container, Sequence
from random import Random
from typing import NamedTuple

from hf_mrl.documents import Token, Word

PREFIX_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ"})
NAME_TAGS = frozenset({"PROPN", "X"})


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
    """A copy with the same labels. A treebank without lemmas gets none."""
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
