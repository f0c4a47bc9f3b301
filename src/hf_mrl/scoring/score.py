"""Precision, recall and F1, with the counts behind them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self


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
