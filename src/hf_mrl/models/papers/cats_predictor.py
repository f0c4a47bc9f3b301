"""These names live in `cats_processor`."""

from hf_mrl.models.papers.cats_processor import Contexts  # noqa: F401
