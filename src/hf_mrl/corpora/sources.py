"""Where a corpus's files come from: the caller's folder, or the publisher's repository."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from aiohttp import ClientError, ClientTimeout
from datasets import DownloadConfig, DownloadManager

from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.textfile import PathLike

_SUFFIXES = ("", ".gz", ".bz2", ".xz")
_SILENCE_SECONDS = 60


@dataclass(frozen=True, kw_only=True)
class Source:
    """The options that every loader takes.

    data_dir: the folder of the corpus. Without it or `data_files`, the files are downloaded.
    data_files: a file, or {split: file}. These replace or add to the splits in `data_dir`.
    split: give this one split instead of a dict of them.
    streaming: parse as the rows are asked for, and build no Arrow cache.
    mirror: a server with GitHub's paths, to download from instead.
    revision: a tag or commit to download instead of the pinned one.
    """

    data_dir: PathLike | None = None
    data_files: PathLike | Mapping[str, PathLike] | None = None
    split: str | None = None
    streaming: bool = False
    encoding: str = "utf-8"
    cache_dir: PathLike | None = None
    mirror: str = "https://github.com"
    revision: str | None = None

    @property
    def is_local(self) -> bool:
        return self.data_dir is not None or self.data_files is not None

    def fetch_file(self, repository: str, pinned: str, path: str) -> Path | None:
        """One file of a repository, decompressed, or None if it has no such file."""
        return self._fetch(f"{repository}/raw/{self.revision or pinned}/{path}")

    def fetch_repository(self, repository: str, pinned: str) -> Path | None:
        """A folder that holds the repository's folder, or None if there is no such revision."""
        return self._fetch(f"{repository}/archive/{self.revision or pinned}.zip")

    def _fetch(self, path: str) -> Path | None:
        url = f"{self.mirror.rstrip('/')}/{path}"
        cache = None if self.cache_dir is None else Path(self.cache_dir, "downloads")
        # A slow download may take any time. Only a silent server is given up on.
        timeout = ClientTimeout(total=None, sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS)
        storage = {"client_kwargs": {"timeout": timeout}}
        # A pinned file does not change, so a cached one needs no request.
        config = DownloadConfig(cache_dir=cache, use_etag=False, storage_options=storage)
        manager = DownloadManager(download_config=config)
        try:
            return Path(manager.download_and_extract(url))
        except (OSError, EOFError, ClientError) as error:
            # fsspec reports a server that cannot be reached as a missing file too.
            cause = error.__cause__ or error
            missing = getattr(cause, "status", None) == HTTPStatus.NOT_FOUND
            if missing or isinstance(cause, FileNotFoundError):
                return None
            silence = f"the server was silent for {_SILENCE_SECONDS} seconds"
            reason = silence if isinstance(cause, TimeoutError) else str(cause) or type(cause).__name__
            advice = "name a folder that holds the corpus with data_dir= (--data-dir)"
            raise HfMrlError(f"cannot download {url} ({reason}); {advice}") from None


def find_files(folder: PathLike, subfolders: Iterable[str], pattern: str) -> list[Path]:
    """The matches in the first subfolder that has any. Each may be compressed; a plain copy wins."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise FileError(
            folder, None, "no such folder" if not root.exists() else "not a folder; try data_files="
        )
    for subfolder in subfolders:
        found: dict[str, Path] = {}
        for suffix in _SUFFIXES:
            for path in root.glob(f"{subfolder}/{pattern}{suffix}"):
                if not any(part.startswith(".") for part in path.relative_to(root).parts):
                    found.setdefault(str(path).removesuffix(suffix), path)
        if len({path.parent for path in found.values()}) > 1:
            raise FileError(folder, None, f"several of its folders hold {pattern}; name the one to read")
        if found:
            return [found[name] for name in sorted(found)]
    return []
