# pip install hf-mrl
from hf_mrl import PtrNetConfig, PtrNetForLatticeDisambiguation, PtrNetProcessor

__all__ = ["PtrNetConfig", "PtrNetForLatticeDisambiguation", "PtrNetProcessor"]
