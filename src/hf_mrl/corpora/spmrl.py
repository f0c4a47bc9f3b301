"""The SPMRL shared tasks' lattices: gold paths or an analyser's ambiguous ones, with the surface tokens."""

import glob
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from datasets import Features, List, Value

from hf_mrl.corpora.building import Corpus, CorpusOptions, Row, Splits, find_files, load_corpus
from hf_mrl.corpora.lattice_rows import GOLD_FEATURES, LATTICE_FEATURES, gold_to_row, lattice_to_row
from hf_mrl.errors import HfMrlError
from hf_mrl.lattices import read_lattices
from hf_mrl.lattices.reader import read_token_lists

_REPOSITORY = "OnlpLab/HebrewResources"
_COMMIT = "6b2868b7129c43a33b385ec7d88b28338ae8f595"
_FOLDER = "HebrewTreebank/hebtb"
_ENDINGS = {"gold": "-gold.lattices", "ambiguous": ".lattices", "tokens": ".tokens"}
_FEATURES = {
    "gold": GOLD_FEATURES,
    "ambiguous": LATTICE_FEATURES,
    "tokens": Features({"tokens": List(Value("string"))}),
}


def load_spmrl(content: str = "gold", *, language: str = "hebrew", **options: Any) -> Splits:
    """The "gold" paths, the "ambiguous" lattices or only the "tokens"; a sentence a row.

    Lattices take their tokens from the file beside them, `NAME.tokens` for `NAME.lattices` and
    `NAME-gold.lattices`. The other options are those of `hf_mrl.corpora.building.CorpusOptions`.
    """
    if content not in _ENDINGS:
        raise HfMrlError(f"unknown SPMRL content {content!r}; choose from {', '.join(_ENDINGS)}")
    source = CorpusOptions(**options)
    if language.lower() not in ("hebrew", "he") and source.data_files is None:
        raise HfMrlError(
            f"only Hebrew can be downloaded: SPMRL's {language} data needs a licence from the shared task's "
            'organisers (spmrl.org). Name your copy with data_files={"train": path, "validation": path}'
        )
    corpus = Corpus(
        name=f"SPMRL {language.capitalize()} ({content})",
        features=_FEATURES[content],
        read=_token_rows if content == "tokens" else partial(_lattice_rows, is_gold=content == "gold"),
        locate=lambda split: _locate(f"{split}_hebtb", _ENDINGS[content], source),
        companions=_tokens_beside,
        expected=f"{{split}}_hebtb{_ENDINGS[content]}",
    )
    return load_corpus(corpus, source)


def _locate(stem: str, ending: str, source: CorpusOptions) -> list[Path]:
    if source.data_dir is not None:
        files = find_files(source.data_dir, [".", "hebtb", _FOLDER], stem + ending)
        return files and [*files, *_tokens_beside(files[0])]
    fetch = partial(source.fetch_file, _REPOSITORY, _COMMIT)
    lattices = fetch(f"{_FOLDER}/{stem}{ending}")
    return list(filter(None, [lattices, lattices and fetch(f"{_FOLDER}/{stem}.tokens")]))


def _tokens_beside(path: Path) -> list[Path]:
    stem = re.sub(r"(-gold)?\.lattices?(\.\w+)?$", "", path.name)
    return find_files(path.parent, ["."], f"{glob.escape(stem)}.tokens")


def _lattice_rows(paths: Sequence[Path], encoding: str, *, is_gold: bool) -> Iterator[Row]:
    lattices = read_lattices(paths[0], tokens=paths[1] if paths[1:] else None, encoding=encoding)
    return map(gold_to_row if is_gold else lattice_to_row, lattices)


def _token_rows(paths: Sequence[Path], encoding: str) -> Iterator[Row]:
    return ({"tokens": tokens} for tokens in read_token_lists(paths[0], encoding=encoding))
