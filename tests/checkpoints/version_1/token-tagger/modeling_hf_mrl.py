# pip install hf-mrl
from hf_mrl import TokenTagger, TokenTaggerConfig, TokenTaggerProcessor

__all__ = ["TokenTagger", "TokenTaggerConfig", "TokenTaggerProcessor"]
