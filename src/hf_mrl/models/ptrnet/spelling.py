"""These names live in `choosing`."""

from hf_mrl.models.ptrnet.choosing import spell  # noqa: F401
