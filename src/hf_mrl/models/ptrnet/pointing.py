"""Softmax over each token's own candidates, which lie end to end. This is the pointer's mask."""

import torch
from torch import Tensor

# Far below any score, yet finite, so that gradients stay defined.
_EXCLUDED = -1e4


def sum_by(values: Tensor, owners: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add(0, owners, values)


def logsumexp_by(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    peaks = scores.new_full((count,), -torch.inf).scatter_reduce(0, owners, scores.detach(), "amax")
    return sum_by((scores - peaks[owners]).exp(), owners, count).log() + peaks


def log_softmax_by(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    scores = scores.float()
    return scores - logsumexp_by(scores, owners, count).index_select(0, owners)


def pointing_loss(log_probabilities: Tensor, correct: Tensor, owners: Tensor, count: int) -> Tensor:
    """The mean loss of a token. Pointing at any of its `correct` candidates is right."""
    return -logsumexp_by(log_probabilities.masked_fill(~correct, _EXCLUDED), owners, count).mean()
