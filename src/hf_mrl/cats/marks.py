"""Marks that a treebank adds to words and lemmas, which a model never sees and so cannot write."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from hf_mrl.documents import Sentence, Token
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.protected import is_private


class Marks(NamedTuple):
    """The treebank's spelling of a split token's word, and of a lemma by `lemma_key`. PADT has both."""

    forms: dict[str, str]
    lemmas: dict[str, str]

    @classmethod
    def fit(cls, sentences: Iterable[Sentence], normalizer: Normalizer) -> "Marks":
        normalize = normalizer.normalize
        # In any other token, the marks may be the writer's.
        plain = [token for each in sentences for token in each.tokens if normalize(token.text) == token.text]
        words = (word for token in plain for word in token.words)
        return cls(
            _commonest((normalize(form), form) for form in _split_forms(plain)),
            _commonest((lemma_key(normalize(w.lemma), w.upos), w.lemma) for w in words if w.lemma),
        )


def lemma_key(lemma: str, upos: str | None) -> str:
    return f"{lemma}\t{upos}"


def _split_forms(tokens: Iterable[Token]) -> Iterator[str]:
    return (word.form for token in tokens if len(token.words) > 1 for word in token.words)


def _commonest(spellings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each key's commonest spelling, where that is not the key's own."""
    votes: Mapping[str, Counter[str]] = defaultdict(Counter)
    for key, spelling in spellings:
        votes[key][spelling] += 1
    best = {key: counts.most_common(1)[0][0] for key, counts in votes.items()}
    return {
        key: spelling
        for key, spelling in best.items()
        if spelling != key.partition("\t")[0] and not is_private(key)
    }
