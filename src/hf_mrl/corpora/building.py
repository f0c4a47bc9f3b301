"""Finding or downloading a corpus's files, and building a `DatasetDict` of them."""

import hashlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeAlias

import datasets
from aiohttp import ClientError, ClientTimeout
from datasets import Dataset, DatasetDict, Features, IterableDataset, IterableDatasetDict, NamedSplit
from datasets.exceptions import DatasetGenerationError

from hf_mrl import __version__
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.textfile import PathLike

Row = dict[str, Any]
RowReader = Callable[[Sequence[Path], str], Iterator[Row]]
Splits: TypeAlias = DatasetDict | Dataset | IterableDatasetDict | IterableDataset

FILE_SPLITS = {"train": "train", "validation": "dev", "test": "test"}
_SUFFIXES = ("", ".gz", ".bz2", ".xz")
_SILENCE_SECONDS = 60
_GITHUB = "https://github.com"


@dataclass(frozen=True, kw_only=True)
class CorpusOptions:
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
    mirror: str = _GITHUB
    revision: str | None = None

    def __post_init__(self) -> None:
        is_local = self.data_dir is not None or self.data_files is not None
        if is_local and (self.revision or self.mirror != _GITHUB):
            raise HfMrlError("mirror and revision are for a download, so they cannot go with local files")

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
        config = datasets.DownloadConfig(cache_dir=cache, use_etag=False, storage_options=storage)
        manager = datasets.DownloadManager(download_config=config)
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


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """`locate` gives the files of train, dev or test, if any. `companions` completes a file named by hand."""

    name: str
    features: Features
    read: RowReader
    locate: Callable[[str], list[Path]]
    expected: str
    companions: Callable[[Path], list[Path]] = lambda path: []
    splits: tuple[str, ...] = tuple(FILE_SPLITS)


def load_corpus(corpus: Corpus, source: CorpusOptions) -> Splits:
    built = {
        name: _build(corpus, source, name, files) for name, files in _split_files(corpus, source).items()
    }
    if source.split:
        return built[_split_name(source.split)]
    return IterableDatasetDict(built) if source.streaming else DatasetDict(built)


def _split_name(name: str) -> str:
    return "validation" if name == "dev" else name


def _split_files(corpus: Corpus, source: CorpusOptions) -> dict[str, list[Path]]:
    given = _given_files(source)
    by_hand_only = source.data_dir is None and source.data_files is not None
    wanted = list(given) if by_hand_only else list(dict.fromkeys([*corpus.splits, *given]))
    if source.split:
        if _split_name(source.split) not in wanted:
            raise HfMrlError(f"unknown split {source.split!r}; choose from {', '.join(wanted)}")
        wanted = [_split_name(source.split)]
    files = {
        name: [given[name], *corpus.companions(given[name])]
        if name in given
        else corpus.locate(FILE_SPLITS[name])
        for name in wanted
    }
    if absent := [name for name in wanted if not files[name]]:
        place = "at its publisher" if source.data_dir is None else f"in {source.data_dir}"
        message = (
            f"{corpus.name} has no {' or '.join(absent)} split {place}. To supply one, put "
            f"{corpus.expected.format(split=FILE_SPLITS[absent[0]])} in the folder named by data_dir=, "
            f"or pass data_files={{{absent[0]!r}: path}}"
        )
        if len(absent) == len(wanted):
            raise HfMrlError(message)
        warnings.warn(message, stacklevel=4)
    return {name: paths for name, paths in files.items() if paths}


def _given_files(source: CorpusOptions) -> dict[str, Path]:
    given = source.data_files or {}
    if not isinstance(given, Mapping):
        given = {source.split or "train": given}
    if any(isinstance(path, list | tuple) for path in given.values()):
        raise HfMrlError('data_files is a file, or one file a split, as in {"train": "a.conllu"}')
    return {_split_name(name): Path(path).expanduser() for name, path in given.items()}


def _build(corpus: Corpus, source: CorpusOptions, name: str, files: list[Path]) -> Dataset | IterableDataset:
    # A list would be taken for shards, and read one item at a time.
    paths = tuple(path.absolute() for path in files)
    digest = " ".join([__version__, *map(file_digest, files)])
    arguments = {"read": corpus.read, "paths": paths, "encoding": source.encoding, "digest": digest}
    options = {"features": corpus.features, "gen_kwargs": arguments, "split": NamedSplit(name)}
    if source.streaming:
        return IterableDataset.from_generator(_rows, **options)
    if next(_rows(corpus.read, paths, source.encoding), None) is None:
        return Dataset.from_dict({column: [] for column in corpus.features}, features=corpus.features)
    try:
        return Dataset.from_generator(_rows, cache_dir=source.cache_dir and str(source.cache_dir), **options)
    except DatasetGenerationError as error:
        raise error.__cause__ if isinstance(error.__cause__, HfMrlError) else error from None


def _rows(read: RowReader, paths: Sequence[Path], encoding: str, digest: str = "") -> Iterator[Row]:
    """`digest` is here for the cache, which is keyed by the arguments and not by what the files hold."""
    yield from read(paths, encoding)


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileError(path, None, (error.strerror or "unreadable").lower()) from None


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
