"""Turning a model's probabilities into confidences that match how often it is right."""

from dataclasses import dataclass

import numpy as np

from hf_mrl.inputs.ragged import Array

_SUREST = -1e-6
# Pulls the fit towards no change, which matters when dev is tiny or has no error.
_PRIOR = 1.0


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a line through the log-odds."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, log_probabilities: Array) -> Array:
        return _sigmoid(self.slope * _log_odds(log_probabilities) + self.intercept)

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
