"""The base of every configuration, which checks its options."""

from collections.abc import Collection, Mapping
from dataclasses import MISSING, fields
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from transformers import (
    PreTrainedConfig,
)

from hf_mrl import checkpoints
from hf_mrl.checkpoints.uploads import open_repository
from hf_mrl.errors import HfMrlError
from hf_mrl.models.processing import WithoutCopiedSource
from hf_mrl.nn.ragged import MARGIN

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
