"""What a model says about tokens, before it is placed in a document."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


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

    def predict(self, sentences: Sequence[Sequence[str]], *, n_best: int | None = None) -> Predictions:
        """Split and label the caller's own tokens, in sentences of any length."""

    def retag(self, sentences: Sequence[Sequence[tuple[str, Sequence[str]]]]) -> Predictions:
        """Label tokens whose words are given, each as (token, forms of its words)."""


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
