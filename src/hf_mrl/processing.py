"""What the processors of every architecture hold, and how they are saved."""

from abc import ABC, abstractmethod
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Self

from hf_mrl import checkpoints
from hf_mrl.calibration import Calibration
from hf_mrl.errors import CheckpointError
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter


class MrlProcessor(ABC):
    """Turns text into arrays and scores into words, without torch.

    `about` describes the checkpoint, under the keys name, version, scheme and licence.
    """

    def __init__(self, splitter: Splitter) -> None:
        self.splitter = splitter
        self.calibration = Calibration()
        self.about: dict[str, Any] = {}

    @property
    def normalizer(self) -> Normalizer:
        return self.splitter.normalizer

    @property
    @abstractmethod
    def fields(self) -> tuple[str, ...]:
        """The fields of a word that the model fills."""

    @abstractmethod
    def save_vocabulary(self, folder: Path) -> dict[str, Any]:
        """What was learned from the training data, as JSON. Anything else goes into files in `folder`."""

    @classmethod
    @abstractmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: Path) -> Self: ...

    def save_pretrained(self, folder: str | PathLike[str], **_: Any) -> None:
        settings = {
            "processor_class": type(self).__name__,
            "format_version": checkpoints.FORMAT_VERSION,
            "language": self.normalizer.language,
            "fields": self.fields,
            "calibration": asdict(self.calibration),
            "about": self.about,
        }
        checkpoints.write_json(folder, checkpoints.PROCESSOR, settings, indent=True)
        vocabulary = {"splitter": self.splitter.to_dict(), **self.save_vocabulary(Path(folder))}
        checkpoints.write_json(folder, checkpoints.VOCABULARY, vocabulary)

    @classmethod
    def from_pretrained(cls, folder: str | PathLike[str]) -> Self:
        settings = checkpoints.read_json(folder, checkpoints.PROCESSOR)
        if (found := settings.get("processor_class")) != cls.__name__:
            raise CheckpointError(f"{folder}: this checkpoint needs {found}, not {cls.__name__}")
        vocabulary = checkpoints.read_json(folder, checkpoints.VOCABULARY)
        try:
            processor = cls.load_vocabulary(
                vocabulary, Splitter.from_dict(vocabulary["splitter"]), Path(folder)
            )
            processor.calibration = Calibration(**settings["calibration"])
            processor.about = settings["about"]
        except (KeyError, TypeError) as error:
            raise CheckpointError(f"{folder}: the checkpoint is damaged: {error!r}") from error
        return processor
