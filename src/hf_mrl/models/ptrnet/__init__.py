"""PtrNetMD, the pointer network that chooses one analysis for each token of a lattice."""

from hf_mrl.models.ptrnet.configuration import PtrNetConfig
from hf_mrl.models.ptrnet.modeling import PtrNetForLatticeDisambiguation

__all__ = ["PtrNetConfig", "PtrNetForLatticeDisambiguation"]
