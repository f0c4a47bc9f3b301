"""Loading, saving and pushing a torch model as a whole checkpoint."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from logging import getLogger
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import torch
from huggingface_hub import HfApi, ModelCard
from safetensors import SafetensorError
from transformers import (
    PreTrainedModel,
)
from transformers.utils import logging

from hf_mrl import checkpoints
from hf_mrl.checkpoints import ModelInfo
from hf_mrl.checkpoints.cards import has_own_card, pushed_card
from hf_mrl.checkpoints.graphs import is_exportable
from hf_mrl.checkpoints.locating import hub_options, model_path
from hf_mrl.checkpoints.staging import stage_model
from hf_mrl.checkpoints.uploads import open_repository, pushing
from hf_mrl.checkpoints.weights import expand, is_compact, make_compact, read_weights
from hf_mrl.errors import CheckpointError
from hf_mrl.models.processing import MrlProcessor, WithoutCopiedSource
from hf_mrl.runtime.integer_layers import highest_levels

_PUSH_OPTIONS = ("commit_message", "commit_description", "create_pr", "private", "revision", "tags", "token")


class StoredModel(WithoutCopiedSource, PreTrainedModel):
    """The weights mean nothing without their vocabularies, so `processor` is loaded and saved with them."""

    config_class: Any
    processor_class: ClassVar[type[MrlProcessor]]
    processor: Any = None
    _content_hash = "unsaved"
    _is_compact = False

    def _info(self) -> ModelInfo:
        if self.processor is None:
            raise CheckpointError("this model has no vocabularies: set model.processor to its processor")
        return ModelInfo.of(self.processor.settings(), self.config.model_type, self._content_hash)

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
        info, api = self._info(), HfApi(token=token)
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


def _write_graphs(folder: Path) -> None:
    """Whatever goes wrong here, a finished model is already saved."""
    try:
        from hf_mrl.runtime.export import export

        checkpoints.replace_file(folder / checkpoints.GRAPHS, export(folder))
    except Exception as error:
        advice = f"it runs with backend='torch', and `hf-mrl convert {folder}` tries again"
        getLogger(__name__).warning("%s is saved without its graphs (%r); %s", folder, error, advice)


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
