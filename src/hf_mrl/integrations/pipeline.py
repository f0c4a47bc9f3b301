"""`pipeline("morphological-analysis")`. Importing this module registers it."""

import sys
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any
from weakref import WeakKeyDictionary

import torch
from transformers import AutoModel
from transformers.pipelines import PIPELINE_REGISTRY, Pipeline

from hf_mrl.checkpoints.cards import TASK
from hf_mrl.checkpoints.graphs import is_exportable
from hf_mrl.checkpoints.locating import hub_options, model_path
from hf_mrl.documents import Document
from hf_mrl.documents.collector import rare_collections
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.inference.loading import load
from hf_mrl.integrations.auto import accept_shipped_names

_OPTIONS = ("n_best", "skip", "scheme", "dictionary", "split_lines")
# The checkpoint of each model that `pipeline` has loaded by its name, until its pipeline is built.
_FOLDERS: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


class _ModelByName(AutoModel):
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        model = AutoModel.from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        if hasattr(model, "analyze") and is_exportable(model.config.to_dict()):
            _FOLDERS[model] = model_path(pretrained_model_name_or_path, **hub_options(kwargs))
        return model


class MorphologicalAnalysisPipeline(Pipeline):
    """Gives `Document.to_dict()` for each text.

    The analyser batches sentences by length across texts, so `batch_size` and `num_workers` change nothing.
    On a CPU, a model that was given by its name runs as in `hf_mrl.load`. A model object runs on torch.
    """

    model: Any
    _last: tuple[Any, ...] = ()
    _quick: Any = None
    # The model brings its own processor.
    _load_processor: Any = False
    _load_tokenizer: Any = False
    _load_feature_extractor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False

    def __init__(self, model: Any, *args: Any, local_files_only: bool = False, **kwargs: Any) -> None:
        if not hasattr(model, "analyze"):
            raise CheckpointError(f"{TASK} needs a CATS or PtrNetMD model, not {type(model).__name__}")
        super().__init__(model, *args, **kwargs)
        if self.processor is not None:
            model.processor = self.processor
        if (folder := _FOLDERS.pop(model, None)) and self.processor is None and self._is_plain():
            self._quick = load(folder, threads=torch.get_num_threads())

    def _is_plain(self) -> bool:
        return self.model.device.type == "cpu" and self.model.dtype == torch.float32

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        """A dict for a string, a list for a list, and a lazy iterator for a dataset or any other iterable.

        The rows of a dataset give their `text`. `n_best` adds each token's alternatives, and `skip`,
        `scheme`, `dictionary` and `split_lines` are those of `hf_mrl.load`.
        """
        options = self._forward_params | self._sanitize_parameters(**options)[1]
        if isinstance(inputs, str | Mapping):
            return self.run_single(inputs, {}, options, {})
        if isinstance(inputs, list | tuple):
            with rare_collections():
                return list(map(self.postprocess, self._forward(map(self.preprocess, inputs), **options)))
        if isinstance(inputs, bytes) or not (isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")):
            raise HfMrlError(
                f"expected a string, a list of strings or a dataset, not {type(inputs).__name__}"
            )
        n_best = options.pop("n_best", None)
        documents = self._analyzer(options).stream(map(self.preprocess, inputs), n_best=n_best)
        return map(self.postprocess, documents)

    def _analyzer(self, options: dict[str, Any]) -> Any:
        """The last one is kept, so that a dictionary is read once."""
        plain = self._quick
        # The model may have been trained, replaced or moved since.
        if not (plain and plain.info.content_hash == self.model._content_hash and self._is_plain()):
            plain = self.model.eval().analyzer
        if self._last[:2] != (plain, options):
            self._last = plain, options, plain.only(**options)
        return self._last[2]

    def preprocess(self, input_: Any, **_: Any) -> Any:
        if isinstance(input_, Mapping) and "text" not in input_:
            raise HfMrlError("a row has no 'text'; choose its column with KeyDataset(dataset, COLUMN)")
        return input_["text"] if isinstance(input_, Mapping) else input_

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        n_best = options.pop("n_best", None)
        return self._analyzer(options)(input_tensors, n_best=n_best)

    def postprocess(self, model_outputs: Any, **_: Any) -> dict[str, Any]:
        return Document.to_dict(model_outputs)

    def save_pretrained(self, save_directory: str | PathLike[str], **kwargs: Any) -> None:
        # transformers would name this class in the configuration, which then demands trust_remote_code.
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        return self.model.push_to_hub(repo_id, **kwargs)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        if unknown := options.keys() - set(_OPTIONS):
            raise HfMrlError(f"{TASK} takes {', '.join(_OPTIONS)}, but not {', '.join(sorted(unknown))}")
        return {}, options, {}


PIPELINE_REGISTRY.register_pipeline(
    TASK, MorphologicalAnalysisPipeline, pt_model=_ModelByName, default={"model": ("he", None)}, type="text"
)
# With these, whichever of them its version has, `pipeline` asks the Hub about a name before it loads it.
_module = sys.modules["transformers.pipelines"]
for _asker in vars(_module).keys() & {"cached_file", "find_adapter_config_file", "resolve_revision"}:
    accept_shipped_names(_module, _asker)
