"""Importing this module makes the Auto classes know every architecture, and the shipped models' names."""

from pathlib import Path
from typing import Any

import wrapt
from transformers import AutoConfig, AutoModel, AutoProcessor, AutoTokenizer

# Each model registers itself as it is defined, so one of these may be the very module that imports this.
import hf_mrl.models.cats.modeling
import hf_mrl.models.papers.cats_modeling
import hf_mrl.models.papers.tagger_modeling
import hf_mrl.models.ptrnet.modeling  # noqa: F401
from hf_mrl.checkpoints import CONFIG
from hf_mrl.checkpoints.locating import model_path, shipped_models, short_names
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.models.base import MrlModel

MrlModel.analyzer_class = Analyzer
_NAME = "pretrained_model_name_or_path"


def accept_shipped_names(owner: object, function: str) -> None:
    """transformers has no hook for names, and would look for ours on the Hub. Any other passes unchanged."""

    def call(original: Any, _: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        named = {_NAME: _located(kwargs[_NAME])} if _NAME in kwargs else {}
        return original(*map(_located, args[:1]), *args[1:], **kwargs | named)

    wrapt.wrap_function_wrapper(owner, function, call)


def _located(name: Any) -> Any:
    """A folder with any model of transformers in it keeps the meaning that it has without us."""
    is_ours = isinstance(name, str) and name in (*shipped_models(), *short_names())
    return model_path(name) if is_ours and not Path(name, CONFIG).exists() else name


for _auto in (AutoConfig, AutoModel, AutoProcessor, AutoTokenizer):
    accept_shipped_names(_auto, "from_pretrained")
