"""Importing this module registers every architecture with the Auto classes."""

from transformers import AutoConfig, AutoModel, AutoProcessor

from hf_mrl.models.baselines import TokenTagger
from hf_mrl.models.cats.modeling import CatsForSegmentation
from hf_mrl.models.paper_cats.modeling import PaperCats
from hf_mrl.models.ptrnet import PtrNetForLatticeDisambiguation

for _model in (CatsForSegmentation, PaperCats, PtrNetForLatticeDisambiguation, TokenTagger):
    AutoConfig.register(_model.config_class.model_type, _model.config_class)
    AutoModel.register(_model.config_class, _model)
    AutoProcessor.register(_model.config_class, _model.processor_class)
