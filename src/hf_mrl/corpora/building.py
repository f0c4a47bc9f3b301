"""From a corpus's files to a `DatasetDict`, the same way for every corpus."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from datasets import Dataset, DatasetDict, Features, IterableDataset, IterableDatasetDict, NamedSplit
from datasets.exceptions import DatasetGenerationError

from hf_mrl import __version__
from hf_mrl.corpora.sources import Source
from hf_mrl.errors import FileError, HfMrlError

Row = dict[str, Any]
RowReader = Callable[[Sequence[Path], str], Iterator[Row]]
Splits: TypeAlias = DatasetDict | Dataset | IterableDatasetDict | IterableDataset

FILE_SPLITS = {"train": "train", "validation": "dev", "test": "test"}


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


def load_corpus(corpus: Corpus, source: Source) -> Splits:
    built = {
        name: _build(corpus, source, name, files) for name, files in _split_files(corpus, source).items()
    }
    if source.split:
        return built[_split_name(source.split)]
    return IterableDatasetDict(built) if source.streaming else DatasetDict(built)


def _split_name(name: str) -> str:
    return "validation" if name == "dev" else name


def _split_files(corpus: Corpus, source: Source) -> dict[str, list[Path]]:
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


def _given_files(source: Source) -> dict[str, Path]:
    given = source.data_files or {}
    if not isinstance(given, Mapping):
        given = {source.split or "train": given}
    if any(isinstance(path, list | tuple) for path in given.values()):
        raise HfMrlError('data_files is a file, or one file a split, as in {"train": "a.conllu"}')
    return {_split_name(name): Path(path).expanduser() for name, path in given.items()}


def _build(corpus: Corpus, source: Source, name: str, files: list[Path]) -> Dataset | IterableDataset:
    # A list would be taken for shards, and read one item at a time.
    paths = tuple(path.absolute() for path in files)
    arguments = {"read": corpus.read, "paths": paths, "encoding": source.encoding, "digest": _digest(files)}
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


def _digest(files: Sequence[Path]) -> str:
    return " ".join([__version__, *map(file_digest, files)])


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileError(path, None, (error.strerror or "unreadable").lower()) from None
