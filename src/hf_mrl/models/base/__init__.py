"""What the configurations and the torch models of every architecture have in common."""

from hf_mrl.models.base.configuration import MrlConfig
from hf_mrl.models.base.model import AnalysisOutput, MrlModel

__all__ = ["AnalysisOutput", "MrlConfig", "MrlModel"]
