"""The lattices and lexicons of the CoNLL-UL project (More et al. 2018)."""

import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hf_mrl.corpora.building import Corpus, CorpusOptions, Row, Splits, file_digest, find_files, load_corpus
from hf_mrl.corpora.lattice_rows import ENTRY_FEATURES, LATTICE_FEATURES, lattice_to_row, token_to_row
from hf_mrl.corpora.ud_languages import repository_names
from hf_mrl.errors import HfMrlError
from hf_mrl.lattices import read_lattices, read_lexicon

_ANALYSERS = {"he_htb": "heblex", "tr_imst": "trmorph2", "ar_padt": "calima-star"}
_LEXICONS = {
    "he_htb": "UDLex_Hebrew-Apertium",
    "tr_imst": "UDLex_Turkish-ApertiumMA",
    "ar_padt": "UDLex_Arabic-Apertium-E",
}
# No commit is known to hold all of these, so they are pinned by the SHA-256 of their text instead.
_DIGESTS = {
    "ar_padt-ud-dev.calima-star.conllul": "a8eb3350615c7dd92f3809621db58bb6",
    "he_htb-ud-dev.baseline.conllul": "e048e8d13f9e46a0dd50f935d7bbca69",
    "he_htb-ud-dev.heblex.conllul": "3ded1caef13383a3fee4c325e523c1e3",
    "he_htb-ud-test.heblex.conllul": "70fc6d05f5c3a7ef8dfc0522a4238df9",
    "he_htb-ud-train.heblex.conllul": "9485ab9fd5172727626956dec1e3b35d",
    "tr_imst-ud-dev.trmorph2.conllul": "ff25a57ee51d908f8c1d0666bc249008",
    "tr_imst-ud-test.trmorph2.conllul": "59f3b4c71bb73306e84664afac1c568e",
    "tr_imst-ud-train.trmorph2.conllul": "9b9e2e73723824d0a6726de4446e6ca9",
    "UDLex_Arabic-Apertium-E.conllul": "274555cf1bba84ee047a5c38c3a1c4cc",
    "UDLex_Hebrew-Apertium.conllul": "ecdd8d05c8d6fd0cfdc20c1485a5ab76",
    "UDLex_Turkish-ApertiumMA.conllul": "420d05149962a2981110c5ee5068ab0b",
}


def load_conllul(
    treebank: str = "he_htb", analyser: str | None = None, *, lexicon: bool = False, **options: Any
) -> Splits:
    """An analyser's lattices for a UD 2.2 treebank, a sentence a row.

    `analyser` is as in the files' names: by default heblex, trmorph2 or calima-star, and otherwise baseline.
    With `lexicon`, the treebank's UDLexicon instead: one split, "train", with an entry a row.
    The other options are those of `hf_mrl.corpora.building.CorpusOptions`.
    """
    if lexicon and analyser:
        raise HfMrlError("a lexicon has no analyser; leave out either that or lexicon=True")
    analyser = analyser or _ANALYSERS.get(treebank, "baseline")
    if not re.fullmatch(r"[\w-]+", treebank + analyser):
        example = 'load_conllul("he_htb", "heblex"), or load_conllul(data_files=path) for a file'
        raise HfMrlError(f"expected a treebank and an analyser, as in {example}")
    source = CorpusOptions(**options)
    if lexicon and treebank not in _LEXICONS and source.data_files is None:
        raise HfMrlError(f"lexicons are known for {', '.join(_LEXICONS)}; name any other with data_files=")
    name = f"{_LEXICONS.get(treebank)}.conllul" if lexicon else f"{treebank}-ud-{{split}}.{analyser}.conllul"
    corpus = Corpus(
        name=f"The lexicon of {treebank}" if lexicon else f"{treebank} with {analyser}",
        features=ENTRY_FEATURES if lexicon else LATTICE_FEATURES,
        read=_entry_rows if lexicon else _lattice_rows,
        locate=lambda split: _locate(name.format(split=split), treebank, source),
        expected=name,
        splits=("train",) if lexicon else Corpus.splits,
    )
    return load_corpus(corpus, source)


def _locate(name: str, treebank: str, source: CorpusOptions) -> list[Path]:
    if source.data_dir is not None:
        return find_files(source.data_dir, [".", "*"], name)
    if not (repositories := repository_names(treebank)):
        raise HfMrlError(f"unknown treebank {treebank!r}; they are named like he_htb")
    # CoNLL-UL keeps the names that the treebanks had in UD 2.2.
    path = source.fetch_file(f"conllul/UL_{repositories[-1]}", "HEAD", f"{name}.bz2")
    if path and source.revision is None and not file_digest(path).startswith(_DIGESTS.get(name, "")):
        warnings.warn(f"{name} is not the file that hf_mrl's figures were measured on", stacklevel=6)
    return [path] if path else []


def _lattice_rows(paths: Sequence[Path], encoding: str) -> Iterator[Row]:
    return map(lattice_to_row, read_lattices(paths[0], encoding=encoding))


def _entry_rows(paths: Sequence[Path], encoding: str) -> Iterator[Row]:
    return map(token_to_row, read_lexicon(paths[0], encoding=encoding))
