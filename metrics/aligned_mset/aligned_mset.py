"""Aligned mset for `evaluate.load`, which takes the first metric class that it finds here."""

from hf_mrl.evaluate_metric import AlignedMset

__all__ = ["AlignedMset"]
