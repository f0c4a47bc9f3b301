"""A frozen encoder's vectors as a model's input, kept so that each sentence is encoded once."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson

from hf_mrl.errors import FileError
from hf_mrl.nn.ragged import Array, lengths_of
from hf_mrl.nn.subwords import Subwords
from hf_mrl.runtime.backend import Backend

Sentences = Sequence[Sequence[str]]
_SENTENCES_AT_ONCE = 32


class VectorCache:
    """In memory, or in an SQLite file that several runs may share. `encoder` identifies the weights."""

    def __init__(self, encoder: bytes, path: Path | None = None) -> None:
        self._encoder = encoder
        try:
            self._database = sqlite3.connect(path or ":memory:", timeout=600, check_same_thread=False)
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (sentence PRIMARY KEY, vectors)")
        except sqlite3.Error as error:
            raise FileError(str(path), None, f"this cannot serve as a cache of vectors: {error}") from None

    def fetch(self, sentences: Sentences, encode: Callable[[Sentences], list[Array]]) -> list[Array]:
        """Each sentence's vectors, one more than its tokens. `encode` makes those that are missing."""
        keys = [hashlib.sha256(self._encoder + orjson.dumps(list(each))).digest() for each in sentences]
        found = {key: self._read(key) for key in keys}
        missing = {key: each for key, each in zip(keys, sentences, strict=True) if not found[key]}
        order = sorted(missing, key=lambda key: sum(map(len, missing[key])))
        for start in range(0, len(order), _SENTENCES_AT_ONCE):
            some = order[start : start + _SENTENCES_AT_ONCE]
            encoded = encode([missing[key] for key in some])
            rows = [(key, vectors.tobytes()) for key, vectors in zip(some, encoded, strict=True)]
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            found.update(rows)
        return [
            np.frombuffer(found[key], np.float16).reshape(len(each) + 1, -1)
            for key, each in zip(keys, sentences, strict=True)
        ]

    def _read(self, key: bytes) -> bytes:
        row = self._database.execute("SELECT vectors FROM vectors WHERE sentence = ?", (key,)).fetchone()
        return row[0] if row else b""


@dataclass
class EncoderVectors:
    """The model in `backend` must have a `pretrained` encoder."""

    subwords: Subwords
    backend: Backend
    cache: VectorCache | None = None

    def __call__(self, sentences: Sentences) -> list[Array]:
        """Each sentence's own vector, that of [CLS] or else zeros, and then its tokens'."""
        return self.cache.fetch(sentences, self._encode) if self.cache else self._encode(sentences)

    def _encode(self, sentences: Sentences) -> list[Array]:
        lengths = lengths_of(sentences)
        pieces = self.subwords.encode_sentences(sentences)
        owners = pieces["piece_owners"]
        owners += (owners >= 0) * np.arange(1, len(lengths) + 1)[:, None]
        ends = (lengths + 1).cumsum()
        # Where the tokenizer adds no opening piece, the first one stays with its token.
        owners[:, 0] = np.where(owners[:, 0] < 0, ends - lengths - 1, owners[:, 0])
        [vectors] = self.backend.run("pretrained.average", **pieces, tokens=ends[-1:])
        return np.split(vectors.astype(np.float16), ends[:-1])
