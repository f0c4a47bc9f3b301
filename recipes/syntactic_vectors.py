"""Small word vectors from raw text, which say what stands on each side of a word and which prefixes it takes.

python recipes/syntactic_vectors.py he.vec text/he/* --language he
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hf_mrl.formats.textfile import read_lines
from hf_mrl.text.normalizer import Normalizer

TOKEN = re.compile(r"\w+(?:['\"]\w+)*|\S")
PREFIXES = {"he": ["ה", "ו", "ב", "ל", "מ", "ש", "כ", "וה", "שה", "מה", "וב", "ול", "שב", "של", "כש", "וש"]}
FAMILIAR_NEIGHBOURS = 300
CONTEXTS = 1000


def readings(token: str, prefixes: Sequence[str], counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Every (prefix, word) that the token may be."""
    yield "", token
    for prefix in prefixes:
        if token.startswith(prefix) and len(rest := token[len(prefix) :]) > 1 and rest in counts:
            yield prefix, rest


def count_contexts(tokens: Sequence[str], prefixes: Sequence[str]) -> Counter[tuple[str, str]]:
    counts = Counter(tokens)
    familiar = dict(counts.most_common(FAMILIAR_NEIGHBOURS))
    cues = {each: [each] if each in familiar else [f"{each[0]}…", f"…{each[-2:]}"] for each in counts}
    split = {each: list(readings(each, prefixes, counts)) for each in counts if each.isalpha()}
    pairs: Counter[tuple[str, str]] = Counter()
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        for prefix, word in split.get(token, ()):
            left = [f"prefix {prefix}"] if prefix else [f"left {cue}" for cue in cues[before]]
            right = [f"right {prefix[-1:] == 'ה'} {cue}" for cue in cues[after]]
            pairs.update((word, context) for context in left + right)
    return pairs


def embed(pairs: Counter[tuple[str, str]], most_words: int, size: int) -> tuple[list[str], np.ndarray]:
    """The principal components of the roots of each word's shares of its contexts."""
    totals: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for word, context in pairs:
        totals[0][word] += 1
        totals[1][context] += 1
    rows, columns = (
        {name: index for index, (name, _) in enumerate(each.most_common(limit))}
        for each, limit in zip(totals, (most_words, CONTEXTS), strict=True)
    )
    matrix = np.zeros((len(rows), len(columns)), np.float32)
    for (word, context), count in pairs.items():
        if word in rows and context in columns:
            matrix[rows[word], columns[context]] = count
    matrix = np.sqrt(matrix / matrix.sum(axis=1, keepdims=True).clip(min=1))
    matrix -= matrix.mean(axis=0)
    variances, axes = np.linalg.eigh(matrix.T @ matrix)
    vectors = matrix @ axes[:, -size:] / variances[-size:] ** 0.25
    return list(rows), vectors * 0.7 / vectors.std()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("texts", nargs="+")
    parser.add_argument("--language", required=True)
    parser.add_argument("--words", type=int, default=22_000)
    parser.add_argument("--size", type=int, default=20)
    args = parser.parse_args()
    lower = Normalizer(args.language).lower
    lines = (line for path in args.texts for _, line in read_lines(path))
    tokens = [token for line in lines for token in TOKEN.findall(lower(line))]
    words, vectors = embed(count_contexts(tokens, PREFIXES.get(args.language, [])), args.words, args.size)
    with args.out.open("w", encoding="utf-8") as file:
        for word, vector in zip(words, vectors, strict=True):
            print(word, *(f"{value:.2f}" for value in vector), file=file)


if __name__ == "__main__":
    main()
