"""Words, lemmas, tags and features for morphologically rich languages."""

import os
from importlib import import_module
from typing import Any

from hf_mrl.registration import register_with_transformers

__version__ = "0.1.0"

# ONNX Runtime reads this as it is imported. Otherwise it stores a device id and sends telemetry.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Names resolve on first use, so that `import hf_mrl` loads neither torch nor transformers.
_MODULE_OF = {
    "CatsConfig": "models.cats.configuration",
    "CatsDesign": "training.cats_runs",
    "CatsForSegmentation": "models.cats.modeling",
    "CatsProcessor": "cats.processor",
    "CatsTrainer": "training.cats_trainer",
    "PaperCats": "models.paper_cats.modeling",
    "PaperCatsConfig": "models.paper_cats.configuration",
    "PaperCatsProcessor": "paper_cats.processor",
    "PtrNetConfig": "models.ptrnet",
    "PtrNetDesign": "training.ptrnet_runs",
    "PtrNetForLatticeDisambiguation": "models.ptrnet",
    "PtrNetProcessor": "ptrnet.processor",
    "PtrNetTrainer": "training.ptrnet_trainer",
    "TokenTagger": "models.baselines",
    "TokenTaggerConfig": "models.baselines",
    "TokenTaggerProcessor": "baselines.processor",
    "load": "loading",
    "model_path": "locating",
    "Analyzer": "analyzer",
    "Document": "documents",
    "HfMrlError": "errors",
    "Sentence": "documents",
    "Token": "documents",
    "Word": "documents",
    "desegment": "formats.segments",
    "load_conllul": "corpora.conllul",
    "load_nemo": "corpora.nemo",
    "load_spmrl": "corpora.spmrl",
    "load_ud": "corpora.ud",
    "prepare_cats": "training.cats_runs",
    "prepare_ptrnet": "training.ptrnet_runs",
    "read_conllu": "formats.conllu",
    "read_lattices": "lattices",
    "write_conllu": "formats.conllu",
    "write_lattices": "lattices",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'hf_mrl' has no attribute {name!r}")
    return getattr(import_module(f"hf_mrl.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__


register_with_transformers()
