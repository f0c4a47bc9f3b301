"""What the configurations and the torch models of every architecture have in common."""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, fields
from difflib import get_close_matches
from logging import getLogger
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import torch
from huggingface_hub import HfApi, ModelCard
from safetensors import SafetensorError
from torch import nn
from transformers import (
    AutoConfig,
    AutoModel,
    AutoProcessor,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
)
from transformers.utils import ModelOutput, logging

from hf_mrl import checkpoints
from hf_mrl.checkpoints import ModelInfo
from hf_mrl.checkpoints.cards import has_own_card, pushed_card
from hf_mrl.checkpoints.graphs import is_exportable
from hf_mrl.checkpoints.locating import hub_options, model_path
from hf_mrl.checkpoints.staging import stage_model
from hf_mrl.checkpoints.uploads import open_repository, pushing
from hf_mrl.checkpoints.weights import expand, is_compact, make_compact, read_weights
from hf_mrl.documents import Document
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.models.predictions import Predictor
from hf_mrl.models.processing import MrlProcessor, WithoutCopiedSource
from hf_mrl.nn.ragged import MARGIN
from hf_mrl.runtime.integer_layers import highest_levels

# What transformers itself passes to a configuration or saves in it, besides the fields of its base class.
_TRANSFORMERS_KEYS = frozenset(
    [
        "attn_implementation",
        "auto_map",
        "custom_pipelines",
        "experts_implementation",
        "model_type",
        "name_or_path",
        "num_labels",
        "output_attentions",
        "torch_dtype",
        "use_cache",
    ]
)
_FRACTIONS = ("dropout", "label_smoothing", "segmentation_weight")
_PUSH_OPTIONS = ("commit_message", "commit_description", "create_pr", "private", "revision", "tags", "token")


class MrlConfig(WithoutCopiedSource, PreTrainedConfig):
    """transformers keeps a misspelt option and uses the default in silence. Here it is an error.

    A subclass lists in `choices` the values of each option that has few, and in `sentence_dilations` the
    options whose convolutions together must stay within the overlap of windows.
    """

    choices: ClassVar[Mapping[str, Collection[str]]] = {}
    sentence_dilations: ClassVar[tuple[str, ...]] = ()
    format_version: int = checkpoints.FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        source = kwargs.get("name_or_path") or type(self).__name__
        checkpoints.check_version(self.format_version, source)
        checkpoints.check_model_type(kwargs.get("model_type", self.model_type), self.model_type, source)
        unknown = {key: kwargs[key] for key in kwargs if key not in _TRANSFORMERS_KEYS and key[:1] != "_"}
        self.check_options(unknown | {name: getattr(self, name) for name in self._defaults()})
        if sum(sum(getattr(self, name)) for name in self.sentence_dilations) > MARGIN:
            names = " and ".join(self.sentence_dilations)
            raise HfMrlError(f"{names} must add up to at most {MARGIN}, the overlap of windows")
        super().__post_init__(**kwargs)

    @classmethod
    def check_options(cls, options: Mapping[str, Any]) -> None:
        defaults = cls._defaults()
        for name, value in options.items():
            if name not in defaults:
                close = get_close_matches(name, defaults, 1)
                advice = f"did you mean {close[0]}?" if close else f"it has {', '.join(defaults)}"
                raise HfMrlError(f"{cls.__name__} has no option {name!r}; {advice}")
            if expected := _unmet_expectation(name, value, defaults[name]):
                raise HfMrlError(f"{cls.__name__}'s {name} must be {expected}, not {value!r}")
            if name in cls.choices and value not in cls.choices[name]:
                raise HfMrlError(f"unknown {name} {value!r}; choose from {', '.join(cls.choices[name])}")

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        # Overrides arrive among transformers' own keywords, so only their spelling tells them apart.
        ours = [name for name in kwargs if get_close_matches(name, cls._defaults(), 1, cutoff=0.85)]
        cls.check_options({name: kwargs[name] for name in ours})
        return super().from_dict(config_dict, **kwargs)

    def to_dict(self) -> dict[str, Any]:
        """Without the folder from which an encoder was read, or what a Trainer sets on any model."""
        content = super().to_dict()
        content.pop("use_cache", None)
        (content.get("encoder_config") or {}).pop("_name_or_path", None)
        return content

    def save_pretrained(
        self, save_directory: str | PathLike[str], push_to_hub: bool = False, **kwargs: Any
    ) -> None:
        checkpoints.check_replaceable(save_directory)
        if push_to_hub:
            _open(kwargs.get("repo_id", Path(save_directory).name), kwargs)
        self.format_version = checkpoints.FORMAT_VERSION
        self.auto_map = checkpoints.write_remote_code(save_directory, self.model_type)
        super().save_pretrained(save_directory, push_to_hub, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        return super().push_to_hub(_open(repo_id, kwargs), **kwargs)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        inherited = {field.name for field in fields(MrlConfig)}
        return {
            field.name: field.default if field.default_factory is MISSING else field.default_factory()
            for field in fields(cls)
            if field.name not in inherited
        }


@dataclass
class AnalysisOutput(ModelOutput):
    """What `model(**processor(texts))` gives.

    Args:
        documents: The analysis of each text.
        logits: Of a CATS model, the log-probabilities of `config.labels["upos"]`, (texts, words, tags). Row i
            of a text is for its `document.words[i]`, and later rows are zeros.
        last_hidden_state: Likewise the words' states, (texts, words, word_size).
    """

    documents: list[Document] | None = None
    logits: torch.Tensor | None = None
    last_hidden_state: torch.Tensor | None = None


class _NoTokenizer:
    @classmethod
    def from_pretrained(cls, *_: Any, **__: Any) -> None:
        raise HfMrlError(
            "an hf_mrl model splits text itself, so it has no tokenizer: get its inputs from "
            "AutoProcessor.from_pretrained(name)(text), or its tokens and words from hf_mrl.load(name)(text)"
        )


class MrlModel(WithoutCopiedSource, PreTrainedModel):
    """`forward` takes a collator's batch as keywords, and returns a `loss` averaged over its tokens.

    The weights mean nothing without their vocabularies, so `processor` is loaded and saved with them.
    """

    config_class: Any
    processor_class: ClassVar[type[MrlProcessor]]
    processor: Any = None
    _content_hash = "unsaved"
    _is_compact = False
    analyzer_class: ClassVar[Any]  # Set by `integrations.auto`, as analysers are built on models.
    _analyzer: Any = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "processor_class" in vars(cls):
            AutoConfig.register(cls.config_class.model_type, cls.config_class)
            AutoModel.register(cls.config_class, cls)
            AutoProcessor.register(cls.config_class, cls.processor_class)
            AutoTokenizer.register(cls.config_class, _NoTokenizer)

    def __call__(self, *args: Any, input_ids: Any = None, attention_mask: Any = None, **kwargs: Any) -> Any:
        """An `AnalysisOutput` for what the processor makes of texts. A collator's batch goes to `forward`."""
        if input_ids is None:
            return super().__call__(*args, **kwargs)
        ids = torch.as_tensor(input_ids).long()
        mask = ids > 0 if attention_mask is None else torch.as_tensor(attention_mask).bool()
        texts = ["".join(map(chr, row[kept].tolist())) for row, kept in zip(ids, mask, strict=True)]
        documents = self.analyze(texts)
        return AnalysisOutput(documents, **self.word_tensors(documents))

    def word_tensors(self, documents: Sequence[Document]) -> dict[str, torch.Tensor]:
        """Those of `AnalysisOutput` that this architecture has."""
        return {}

    def predictor(self) -> Predictor:
        raise NotImplementedError

    @property
    def analyzer(self) -> Any:
        """What `hf_mrl.load` gives, running this very model on its device."""
        if self.processor is None:
            raise CheckpointError("this model has no vocabularies: set model.processor to its processor")
        if self._analyzer is None or self._analyzer.splitter is not self.processor.splitter:
            info = ModelInfo.of(self.processor.settings(), self.config.model_type, self._content_hash)
            # torch spreads each call over the cores itself.
            self._analyzer = self.analyzer_class(self.predictor(), self.processor.splitter, info, threads=1)
        return self._analyzer

    def analyze(self, texts: Any, **options: Any) -> Any:
        """A document for a string, or a list of them for an iterable. It takes `ids` and `n_best`."""
        was_training = self.training
        try:
            return self.eval().analyzer(texts, **options)
        finally:
            self.train(was_training)

    def train(self, mode: bool = True) -> Any:
        if mode:  # The weights are about to stop being those of the checkpoint.
            self._content_hash, self._is_compact, self._analyzer = "unsaved", False, None
        return super().train(mode)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, but for a shipped name too, and never with a weight left at random."""
        name = pretrained_model_name_or_path
        located = model_path(name, **hub_options(kwargs))
        folder = Path(located)
        found = checkpoints.read_json(folder, checkpoints.CONFIG).get("model_type")
        checkpoints.check_model_type(found, cls.config_class.model_type, name)
        wants_report = kwargs.pop("output_loading_info", False)
        kwargs |= {"output_loading_info": True, "ignore_mismatched_sizes": True, "use_safetensors": True}
        try:
            if compact := is_compact(folder):
                weights = expand(read_weights(folder))
                kwargs["state_dict"] = {key: torch.from_numpy(each) for key, each in weights.items()}
                kwargs["config"] = kwargs.get("config") or str(folder)
            with _without_progress_bars():
                loaded: Any = super().from_pretrained(None if compact else folder, *args, **kwargs)
        except (OSError, SafetensorError) as error:
            raise CheckpointError(
                f"{folder / checkpoints.WEIGHTS}: the checkpoint is damaged: {error}"
            ) from error
        model, report = loaded
        _check_weights(report, folder)
        # A model that was built from a configuration alone is saved without vocabularies.
        if (folder / checkpoints.PROCESSOR).exists() or (folder / checkpoints.VOCABULARY).exists():
            model.processor = cls.processor_class.from_pretrained(located)
            model.processor.check_sizes(vars(model.config), folder)
        model.name_or_path = model.config.name_or_path = str(name)
        model._content_hash, model._is_compact = checkpoints.content_hash(folder), compact
        return (model, report) if wants_report else model

    def save_pretrained(
        self,
        save_directory: str | PathLike[str],
        is_main_process: bool = True,
        *args: Any,
        compact: bool | None = None,
        graphs: bool = True,
        **kwargs: Any,
    ) -> None:
        """Write a whole checkpoint. The other arguments are those of transformers.

        Args:
            compact: Whether to store the weights in 8 bits, or in 16 for a model that only torch runs. By
                default they stay exact, which is in 8 bits if they were loaded so and not trained since.
            graphs: Whether to write the graphs with which the model runs without torch, if it can.
        """
        if kwargs.pop("push_to_hub", False):
            # transformers would upload only the files that it wrote itself.
            options = {name: kwargs.pop(name) for name in _PUSH_OPTIONS if name in kwargs}
            repository = kwargs.pop("repo_id", Path(save_directory).name)
            self.save_pretrained(save_directory, is_main_process, *args, compact=compact, **kwargs)
            if is_main_process:
                self.push_to_hub(repository, compact=compact, **options)
            return
        folder, exportable = Path(save_directory), is_exportable(self.config.to_dict())
        compact = self._is_compact if compact is None else compact
        if compact and not exportable:
            weights = kwargs.get("state_dict") or self.state_dict()
            kwargs["state_dict"] = {k: v.half() if v.is_floating_point() else v for k, v in weights.items()}
        if exportable:
            kwargs.pop("max_shard_size", None)  # Its graphs read one file.
        if is_main_process and self.processor is not None:
            self.processor.save_pretrained(save_directory)
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)
        if not is_main_process:
            return
        (folder / checkpoints.GRAPHS).unlink(missing_ok=True)
        if compact and exportable:
            make_compact(folder, highest_levels(self))
        # safetensors ignores the umask, and a service's user could read every file but the weights.
        for path in folder.glob("*.safetensors"):
            shutil.copymode(folder / checkpoints.CONFIG, path)
        if graphs and exportable and self.processor is not None:
            _write_graphs(folder)

    def push_to_hub(
        self,
        repo_id: str,
        *,
        private: bool | None = None,
        token: str | bool | None = None,
        revision: str | None = None,
        tags: Sequence[str] | None = None,
        compact: bool | None = None,
        max_shard_size: object = None,
        **commit: Any,
    ) -> Any:
        """One commit of the model, never sharded, and its card.

        Only `private=False` allows a public repository, since the vocabularies hold words of the corpus.
        """
        info, api = self.analyzer.info, HfApi(token=token)
        repository = open_repository(repo_id, public=private is False, token=token).repo_id
        with TemporaryDirectory() as temporary, pushing(repository, "nothing was changed"):
            saved, staged = Path(temporary, "saved"), Path(temporary, self.config.model_type)
            self.save_pretrained(saved, compact=compact)
            stage_model(saved, staged)
            card = ModelCard(pushed_card(staged, repository, loaded_as=info))
            card.data["tags"] = list(dict.fromkeys([*card.data["tags"], *(tags or self.model_tags or [])]))
            if revision and not revision.startswith("refs/pr/") and not commit.get("create_pr"):
                api.create_branch(repository, branch=revision, exist_ok=True)
            if not has_own_card(api, repository, revision, card.data.get("license")):
                card.save(staged / checkpoints.CARD)
            return api.upload_folder(repo_id=repository, folder_path=staged, revision=revision, **commit)

    @property
    def _ddp_params_and_buffers_to_ignore(self) -> list[str]:
        """Buffers follow from the configuration, and torchrun cannot send their 16-bit integers."""
        return [name for name, _ in self.named_buffers()]

    def _init_weights(self, module: nn.Module) -> None:
        # Keep torch's initialisation, which transformers would replace with one made for its own layers.
        if hasattr(module, "reset_parameters"):
            module.reset_parameters()  # type: ignore[operator]


def _write_graphs(folder: Path) -> None:
    """Whatever goes wrong here, a finished model is already saved."""
    try:
        from hf_mrl.runtime.export import export

        checkpoints.replace_file(folder / checkpoints.GRAPHS, export(folder))
    except Exception as error:
        advice = f"it runs with backend='torch', and `hf-mrl convert {folder}` tries again"
        getLogger(__name__).warning("%s is saved without its graphs (%r); %s", folder, error, advice)


def _open(repository: str, options: Mapping[str, Any]) -> str:
    is_public = options.get("private") is False
    return open_repository(repository, public=is_public, token=options.get("token")).repo_id


def _unmet_expectation(name: str, value: Any, default: Any) -> str | None:
    if name in _FRACTIONS:
        is_met, expected = isinstance(value, int | float) and 0 <= value < 1, "a number from 0 to below 1"
    elif isinstance(default, bool):
        is_met, expected = isinstance(value, bool), "true or false"
    elif isinstance(default, int):
        is_met, expected = _is_count(value, min(default, 1)), f"a whole number from {min(default, 1)} up"
    elif isinstance(default, float):
        is_met, expected = isinstance(value, int | float), "a number"
    elif isinstance(default, list):
        is_met = isinstance(value, list) and all(_is_count(each, 1) for each in value)
        expected = f"a list of whole numbers, such as {default}"
    else:
        is_met, expected = default is None or isinstance(value, type(default)), f"like {default!r}"
    return None if is_met else expected


def _is_count(value: Any, least: int) -> bool:
    return type(value) is int and value >= least


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    """The weights load in a moment, and a bar would end up in every command's log."""
    hook = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)


def _check_weights(report: dict[str, Any], folder: Path) -> None:
    for key in ("missing_keys", "unexpected_keys", "mismatched_keys"):
        if names := sorted(each if isinstance(each, str) else each[0] for each in report[key]):
            raise CheckpointError(
                f"{folder}: {checkpoints.WEIGHTS} does not fit the configuration: "
                f"{len(names)} {key.removesuffix('_keys')} weights, such as {names[0]}"
            )
