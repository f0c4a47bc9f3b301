"""The errors that bad input raises. The command line prints each as one line."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

TRANSFORMERS_EXTRA = frozenset(
    ["accelerate", "aiohttp", "datasets", "evaluate", "onnx", "tokenizers", "torch", "transformers"]
)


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


class MissingExtra(HfMrlError, ModuleNotFoundError):
    """A call that needs packages which the plain install leaves out."""


@contextmanager
def needing_transformers(purpose: str) -> Iterator[None]:
    """Turn a failed import of a package of the `transformers` extra into the command that brings them."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in TRANSFORMERS_EXTRA:
            raise
        raise MissingExtra(f"{purpose} needs {error.name}: run {install_command('transformers')}") from None


def install_command(extra: str) -> str:
    """It names the wheel, folder or git URL that we were installed from, as no package index has us."""
    from importlib.metadata import distributions

    record = next((each.read_text("direct_url.json") for each in distributions(name="hf-mrl")), None)
    source = json.loads(record or "{}")
    if not source or source.get("dir_info", {}).get("editable"):
        return f"""pip install {"-e " * bool(source)}".[{extra}]" in hf_mrl's checkout"""
    url = f"git+{source['url']}@{source['vcs_info']['commit_id']}" if "vcs_info" in source else source["url"]
    return f'pip install "hf-mrl[{extra}] @ {url}"'
