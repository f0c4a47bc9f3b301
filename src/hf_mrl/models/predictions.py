"""What a model says about tokens, before it is placed in a document."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from numbers import Integral
from typing import Any, Protocol

import numpy as np

from hf_mrl.documents import Sentence
from hf_mrl.documents.packed import Analysis, PackedTokens
from hf_mrl.documents.packed import PredictedWord as PredictedWord
from hf_mrl.errors import HfMrlError
from hf_mrl.nn.ragged import Array
from hf_mrl.text.token_kinds import Scripts

FOREIGN_SCORE = 0.1
# Memory grows with the alternatives of every token in hand, and later ones have next to no probability.
MAX_N_BEST = 20
_LATIN = Scripts(["LATIN"])
# A Latin word with none of the model's own within this many tokens is part of a foreign text, not a name.
_NEAR = 5


# The forms of each token's words, with the sentences end to end.
GivenWords = Sequence[Sequence[str]]


@dataclass(slots=True)
class Predictions:
    """One entry a token, with the sentences end to end. Equal tokens may share one `Analysis`.

    `columns` has what sentence heads say: for each of their fields, one entry a word.
    """

    analyses: list[Analysis]
    scores: list[float]
    alternatives: list[list[tuple[Analysis, float]]] | None = None
    columns: dict[str, list[Any]] = field(default_factory=dict)


class Placer:
    """Gives predictions their offsets, as the tokens of one sentence after another."""

    def __init__(self, found: Predictions) -> None:
        self._found, self._tokens, self._words = found, 0, 0

    def __call__(self, texts: Sequence[str], starts: Sequence[int]) -> PackedTokens:
        found, tokens = self._found, slice(self._tokens, self._tokens + len(texts))
        analyses = found.analyses[tokens]
        words = slice(self._words, self._words + sum(map(len, analyses)))
        self._tokens, self._words = tokens.stop, words.stop
        columns = {name: values[words] for name, values in found.columns.items()}
        alternatives = found.alternatives and found.alternatives[tokens]
        return PackedTokens(texts, starts, analyses, found.scores[tokens], alternatives, columns)

    def like(self, gold: Iterable[Sentence]) -> list[Sentence]:
        """The sentences of `gold`, with the predicted words in its tokens."""
        return [
            Sentence(
                each.id,
                each.start,
                each.end,
                self([t.text for t in each.tokens], [t.start for t in each.tokens]).unpacked(),
            )
            for each in gold
        ]


class Predictor(Protocol):
    """Any architecture, as the analyser sees it. Threads may share one."""

    processor: Any

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
    ) -> Predictions:
        """Split and label the caller's own tokens, in sentences of any length. Given `words`, only label."""


def analyze_like(predictor: Predictor, gold: Sequence[Sentence]) -> list[Sentence]:
    """The sentences, with the predictor's analysis of their tokens."""
    return Placer(predictor.predict([[token.text for token in each.tokens] for each in gold])).like(gold)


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


_SUREST = -1e-6
# Pulls the fit towards no change, which matters when dev is tiny or has no error.
_PRIOR = 1.0


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a line through the log-odds."""

    slope: float = 1.0
    intercept: float = 0.0

    def confidences(self, log_probabilities: Array) -> list[float]:
        """Tokens' scores, as a document has them."""
        return _sigmoid(self.slope * _log_odds(log_probabilities) + self.intercept).round(4).tolist()

    @classmethod
    def fit(cls, log_probabilities: Array, correct: Array) -> "Calibration":
        inputs = np.stack([_log_odds(log_probabilities), np.ones(len(correct))], axis=1)
        weights = np.zeros(2)  # From zero, Newton's steps cannot overshoot into saturation.
        for _ in range(30):
            predicted = _sigmoid(inputs @ weights)
            gradient = inputs.T @ (predicted - correct) + _PRIOR * (weights - [1.0, 0.0])
            curvature = (inputs.T * (predicted * (1 - predicted))) @ inputs + _PRIOR * np.eye(2)
            weights -= np.linalg.solve(curvature, gradient)
        return cls(max(round(float(weights[0]), 4), 0.05), round(float(weights[1]), 4))


def _log_odds(log_probabilities: Array) -> Array:
    clipped = np.clip(log_probabilities.astype(np.float64), -50, _SUREST)
    return clipped - np.log(-np.expm1(clipped))


def _sigmoid(values: Array) -> Array:
    return 1 / (1 + np.exp(-values))


def check_n_best(n_best: int | None) -> None:
    check_count("n_best", n_best)
    if n_best and n_best > MAX_N_BEST:
        raise HfMrlError(f"n_best (--n-best) is {n_best}, and the limit is {MAX_N_BEST}")


def check_count(name: str, value: int | None) -> None:
    if value is not None and (not isinstance(value, Integral) or value < 1):
        raise HfMrlError(f"{name} must be a whole number from 1 up, not {value!r}")
