"""Aligned mset for `evaluate.load`, which takes the first metric class that it finds here."""

# Outside a `try`, evaluate would answer a missing import with a package index's name, which is not ours.
try:
    from hf_mrl.evaluate_metric import AlignedMset
except ModuleNotFoundError as error:
    raise ImportError("install hf_mrl from the project's checkout or git URL") from error

__all__ = ["AlignedMset"]
