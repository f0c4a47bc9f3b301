"""Universal Dependencies treebanks."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from datasets import Features, List, Value

from hf_mrl.corpora.building import Corpus, CorpusOptions, Row, Splits, find_files, load_corpus
from hf_mrl.corpora.ud_languages import repository_names
from hf_mrl.documents import Document
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.conllu import stream_conllu
from hf_mrl.formats.dicts import sentence_to_dict
from hf_mrl.formats.textfile import PathLike, read_lines

_STRING, _INTEGER = Value("string"), Value("int32")
_SPAN = {"text": _STRING, "start": _INTEGER, "end": _INTEGER}
_COLUMNS = {
    **dict.fromkeys(["form", "lemma", "upos", "xpos", "feats"], _STRING),
    "head": _INTEGER,
    **dict.fromkeys(["deprel", "deps", "misc"], _STRING),
    **_SPAN,
}
_TOKEN = {
    **_SPAN,
    "words": List({"id": _INTEGER, **_COLUMNS}),
    "misc": _STRING,
    "range_columns": List(_STRING),
}
UD_FEATURES = Features(
    {
        "id": _STRING,
        "text": _STRING,
        "comments": List(_STRING),
        "tokens": List(_TOKEN),
        "empty_nodes": List({"id": _STRING, **_COLUMNS}),
    }
)
_CODE = re.compile(r"[a-z]{2,3}_[a-z0-9]+")
_FOLDER = re.compile(r"UD_\w+-\w+")


def load_ud(treebank: str, version: str = "2.5", data_dir: PathLike | None = None, **options: Any) -> Splits:
    """A treebank, named as its files are (`he_htb`) or as its folder is (`UD_Hebrew-HTB`); a sentence a row.

    `data_dir` is a release's folder or the treebank's own. Without it, release `version` is downloaded.
    The other options are those of `hf_mrl.corpora.building.CorpusOptions`.
    """
    source = CorpusOptions(data_dir=data_dir, **options)
    corpus = Corpus(
        name=treebank,
        features=UD_FEATURES,
        read=_rows,
        locate=ud_files(treebank, version, source),
        expected=f"{treebank if _CODE.fullmatch(treebank) else '*'}-ud-{{split}}.conllu",
    )
    return load_corpus(corpus, source)


def ud_files(treebank: str, version: str, source: CorpusOptions) -> Callable[[str], list[Path]]:
    """A function that gives the files of a split, and downloads the treebank first if it must."""
    if not (_CODE.fullmatch(treebank) or _FOLDER.fullmatch(treebank)):
        raise HfMrlError(f"a treebank is named like he_htb or UD_Hebrew-HTB, not {treebank!r}")
    # As a float, release 2.10 would be 2.1.
    if not (isinstance(version, str) and re.fullmatch(r"2\.([2-9]|[1-9][0-9])", version)):
        raise HfMrlError(f'version is a UD release from "2.2" on, as a string, not {version!r}')
    folder = cache(
        lambda: _download(treebank, version, source) if source.data_dir is None else source.data_dir
    )
    return lambda split: _locate(folder(), treebank, split, source)


def stated_licence(path: Path) -> str | None:
    """That in the README beside a treebank's file, as an SPDX id if it is one of Creative Commons'."""
    lines = (line for readme in sorted(path.parent.glob("README*")) for _, line in read_lines(readme))
    named = next((line.partition(":")[2].strip() for line in lines if line.startswith("License:")), None)
    return named.replace(" ", "-") if named and named.startswith("CC") else named


def document_from_row(row: Mapping[str, Any]) -> Document:
    """A row of `load_ud` as a document of one sentence, which `write_conllu` writes as it was read."""
    sentence = {**row, "start": 0, "end": len(row["text"]), "empty_nodes": row["empty_nodes"] or None}
    return Document.from_dict({"text": row["text"], "sentences": [sentence]})


def _download(treebank: str, version: str, source: CorpusOptions) -> Path:
    names = [treebank.removeprefix("UD_")] if _FOLDER.fullmatch(treebank) else repository_names(treebank)
    if not names:
        raise HfMrlError(f"unknown language in {treebank!r}; name the treebank in full, like UD_Hebrew-HTB")
    for name in names:
        if folder := source.fetch_repository(f"UniversalDependencies/UD_{name}", f"r{version}"):
            return folder
    raise HfMrlError(f"UD {version} has no treebank UD_{names[0]}; check the name, or try a later version")


def _locate(folder: PathLike, treebank: str, split: str, source: CorpusOptions) -> list[Path]:
    if source.data_dir is None:
        prefix, subfolders = "*", ["*"]
    elif _CODE.fullmatch(treebank):
        prefix, subfolders = treebank, [".", "*"]
    else:
        prefix, subfolders = "*", ["." if Path(folder).resolve().name == treebank else treebank]
    find = partial(find_files, folder, subfolders)
    # The largest treebanks cut their training file into parts.
    files = find(f"{prefix}-ud-{split}.conllu") or find(f"{prefix}-ud-{split}-*.conllu")
    if files and _is_textless(files[0], source.encoding):
        message = (
            f"{files[0].name} has _ for every word: this treebank's text needs a licence of its own. "
            "Merge the text in as its README says, and name that folder with data_dir="
        )
        warnings.warn(message, stacklevel=6)
    return files


def _is_textless(path: Path, encoding: str) -> bool:
    sample = islice(stream_conllu(path, encoding=encoding), 5)
    return {word.form for document in sample for word in document.words} == {"_"}


def _rows(paths: Sequence[Path], encoding: str) -> Iterator[Row]:
    for path in paths:
        for document in stream_conllu(path, encoding=encoding):
            fields = {"text": document.text, "empty_nodes": [], **sentence_to_dict(document.sentences[0])}
            words = (word for token in fields["tokens"] for word in token["words"])
            for number, word in enumerate(words, 1):
                word["id"] = number
            yield {column: fields[column] for column in UD_FEATURES}
