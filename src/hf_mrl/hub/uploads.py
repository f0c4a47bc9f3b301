"""Uploads whose failures are our own one-line errors."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub.errors import HTTPError

from hf_mrl.errors import HfMrlError
from hf_mrl.locating import hub_cause


@contextmanager
def pushing(repository: object, consolation: str) -> Iterator[None]:
    try:
        yield
    except (HTTPError, OSError, RuntimeError, ValueError) as error:
        raise HfMrlError(f"cannot push to {repository}; {consolation}: {hub_cause(error)}") from error


def copy_files(source: Path, target: Path, names: Iterable[str] | None = None) -> None:
    """Those of `names` that `source` has, in that order; by default, all of its files."""
    target.mkdir(parents=True, exist_ok=True)
    for path in source.iterdir() if names is None else map(source.joinpath, names):
        if path.is_file():
            shutil.copyfile(path, target / path.name)
