"""What outside analysers say of a token, as hashed features on its characters."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from hf_mrl.heads.edits import COPY, rewriting_edits
from hf_mrl.lattices.analysers import open_analyser
from hf_mrl.lattices.lattice import Path
from hf_mrl.nn.ragged import Array, Arrays, BoundedCache, lengths_of, starts_of
from hf_mrl.text.alignment import word_spans

HINT_BUCKETS = 2**15

_LONGEST_CLITICS = 4
_MOST_CACHED = 400_000


class Hints:
    """Looks up each token, what is left of it without its first letters, and each of its beginnings.

    A lexicon lists no token with clitics, so the parts are what tells the model where a known word lies.
    """

    def __init__(self, analysers: Sequence[str]) -> None:
        self.names = list(analysers)
        self._analysers = [open_analyser(name) for name in analysers]
        self._cache: BoundedCache[str, Array] = BoundedCache(_MOST_CACHED)

    def encode(self, tokens: Sequence[str]) -> Arrays:
        """`hints`, (features, 2): a character's index, and a feature's bucket."""
        found = self._cache.fetch(tokens, lambda places: self._describe([tokens[each] for each in places]))
        hints = np.concatenate(found).astype(np.int64)
        hints[:, 0] += starts_of(lengths_of(tokens)).repeat(lengths_of(found))
        return {"hints": hints}

    def _describe(self, tokens: Sequence[str]) -> Iterator[Array]:
        queries = list({part for token in tokens for _, _, part in _parts(token)})
        answers = [dict(zip(queries, each.analyse(queries), strict=True)) for each in self._analysers]
        for token in tokens:
            features = {
                (place, bucket)
                for role, anchor, part in _parts(token)
                for source, answer in enumerate(answers)
                for candidate in answer[part]
                for offset, bucket in _features(source, role, part, candidate)
                if (place := anchor + offset) < len(token)
            }
            yield np.array(sorted(features), np.int32).reshape(-1, 2)


def _parts(token: str) -> Iterator[tuple[str, int, str]]:
    yield "whole", 0, token
    for start in range(1, min(_LONGEST_CLITICS + 1, len(token) - 1)):
        yield "rest", start, token[start:]
    for end in range(2, len(token)):
        yield "beginning", 0, token[:end]


@lru_cache(maxsize=200_000)
def _features(source: int, role: str, text: str, candidate: Path) -> list[tuple[int, int]]:
    spans = word_spans(text, [word.form for word in candidate])
    last, main = len(text) - 1, candidate[-1]
    if role == "beginning":
        named = [(last, f"{main.upos} {len(candidate) > 1} {main.lemma == main.form.lower()}")]
    else:
        named = [(last, f"{main.upos} {main.feats}")]
        for word, (start, end) in zip(candidate, spans, strict=True):
            named += [(start, f"starts {word.upos} {end == len(text)}"), (last, f"has {word.upos}")]
            named += [(start, f"{word.upos} {feature}") for feature in (word.feats or "").split("|")]
            if word.lemma and start < end:
                edits = rewriting_edits(text[start:end].lower(), word.lemma.lower())
                named += [
                    (place, f"lemma {word.upos} {edit.before} {bool(edit.drops)} {edit.after}")
                    for place, edit in enumerate(edits, start)
                    if edit != COPY
                ]
    return [(place, crc32(f"{source} {role} {name}".encode()) % HINT_BUCKETS) for place, name in named]
