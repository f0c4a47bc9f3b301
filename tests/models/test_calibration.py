"""Fitting the confidences, on simulated tokens whose real chances of being right are known."""

import numpy as np
import pytest
from support.confidence import calibration_error

from hf_mrl.models.predictions import Calibration


def simulated(seed, *, sharpness=1.0, bias=0.0):
    """A model's log-probabilities, whose log-odds are distorted, and whether each token was right."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(1.5, 1.5, 20_000)
    correct = random.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))
    return -np.logaddexp(0, -(sharpness * log_odds + bias)), correct.astype(float)


@pytest.mark.parametrize(
    "distortion",
    [{"sharpness": 2.0}, {"bias": 1.5}, {"sharpness": 0.4}, {"bias": -1.5}],
    ids=["too sharp", "too sure", "too flat", "too doubtful"],
)
def test_a_fit_repairs_the_confidences_of_new_tokens(distortion):
    calibration = Calibration.fit(*simulated(0, **distortion))
    log_probabilities, correct = simulated(1, **distortion)
    assert calibration_error(np.exp(log_probabilities), correct) > 0.07
    assert calibration_error(calibration.confidences(log_probabilities), correct) < 0.015


def test_a_fit_leaves_true_confidences_alone():
    calibration = Calibration.fit(*simulated(0))
    assert (calibration.slope, calibration.intercept) == pytest.approx((1, 0), abs=0.05)


@pytest.mark.parametrize("correct", [0.0, 1.0])
def test_a_tiny_dev_with_one_outcome_keeps_the_order_and_some_doubt(correct):
    log_probabilities = np.log([0.2, 0.5, 0.9])
    low, middle, high = Calibration.fit(log_probabilities, np.full(3, correct)).confidences(log_probabilities)
    assert 0 < low < middle < high < 1
