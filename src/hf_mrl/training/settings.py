"""The settings of a training run, as the commands offer them. Reading them needs no torch."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hf_mrl.languages import language_code, language_of_file


@dataclass(kw_only=True)
class RunSettings:
    """Where None stands, the architecture chooses from the size of the data."""

    out: Path
    epochs: float | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    encoder_learning_rate: float = 4e-5
    weight_decay: float = 0.05
    minutes: float | None = None
    evaluations: int = 10
    seed: int = 1
    device: str | None = None
    bf16: bool = False
    workers: int = 0
    resume: bool = False
    overwrite: bool = False
    push: str | None = None
    public: bool = False
    language: str | None = None
    name: str | None = None
    scheme: str | None = None
    licence: str | None = None

    def __post_init__(self) -> None:
        if self.language is not None:
            self.language = language_code(self.language)

    def stated_language(self, treebanks: Iterable[Path]) -> str | None:
        """The one that was given, or else that of the first file with a name of UD's."""
        return self.language or next(filter(None, map(language_of_file, treebanks)), None)
