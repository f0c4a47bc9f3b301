"""Importing this module makes every architecture known to the Auto classes, and lets its models analyse."""

# Each model registers itself as it is defined, so one of these may be the very module that imports this.
import hf_mrl.models.cats.modeling
import hf_mrl.models.papers.cats_modeling
import hf_mrl.models.papers.tagger_modeling
import hf_mrl.models.ptrnet.modeling  # noqa: F401
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.models.base import MrlModel

MrlModel.analyzer_class = Analyzer
