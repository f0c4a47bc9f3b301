"""Sparse logistic regression that learns only where a treebank departs from the rules' answers."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from hf_mrl.text.protected import is_private
from hf_mrl.text.splitting.questions import Question

_STEPS = 150
_STEP_SIZE = 0.2
# A question's first feature is the one to generalise by, so a few examples should move it most.
_KEY_FEATURE_DISCOUNT = 0.1


def fit_weights(
    examples: Iterable[tuple[Question, bool]], *, l1: float = 0.3, l2: float = 0.05
) -> dict[str, float]:
    """Proximal Adam on the whole set, so the result is deterministic. Most weights end at zero."""
    counts = Counter(
        (question.prior, tuple(question.features), truth)
        for question, truth in examples
        if not question.is_settled
    )
    if all((prior > 0) == truth for prior, _, truth in counts):
        return {}
    ids: dict[str, int] = {}
    columns = np.array([ids.setdefault(name, len(ids)) for _, features, _ in counts for name in features])
    rows = np.repeat(np.arange(len(counts)), [len(features) for _, features, _ in counts])
    priors, truths = np.array([(prior, truth) for prior, _, truth in counts]).T
    repeats = np.array(list(counts.values()))
    thresholds = np.full(len(ids), l1)
    thresholds[[ids[features[0]] for _, features, _ in counts]] *= _KEY_FEATURE_DISCOUNT
    weights, momentum, squares = np.zeros((3, len(ids)))
    for step_size in np.linspace(_STEP_SIZE, 0, _STEPS, endpoint=False):
        odds = priors + np.bincount(rows, weights[columns], len(counts))
        errors = repeats * ((1 + np.tanh(odds / 2)) / 2 - truths)
        gradient = np.bincount(columns, errors[rows], len(ids)) + l2 * weights
        momentum = 0.8 * momentum + 0.2 * gradient
        squares = 0.9 * squares + 0.1 * gradient**2
        rates = step_size / np.sqrt(squares + 1e-2)
        weights -= rates * momentum
        weights = np.sign(weights) * np.maximum(np.abs(weights) - rates * thresholds, 0)
    return {
        name: weight
        for name, weight in zip(ids, weights.round(2).tolist(), strict=True)
        if weight and not is_private(name)
    }
