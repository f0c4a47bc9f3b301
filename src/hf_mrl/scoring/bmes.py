"""These names live in `entities`."""

from hf_mrl.scoring.entities import LabelledSentence, read_bmes  # noqa: F401
