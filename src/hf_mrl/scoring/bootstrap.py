"""How far an F1, or the difference between two, depends on which sentences are in the test set."""

from operator import add
from random import Random
from typing import NamedTuple

from hf_mrl.errors import HfMrlError
from hf_mrl.scoring.score import Score, ratio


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
    """The percentile interval of F1 over test sets drawn from the gold sentences with replacement."""
    return _percentiles(_resampled_f1(score, samples, seed), confidence)


def paired_bootstrap(
    baseline: Score, system: Score, *, samples: int = 1000, confidence: float = 0.95, seed: int = 0
) -> Comparison:
    """Compare two scores against the same gold, both on the same draws (Koehn 2004)."""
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
