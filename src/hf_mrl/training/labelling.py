"""Teachers label raw text for a student, in shards that a stopped run keeps."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex
from tqdm import tqdm

from hf_mrl.errors import HfMrlError
from hf_mrl.formats.conllu import write_conllu
from hf_mrl.formats.textfile import read_lines, read_text, uncompressed_name, write_atomically
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.entity_corpora import Named
from hf_mrl.training.treebank import is_entity_corpus, read_sentences

SHARD_TOKENS = 100_000

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_JSON_STRING = regex.compile(r'"(?:[^"\\\n]|\\["\\/bfnrtu])*"')
_SHARED_RUN = 8
_HEADING = "Model-labelled text."


class HeldOut:
    """Knows dev and test sentences whatever their case, marks and punctuation, and any eight words of one
    in a row, since raw text may be cut into other sentences than the treebank's."""

    def __init__(self, paths: Iterable[Path], normalizer: Normalizer, *, encoding: str = "utf-8") -> None:
        self.normalizer = normalizer
        texts = (text for path in paths for text in read_texts(path, encoding))
        splitter = Splitter(normalizer)
        pieces = (each for text in texts for each in ([text], *(s.tokens for s in splitter.split(text))))
        self._runs = {run for each in pieces for run in _runs(self.words(each))}

    def words(self, tokens: Sequence[str]) -> tuple[str, ...]:
        return tuple(_WORD.findall(self.normalizer.lower(" ".join(self.normalizer.normalize_all(tokens)))))

    def holds(self, words: tuple[str, ...]) -> bool:
        return not self._runs.isdisjoint(_runs(words))


def read_texts(path: Path, encoding: str) -> Iterator[str]:
    """The sentences of a treebank or an entity corpus, the strings of JSON, or else the lines."""
    kind = Path(uncompressed_name(path.name)).suffix.lower()
    if kind in (".json", ".jsonl"):
        yield from map(json.loads, _JSON_STRING.findall(read_text(path, encoding=encoding)))
    elif kind == ".txt" and not is_entity_corpus(path, encoding):
        yield from (line for _, line in read_lines(path, encoding=encoding))
    else:
        for each in read_sentences(path, encoding=encoding):
            yield each.text if isinstance(each, Named) else " ".join(token.text for token in each.tokens)


def _runs(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (words[start : start + _SHARED_RUN] for start in range(max(len(words) - _SHARED_RUN, 0) + 1))


@dataclass(kw_only=True)
class RawText:
    """Files of one paragraph a line. A sentence needs a word seen under `novelty` times so far."""

    paths: Sequence[Path]
    held_out: Sequence[Path]
    novelty: int = 20
    encoding: str = "utf-8"

    def sentences(self, splitter: Splitter) -> Iterator[list[str]]:
        held_out = HeldOut(self.held_out, splitter.normalizer, encoding=self.encoding)
        seen: Counter[str] = Counter()
        for path in self.paths:
            for _, line in read_lines(path, encoding=self.encoding):
                for sentence in splitter.split(line):
                    words = held_out.words(sentence.tokens)
                    if any(seen[word] < self.novelty for word in words) and not held_out.holds(words):
                        seen.update(words)
                        yield sentence.tokens


def label_text(teachers: Sequence[Analyzer], text: RawText, folder: Path) -> list[Path]:
    """The model-labelled CoNLL-U shards in `folder`, made where they are missing.

    The teachers take the shards in turn, which shows a student their average at the cost of one.
    """
    if len({(teacher.info.language, teacher.info.fields) for teacher in teachers}) > 1:
        raise HfMrlError("the teachers must have the same language and fields")
    _claim(folder, teachers, text)
    shards = []
    for number, sentences in enumerate(
        tqdm(_shards(text.sentences(teachers[0].splitter)), disable=None, unit="shard")
    ):
        shards.append(folder / f"{number:05}.conllu.gz")
        if not shards[-1].exists():
            teacher = teachers[number % len(teachers)]
            write_conllu([teacher.tokens(sentences, id=f"model-labelled-{number}")], shards[-1])
    return shards


def _shards(sentences: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    shard: list[list[str]] = []
    size = 0
    for sentence in sentences:
        shard.append(sentence)
        size += len(sentence)
        if size >= SHARD_TOKENS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _claim(folder: Path, teachers: Sequence[Analyzer], text: RawText) -> None:
    """Record what the shards are made from, and refuse to mix them with shards made from anything else."""
    lines = [_HEADING, f"novelty {text.novelty}"]
    lines += [f"teacher {teacher.info.stamp}" for teacher in teachers]
    for role, paths in (("text", text.paths), ("without", text.held_out)):
        lines += [f"{role} {path.name} {_digest(path)}" for path in paths]
    origin, record = "\n".join(lines) + "\n", folder / "origin.txt"
    is_ours = record.is_file() and record.read_bytes().startswith(_HEADING.encode())
    if not is_ours and (theirs := [*folder.glob(record.name), *folder.glob("[0-9]" * 5 + ".conllu.gz")]):
        raise HfMrlError(f"{min(theirs)} is not part of an hf_mrl run; choose another --labelled-dir")
    if is_ours and read_text(record) != origin:
        raise HfMrlError(
            f"{folder} holds labels from other teachers or text (see {record.name}); "
            "choose another --labelled-dir"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with write_atomically(record) as file:
        file.write(origin)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
