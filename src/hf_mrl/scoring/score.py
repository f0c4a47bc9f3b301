"""Precision, recall and F1, the counts behind them, and how far they depend on the test set's sentences."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import add
from random import Random
from typing import NamedTuple, Self

from hf_mrl.errors import HfMrlError


@dataclass(slots=True, repr=False)
class Score:
    """Micro-averaged fractions. The counts are kept for each gold sentence, which a bootstrap draws."""

    correct: list[int]
    predicted: list[int]
    gold: list[int]

    @classmethod
    def zeros(cls, sentence_count: int) -> Self:
        return cls([0] * sentence_count, [0] * sentence_count, [0] * sentence_count)

    def add(self, sentence: int, gold: Sequence[Hashable], predicted: Sequence[Hashable]) -> None:
        """Count two multisets and their intersection."""
        self.gold[sentence] += len(gold)
        self.predicted[sentence] += len(predicted)
        if gold == predicted:
            self.correct[sentence] += len(gold)
        elif gold and predicted:
            self.correct[sentence] += (Counter(gold) & Counter(predicted)).total()

    @property
    def precision(self) -> float:
        return ratio(sum(self.correct), sum(self.predicted))

    @property
    def recall(self) -> float:
        return ratio(sum(self.correct), sum(self.gold))

    @property
    def f1(self) -> float:
        return ratio(2 * sum(self.correct), sum(self.predicted) + sum(self.gold))

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}

    def __repr__(self) -> str:
        return f"Score(precision={self.precision:.4f}, recall={self.recall:.4f}, f1={self.f1:.4f})"


def ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def tally(sentences: Iterable[int], sentence_count: int) -> list[int]:
    """How often each sentence's number occurs."""
    counts = Counter(sentences)
    return [counts[sentence] for sentence in range(sentence_count)]


class Interval(NamedTuple):
    low: float
    high: float


class Comparison(NamedTuple):
    """A system's F1 less the baseline's, its interval, and the two-sided p-value of no difference."""

    difference: float
    interval: Interval
    p_value: float


def bootstrap_interval(
    score: Score, *, samples: int = 1000, confidence: float = 0.95, seed: int = 0
) -> Interval:
    """The percentile interval of F1 over test sets drawn from the gold sentences with replacement.

    Args:
        score: what any of the metrics gives.
        samples: how many test sets are drawn.
        confidence: the share of them that the interval holds.
        seed: that of the draws.
    """
    return _percentiles(_resampled_f1(score, samples, seed), confidence)


def paired_bootstrap(
    baseline: Score, system: Score, *, samples: int = 1000, confidence: float = 0.95, seed: int = 0
) -> Comparison:
    """Compare two scores against the same gold, both on the same draws (Koehn 2004).

    Args:
        baseline: the score to compare with.
        system: another system's score of the same metric.
        samples: how many test sets are drawn.
        confidence: the share of them that the interval holds.
        seed: that of the draws.
    """
    if baseline.gold != system.gold:
        raise HfMrlError("a paired bootstrap compares two scores of one metric against the same gold")
    draws = zip(_resampled_f1(baseline, samples, seed), _resampled_f1(system, samples, seed), strict=True)
    differences = [second - first for first, second in draws]
    contrary = min(sum(d <= 0 for d in differences), sum(d >= 0 for d in differences))
    p_value = min(1.0, 2 * (contrary + 1) / (samples + 1))
    return Comparison(system.f1 - baseline.f1, _percentiles(differences, confidence), p_value)


def _resampled_f1(score: Score, samples: int, seed: int) -> list[float]:
    """One seed draws the same sentences for every score of one gold, which is what pairs them."""
    if samples < 1:
        raise HfMrlError(f"a bootstrap needs at least one sample, not {samples}")
    # F1 is a ratio of two sums. Packed into one integer, both are added up in a single pass.
    totals = map(add, score.gold, score.predicted)
    packed = [correct << 64 | total for correct, total in zip(score.correct, totals, strict=True)]
    random = Random(seed)
    sums = (divmod(sum(random.choices(packed, k=len(packed))), 1 << 64) for _ in range(samples))
    return [ratio(2 * correct, total) for correct, total in sums]


def _percentiles(values: list[float], confidence: float) -> Interval:
    if not 0 < confidence < 1:
        raise HfMrlError(f"confidence is a fraction such as 0.95, not {confidence}")
    ordered = sorted(values)
    tail = int(len(ordered) * (1 - confidence) / 2)
    return Interval(ordered[tail], ordered[-1 - tail])
