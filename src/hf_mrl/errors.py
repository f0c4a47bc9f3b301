"""The errors that bad input raises. The command line prints each as one line."""

from os import PathLike


class HfMrlError(ValueError):
    """Something that the caller can put right."""


class FileError(HfMrlError):
    """A file that is missing, unreadable or malformed."""

    def __init__(self, path: str | PathLike[str], line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = str(path), line, cause

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class CheckpointError(HfMrlError):
    """A model that is unknown, damaged, too new or of the wrong kind."""
