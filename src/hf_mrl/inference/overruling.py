"""A dictionary's words put into what a model of any architecture predicts.

The model reads the text as usual. Where it has cut or tagged a listed word otherwise, it labels that sentence
again with the right words, so that features, trees and entities agree with them.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

from hf_mrl.inference.dictionary import Entry
from hf_mrl.inference.rulings import Judge, Ruling, forms_of
from hf_mrl.models.predictions import Analysis, GivenWords, PredictedWord, Predictions


class Overruler:
    """The judge's predictor, with answers that agree with its dictionary."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.predictor = judge, judge.predictor

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
    ) -> Predictions:
        found = self.predictor.predict(sentences, n_best=n_best, words=words)
        tokens = zip(chain.from_iterable(sentences), found.analyses, found.scores, strict=True)
        rulings = {
            place: ruling
            for place, (token, analysis, score) in enumerate(tokens)
            for ruling in self.judge(token, analysis, score, bool(words))
        }
        differing = {place: each for place, each in rulings.items() if _differs(found.analyses[place], each)}
        if differing:
            self._relabel(found, sentences, differing)
        for place, (_, index, entry) in rulings.items():
            analysis = found.analyses[place]
            found.analyses[place] = (
                *analysis[:index],
                _as_listed(analysis[index], entry),
                *analysis[index + 1 :],
            )
            if found.alternatives:
                found.alternatives[place] = [(found.analyses[place], found.scores[place])]
        return found

    def _relabel(
        self, found: Predictions, sentences: Sequence[Sequence[str]], rulings: dict[int, Ruling]
    ) -> None:
        """The ruled tokens get new analyses, and their sentences new trees and entities."""
        spans = [range(*each) for each in pairwise(accumulate(map(len, sentences), initial=0))]
        chosen = [index for index, span in enumerate(spans) if not rulings.keys().isdisjoint(span)]
        places = [place for index in chosen for place in spans[index]]
        forms = [rulings[at].forms if at in rulings else forms_of(found.analyses[at]) for at in places]
        given: dict[str, Any] = {"words": forms}
        if getattr(self.predictor, "takes_tags", False):
            given["tags"] = [
                _tags(rulings.get(at), len(each)) for at, each in zip(places, forms, strict=True)
            ]
        again = self.predictor.predict([sentences[index] for index in chosen], **given)
        old_ends, new_ends = (list(accumulate(map(len, each.analyses), initial=0)) for each in (found, again))
        done = len(places)
        for span in (spans[index] for index in reversed(chosen)):
            old = slice(old_ends[span.start], old_ends[span.stop])
            for name, values in again.columns.items():
                found.columns[name][old] = values[new_ends[done - len(span)] : new_ends[done]]
            done -= len(span)
        for place, analysis, score in zip(places, again.analyses, again.scores, strict=True):
            if place in rulings:
                found.analyses[place], found.scores[place] = analysis, score


def _differs(analysis: Analysis, ruling: Ruling) -> bool:
    return forms_of(analysis) != ruling.forms or ruling.entry.upos not in (None, analysis[ruling.place].upos)


def _tags(ruling: Ruling | None, words: int) -> list[str | None]:
    return [ruling.entry.upos if ruling and place == ruling.place else None for place in range(words)]


def _as_listed(word: PredictedWord, entry: Entry) -> PredictedWord:
    if entry.upos in (None, word.upos):
        return word._replace(lemma=entry.lemma)
    # The model could not be told the tag, so the rest that it says belongs to another.
    return word._replace(lemma=entry.lemma, upos=entry.upos, feats=word.feats and "", xpos=None)
