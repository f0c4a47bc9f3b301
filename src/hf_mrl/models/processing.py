"""What the processors of every architecture hold, and how they are saved."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

from hf_mrl import checkpoints
from hf_mrl.checkpoints.locating import hub_options, model_path, read_settings
from hf_mrl.errors import CheckpointError, HfMrlError, needing_transformers
from hf_mrl.models.predictions import Calibration
from hf_mrl.text.splitter import Splitter


class WithoutCopiedSource:
    """A base of our configurations, models and processors, whose code stays in this package."""

    @classmethod
    def register_for_auto_class(cls, *_: Any, **__: Any) -> None:
        """transformers calls this after `trust_remote_code`, to copy our source into every checkpoint."""


class MrlProcessor(WithoutCopiedSource, ABC):
    """Turns text into arrays and scores into words, without torch.

    `about` describes the checkpoint, under the keys name, version, scheme (the one that it answers in) and
    licence. Training adds what a card needs: base, sources, dev and training.
    """

    model_type: ClassVar[str]
    # The constructor's keywords that are attributes too, and that JSON holds as they are.
    saved_as_is: ClassVar[tuple[str, ...]] = ()
    subwords: Any = None
    schemes: Sequence[str] = ()

    def __init__(self, splitter: Splitter) -> None:
        self.splitter, self.normalizer = splitter, splitter.normalizer
        self.calibration = Calibration()
        self.about: dict[str, Any] = {}

    def __call__(self, text: str | Sequence[str], *, return_tensors: str | None = None, **_: Any) -> Any:
        """The keywords for `model(**inputs)`. The model splits a text itself, so they are its characters.

        Args:
            text: One text, or a list of them. They are always padded, and never truncated.
            return_tensors: "pt" or "np"; by default, lists.

        Returns:
            `input_ids`, which are code points, and `attention_mask`. Both are (texts, characters).
        """
        texts = [text] if isinstance(text, str) else text
        if not isinstance(texts, Sequence) or not all(isinstance(each, str) for each in texts):
            raise HfMrlError(f"expected a string or a list of strings, not {text!r:.60}")
        with needing_transformers("calling a processor"):
            from transformers import BatchEncoding
        width = max(map(len, texts), default=0)
        ids = [list(map(ord, each.ljust(width, "\0"))) for each in texts]
        mask = [[1] * len(each) + [0] * (width - len(each)) for each in texts]
        return BatchEncoding({"input_ids": ids, "attention_mask": mask}, tensor_type=return_tensors)

    def answering(self, *, scheme: int = 0) -> Self:
        """One that answers in this one of its `schemes`, if it has several."""
        return self

    @property
    @abstractmethod
    def fields(self) -> tuple[str, ...]:
        """The fields of a word that the model fills."""

    @abstractmethod
    def save_vocabulary(self, folder: Path) -> dict[str, Any]:
        """What was learned besides `saved_as_is`, as JSON. Anything else goes into files in `folder`."""

    @classmethod
    @abstractmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: Path) -> Self: ...

    @classmethod
    def restore(cls, vocabulary: dict[str, Any], splitter: Splitter, **parts: Any) -> Self:
        """A processor of what the vocabulary has `saved_as_is`, and of the `parts` made from the rest."""
        return cls(splitter, **{name: vocabulary[name] for name in cls.saved_as_is}, **parts)

    @abstractmethod
    def model_sizes(self) -> dict[str, Any]:
        """The arguments of the model's configuration that follow from the vocabularies."""

    def check_sizes(self, config: Mapping[str, Any], folder: Path) -> None:
        """Refuse vocabularies that are not those of the model that `config` describes."""
        for name, size in self.model_sizes().items():
            if config.get(name, size) != size:
                raise CheckpointError(
                    f"{folder}: {checkpoints.VOCABULARY} belongs to another model: they differ in {name}"
                )

    def settings(self) -> dict[str, Any]:
        return {
            "processor_class": type(self).__name__,
            "format_version": checkpoints.FORMAT_VERSION,
            "language": self.normalizer.language,
            "fields": self.fields,
            "schemes": self.schemes,
            "calibration": asdict(self.calibration),
            "about": self.about,
        }

    def check_replaceable(self, folder: str | PathLike[str]) -> None:
        checkpoints.check_replaceable(folder, tokenizer=self.subwords is not None)

    def save_pretrained(self, folder: str | PathLike[str], **_: Any) -> None:
        self.check_replaceable(folder)
        auto_map = {"AutoProcessor": checkpoints.write_remote_code(folder, self.model_type)["AutoProcessor"]}
        settings = self.settings() | {"auto_map": auto_map}
        checkpoints.write_json(folder, checkpoints.PROCESSOR, settings, indent=True)
        vocabulary = {"splitter": self.splitter.to_dict(), **self.save_vocabulary(Path(folder))}
        vocabulary |= {name: getattr(self, name) for name in self.saved_as_is}
        checkpoints.write_json(folder, checkpoints.VOCABULARY, vocabulary)

    @classmethod
    def from_pretrained(cls, name: str | PathLike[str], **options: Any) -> Self:
        """From a shipped name, a folder or a Hub id, with the keywords of transformers."""
        located = model_path(name, **hub_options(options))
        folder, settings = Path(located), read_settings(located)
        if (found := settings.get("processor_class")) != cls.__name__:
            raise CheckpointError(f"{name}: this checkpoint needs {found}, not {cls.__name__}")
        vocabulary = checkpoints.read_json(folder, checkpoints.VOCABULARY)
        try:
            processor = cls.load_vocabulary(vocabulary, Splitter.from_dict(vocabulary["splitter"]), folder)
            processor.calibration = Calibration(**settings["calibration"])
            processor.about = settings["about"]
        except (HfMrlError, ImportError):
            raise
        except Exception as error:  # A damaged tokenizer raises no narrower kind.
            raise CheckpointError(f"{folder}: the checkpoint is damaged: {error!r}") from error
        scheme = processor.about.get("scheme")
        if scheme in processor.schemes[1:]:
            return processor.answering(scheme=processor.schemes.index(scheme))
        return processor
