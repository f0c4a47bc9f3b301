# pip install hf-mrl
from hf_mrl import PaperCats, PaperCatsConfig, PaperCatsProcessor

__all__ = ["PaperCats", "PaperCatsConfig", "PaperCatsProcessor"]
