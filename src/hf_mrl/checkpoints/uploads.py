"""Uploads whose failures are our own one-line errors."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import HfApi, RepoUrl
from huggingface_hub.errors import HTTPError

from hf_mrl.checkpoints.locating import hub_cause
from hf_mrl.errors import HfMrlError


@contextmanager
def pushing(repository: object, consolation: str) -> Iterator[None]:
    try:
        yield
    except (HTTPError, OSError, RuntimeError, ValueError) as error:
        raise HfMrlError(f"cannot push to {repository}; {consolation}: {hub_cause(error)}") from error


def open_repository(
    repository: str, *, kind: str = "model", public: bool, token: str | bool | None = None
) -> RepoUrl:
    """Make the repository if it is new. One that anybody can read is refused unless `public` is set."""
    # A Gradio Space needs a paid account, and `evaluate` only downloads a Space's script.
    api, sdk = HfApi(token=token), "static" if kind == "space" else None
    with pushing(repository, "nothing was uploaded"):
        url = api.create_repo(repository, repo_type=kind, private=not public, exist_ok=True, space_sdk=sdk)
        is_allowed = public or api.repo_info(url.repo_id, repo_type=kind).private
    if not is_allowed:
        raise HfMrlError(
            f"{url.repo_id} is public, so nothing was uploaded; choose another repository, or allow it with "
            "--public (in Python, private=False or hub_private_repo=False)"
        )
    return url


def copy_files(source: Path, target: Path, names: Iterable[str] | None = None) -> None:
    """Those of `names` that `source` has, in that order; by default, all of its files."""
    target.mkdir(parents=True, exist_ok=True)
    for path in source.iterdir() if names is None else map(source.joinpath, names):
        if path.is_file():
            shutil.copyfile(path, target / path.name)
