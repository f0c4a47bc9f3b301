# pip install hf-mrl
from hf_mrl import CatsConfig, CatsForSegmentation, CatsProcessor

__all__ = ["CatsConfig", "CatsForSegmentation", "CatsProcessor"]
