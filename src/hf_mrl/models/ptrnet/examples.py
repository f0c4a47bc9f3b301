"""These names live in `fitting`."""

from hf_mrl.models.ptrnet.fitting import Example, PtrNetCollator, encode_examples  # noqa: F401
