"""Words, lemmas, tags and features for morphologically rich languages."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import wrapt

from hf_mrl import formats  # noqa: F401  It gives documents their `to_` methods.
from hf_mrl.errors import needing_transformers

__version__ = "0.1.0"

# ONNX Runtime reads this as it is imported. Otherwise it stores a device id and sends telemetry.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Names resolve on first use, so that `import hf_mrl` loads neither torch nor transformers.
_MODULE_OF = {
    "CatsCollator": "models.cats.examples",
    "CatsConfig": "models.cats.modeling",
    "CatsDesign": "training.cats",
    "CatsForSegmentation": "models.cats.modeling",
    "CatsProcessor": "models.cats.processor",
    "CatsTrainer": "training.cats_trainer",
    "PaperCats": "models.papers.cats_modeling",
    "PaperCatsConfig": "models.papers.cats_modeling",
    "PaperCatsProcessor": "models.papers.cats_processor",
    "PtrNetConfig": "models.ptrnet.modeling",
    "PtrNetDesign": "training.ptrnet",
    "PtrNetForLatticeDisambiguation": "models.ptrnet.modeling",
    "PtrNetProcessor": "models.ptrnet.processor",
    "PtrNetTrainer": "training.ptrnet",
    "TokenTagger": "models.papers.tagger_modeling",
    "TokenTaggerConfig": "models.papers.tagger_modeling",
    "TokenTaggerProcessor": "models.papers.tagger_processor",
    "load": "inference.loading",
    "model_path": "checkpoints.locating",
    "Analyzer": "inference.analyzer",
    "Document": "documents",
    "HfMrlError": "errors",
    "Sentence": "documents",
    "Token": "documents",
    "Treebank": "training.treebank",
    "Word": "documents",
    "conll18_scores": "scoring",
    "desegment": "formats.segments",
    "load_conllul": "corpora.conllul",
    "load_nemo": "corpora.nemo",
    "load_spmrl": "corpora.spmrl",
    "load_ud": "corpora.ud",
    "prepare_cats": "training.cats",
    "prepare_ptrnet": "training.ptrnet",
    "read_conllu": "formats.conllu",
    "read_lattices": "lattices",
    "read_pairs": "training.treebank",
    "write_conllu": "formats.conllu",
    "write_lattices": "lattices",
}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'hf_mrl' has no attribute {name!r}")
    with needing_transformers(f"hf_mrl.{name}"):
        return getattr(import_module(f"hf_mrl.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    """Only what can be imported here, or `help` and `import *` would fail in the plain install."""
    heavy = () if find_spec("transformers") else ("training.", "corpora.", "modeling")
    return [name for name, module in _MODULE_OF.items() if not any(part in module for part in heavy)]


@wrapt.when_imported("transformers")
@wrapt.when_imported("hf_mrl.models.base")
def _register_models(_: object) -> None:
    """As soon as transformers is there, unless that is because our base classes are importing it."""
    base = sys.modules.get("hf_mrl.models.base")
    if base is None or hasattr(base, "MrlModel"):
        import_module("hf_mrl.integrations.auto")


wrapt.register_post_import_hook(
    lambda _: import_module("hf_mrl.integrations.pipeline"), "transformers.pipelines"
)
