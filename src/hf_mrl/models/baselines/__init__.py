"""The PtrNetMD paper's baselines: token multi-tagging and sequence tagging."""

from hf_mrl.models.baselines.configuration import TokenTaggerConfig
from hf_mrl.models.baselines.modeling import TokenTagger

__all__ = ["TokenTagger", "TokenTaggerConfig"]
