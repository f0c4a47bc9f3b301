"""What a model says about tokens, before it is placed in a document."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Protocol

from hf_mrl.text.scripts import Scripts

FOREIGN_SCORE = 0.1
_LATIN = Scripts(["LATIN"])
# A Latin word with none of the model's own within this many tokens is part of a foreign text, not a name.
_NEAR = 5


class PredictedWord(NamedTuple):
    """A word whose offsets count from the start of its token. The fields are `Word`'s first, in order."""

    text: str
    form: str
    lemma: str | None
    upos: str | None
    feats: str | None
    start: int
    end: int
    xpos: str | None = None
    labels: dict[str, str] | None = None


Analysis = tuple[PredictedWord, ...]


@dataclass(slots=True)
class Predictions:
    """One entry a token, with the sentences end to end. Equal tokens may share one `Analysis`."""

    analyses: list[Analysis]
    scores: list[float]
    alternatives: list[list[tuple[Analysis, float]]] | None = None


class Predictor(Protocol):
    """Any architecture, as the analyser sees it. Threads may share one."""

    processor: Any

    def predict(self, sentences: Sequence[Sequence[str]], *, n_best: int | None = None) -> Predictions:
        """Split and label the caller's own tokens, in sentences of any length."""

    def retag(self, sentences: Sequence[Sequence[tuple[str, Sequence[str]]]]) -> Predictions:
        """Label tokens whose words are given, each as (token, forms of its words)."""


def doubt_foreign(
    predictions: Predictions,
    sentences: Sequence[Sequence[str]],
    scripts: Scripts,
    *,
    keep_words: bool = False,
) -> Predictions:
    """Lower the score of each token whose script the model has not learned, and make it one word.

    Every model is taught Latin names amid its own words, so those keep their scores there.
    """
    foreign = set(filter(scripts.is_foreign, set(chain.from_iterable(sentences))))
    analyses, scores, end = predictions.analyses, predictions.scores, 0
    for tokens in sentences if foreign else ():
        start, end = end, end + len(tokens)
        for place, token in () if foreign.isdisjoint(tokens) else enumerate(tokens, start):
            if token not in foreign:
                continue
            is_cut = len(analyses[place]) > 1 and not keep_words
            if is_cut:
                host = max(analyses[place], key=lambda word: len(word.text))
                analyses[place] = (
                    host._replace(
                        text=token, form=token, lemma=host.lemma and token, start=0, end=len(token)
                    ),
                )
            near = tokens[max(place - start - _NEAR, 0) : place - start + _NEAR + 1]
            if is_cut or not (_LATIN.is_native(token) and any(map(scripts.is_native, near))):
                scores[place] = min(scores[place], FOREIGN_SCORE)
                if predictions.alternatives:
                    predictions.alternatives[place] = [(analyses[place], scores[place])]
    return predictions


def rank_alternatives(
    best: Analysis,
    confidence: float,
    log_probability: float,
    rivals: Iterable[tuple[Analysis, float]],
    *,
    count: int,
) -> list[tuple[Analysis, float]]:
    """`best`, then the distinct `rivals`, which come likeliest first with their log-probabilities.

    They share what the calibrated `confidence` leaves, in the model's proportions.
    """
    ranked = {tuple((word.form, word.upos) for word in best): (best, confidence)}
    rest = max(-math.expm1(log_probability), 1e-6)
    left = 1 - confidence
    for analysis, score in rivals:
        key = tuple((word.form, word.upos) for word in analysis)
        if key not in ranked and len(ranked) < count:
            share = min((1 - confidence) * math.exp(score) / rest, confidence, left)
            ranked[key] = analysis, max(round(share, 4), 0.0)
            left -= ranked[key][1]
    return list(ranked.values())
