"""The splitter's decisions are yes-or-no questions: a rule answers, and a treebank may overrule it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

# A rule's answer, in log-odds. Nothing learned changes ALWAYS or NEVER.
ALWAYS, YES, MAYBE, DOUBTFUL, NO, NEVER = 99.0, 3.0, 1.0, -1.0, -3.0, -99.0

Weights = Mapping[str, float]


class Question(NamedTuple):
    """Does a token or a sentence end at `offset`?"""

    offset: int
    prior: float
    features: Sequence[str] = ()

    @property
    def is_settled(self) -> bool:
        return self.prior in (ALWAYS, NEVER)

    def answer(self, weights: Weights) -> bool:
        return sum(filter(None, map(weights.get, self.features)), self.prior) > 0
