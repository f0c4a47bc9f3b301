"""Pretrained word vectors, in fastText's two formats. word2vec's text format is the same as its .vec."""

import struct
from collections.abc import Container
from pathlib import Path

import numpy as np

from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.nn.ragged import Array
from hf_mrl.text.token_kinds import is_private

# Files list the commonest words first. A checkpoint keeps these, and any later word that training needs.
MOST_VECTORS = 100_000


def read_word_vectors(path: PathLike, needed: Container[str]) -> tuple[list[str], Array]:
    """The words, and their vectors as (words, size). The line that gives the two counts is optional."""
    name = display_name(path)
    if ".bin" in name[-7:]:
        return _read_binary(path, needed)
    vectors: dict[str, Array] = {}
    size = 0
    for number, line in read_lines(path):
        word, _, values = line.rstrip().replace("\t", " ").partition(" ")
        is_header = not vectors and word.isdecimal() and values.isdecimal()
        if not word or is_header or is_private(word) or (len(vectors) >= MOST_VECTORS and word not in needed):
            continue
        vector = _parse(values)
        size = size or len(vector)
        if not size or len(vector) != size:
            raise FileError(name, number, f"expected a word and {size or 'its'} numbers, separated by spaces")
        vectors.setdefault(word, vector)
    if not vectors:
        raise FileError(name, None, "there is no vector in it")
    return list(vectors), np.stack(list(vectors.values()))


def _read_binary(path: PathLike, needed: Container[str]) -> tuple[list[str], Array]:
    name = display_name(path)
    try:
        from gensim.models.fasttext import load_facebook_vectors
    except ImportError:
        cause = "fastText's .bin needs gensim: run pip install '.[fasttext]' in hf_mrl's checkout"
        raise FileError(name, None, cause) from None
    try:
        # An absolute path, as gensim would fetch a name that looks like a URL.
        model = load_facebook_vectors(str(Path(path).resolve(strict=True)))
    except (ValueError, AssertionError, NotImplementedError, struct.error, EOFError) as error:
        raise FileError(name, None, f"this is not a whole fastText model: {error}") from None
    words = [word for rank, word in enumerate(model.index_to_key) if rank < MOST_VECTORS or word in needed]
    words = [word for word in words if not is_private(word)]
    return words, model[words]


def _parse(values: str) -> Array:
    """Empty unless every value is a finite number."""
    try:
        return np.asarray_chkfinite(values.split(), np.float32)
    except ValueError:
        return np.empty(0, np.float32)
