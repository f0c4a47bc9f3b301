"""Lemmas: a dictionary for the words of the treebank, and edits for all others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from hf_mrl.cats.annotations import AnnotatedWord
from hf_mrl.edits import ANY_LETTER, COPY, Edit, rewriting_edits
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.protected import is_private

_DROP = Edit(drops=ANY_LETTER)


@lru_cache(maxsize=400_000)
def lemma_edits(letters: str, lemma: str, normalizer: Normalizer) -> list[Edit]:
    """The edits from a word's own letters to its lemma. A plain deletion applies to any letter, so a run
    of them points at the end of the stem."""
    edits = rewriting_edits(normalizer.lower(letters), normalizer.lower(lemma))
    edits = [_DROP if edit.drops and not edit.after else edit for edit in edits]
    for case in ("", "lower", "title"):
        cased = [edits[0]._replace(case=case), *edits[1:]]
        if apply_lemma_edits(letters, cased, normalizer) == lemma:
            return cased
    return edits


def apply_lemma_edits(letters: str, edits: Sequence[Edit], normalizer: Normalizer) -> str:
    lemma = "".join(
        [
            letter if edit is COPY else edit.before + ("" if edit.drops else letter) + edit.after
            for letter, edit in zip(letters, edits, strict=True)
        ]
    )
    if edits[0].case:
        lemma = normalizer.lower(lemma)
    if edits[0].case == "title":
        lemma = normalizer.upper(lemma[:1]) + lemma[1:]
    return lemma or letters


class LemmaDictionary:
    """The commonest lemma by form and UPOS, and by features too where they change it."""

    def __init__(self, entries: dict[str, str]) -> None:
        self.entries = entries

    @classmethod
    def fit(cls, words: Iterable[tuple[AnnotatedWord, int]]) -> "LemmaDictionary":
        votes: Mapping[str, Counter[str]] = defaultdict(Counter)
        for word, count in words:
            if word.lemma and not is_private(f"{word.form}\t{word.lemma}"):
                votes[f"{word.form}\t{word.upos}"][word.lemma] += count
                votes[f"{word.form}\t{word.upos}\t{word.feats}"][word.lemma] += count
        best = {key: lemmas.most_common(1)[0][0] for key, lemmas in votes.items()}
        return cls({key: lemma for key, lemma in best.items() if best.get(key.rpartition("\t")[0]) != lemma})

    @cached_property
    def lemmas(self) -> frozenset[str]:
        return frozenset(self.entries.values())

    def get(self, form: str, upos: str | None, feats: str | None) -> str | None:
        key = f"{form}\t{upos}"
        lemma = self.entries.get(key)
        return lemma and self.entries.get(f"{key}\t{feats}", lemma)
