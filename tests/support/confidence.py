"""How far confidences are from the truth."""

import numpy as np


def calibration_error(confidences, correct):
    """The expected calibration error: the gap between confidence and accuracy, averaged over ten bins."""
    confidences = np.asarray(confidences)
    bins = np.minimum(confidences * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidences - np.asarray(correct))).sum() / len(confidences)
