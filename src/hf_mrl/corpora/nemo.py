"""The NEMO corpus of Hebrew named entities (Bareket and Tsarfaty 2021)."""

import glob
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from datasets import Features, List, Value

from hf_mrl.corpora.building import Corpus, CorpusOptions, Row, Splits, find_files, load_corpus
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.mentions import LabelledSentence, read_bmes

_REPOSITORY = "OnlpLab/NEMO-Corpus"
_COMMIT = "724e80ca7a53ff2cea11fe3e22456fda0ca4dfef"
_SCHEMES = ("ud", "spmrl")
_WORDS, _TOKENS = "morph_", "token-multi_"
_STRING = Value("string")
NEMO_FEATURES = Features(
    {"tokens": List({"text": _STRING, "words": List({"form": _STRING, "label": _STRING})})}
)


def load_nemo(scheme: str = "ud", **options: Any) -> Splits:
    """Tokens, their words and each word's BIOSE label, on "ud" or "spmrl" words; a sentence a row.

    A split is a `morph_*` file and the `token-multi_*` file beside it; `data_files` names the first.
    The other options are those of `hf_mrl.corpora.building.CorpusOptions`.
    """
    if scheme not in _SCHEMES:
        raise HfMrlError(f"unknown NEMO scheme {scheme!r}; choose ud or spmrl")
    source = CorpusOptions(**options)
    # Both schemes' files have the same names, so only the folder can tell them apart.
    if (folder := Path(source.data_dir or "").name) in _SCHEMES and folder != scheme:
        raise HfMrlError(f"data_dir holds the {folder} scheme; ask for it with load_nemo({folder!r}, ...)")
    corpus = Corpus(
        name=f"NEMO on {scheme.upper()} words",
        features=NEMO_FEATURES,
        read=_rows,
        locate=lambda split: _locate(scheme, f"gold_{split}.bmes", source),
        companions=_tokens_beside,
        expected=f"{_WORDS}gold_{{split}}.bmes and {_TOKENS}gold_{{split}}.bmes",
    )
    return load_corpus(corpus, source)


def _locate(scheme: str, name: str, source: CorpusOptions) -> list[Path]:
    folder = f"data/{scheme}/gold"
    if source.data_dir is not None:
        files = find_files(source.data_dir, [scheme, f"{scheme}/gold", folder, "gold", "."], _WORDS + name)
        return files and [*files, *_tokens_beside(files[0])]
    fetched = [
        source.fetch_file(_REPOSITORY, _COMMIT, f"{folder}/{kind}{name}") for kind in (_WORDS, _TOKENS)
    ]
    return list(filter(None, fetched)) if all(fetched) else []


def _tokens_beside(path: Path) -> list[Path]:
    name = path.name.partition(".bmes")[0].replace(_WORDS, _TOKENS) + ".bmes"
    files = find_files(path.parent, ["."], glob.escape(name)) if _WORDS in path.name else []
    if not files:
        raise FileError(path, None, f"expected a {_WORDS}* file with its {_TOKENS}* file beside it")
    return files


def _rows(paths: Sequence[Path], encoding: str) -> Iterator[Row]:
    for words, tokens in zip_longest(*(read_bmes(path, encoding=encoding) for path in paths)):
        if words is None or tokens is None:
            longer, shorter = paths if words else reversed(paths)
            raise FileError(longer, (words or tokens).line, f"{shorter} ends before this sentence")
        labels = [label for _, joined in tokens.items for label in joined.split("^")]
        if labels != [label for _, label in words.items]:
            raise FileError(
                paths[1], tokens.line, f"this sentence's labels differ from {paths[0]}:{words.line}"
            )
        yield {"tokens": _grouped(words, tokens)}


def _grouped(words: LabelledSentence, tokens: LabelledSentence) -> list[Row]:
    """A token has as many words as labels."""
    rest = ({"form": form, "label": label} for form, label in words.items)
    return [
        {"text": text, "words": list(islice(rest, labels.count("^") + 1))} for text, labels in tokens.items
    ]
