"""A treebank: its sentences, what they annotate, and what a model that learns from them should know."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, replace
from itertools import groupby, pairwise, zip_longest
from pathlib import Path
from typing import Any, Self

from hf_mrl.documents import Document, Sentence, Token, Word
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.conllu import parse_conllu
from hf_mrl.formats.mentions import KEY
from hf_mrl.formats.textfile import PathLike, read_lines
from hf_mrl.languages import language_code, language_of_file
from hf_mrl.lattices import Lattice, read_lattices
from hf_mrl.models.ptrnet.gold import pair_with_gold, read_gold
from hf_mrl.scoring.files import sniff
from hf_mrl.training.entity_corpora import Named, parse_named

# A gold sentence, after its lattice if it has one.
Pair = tuple[Lattice | None, Sentence]

# PADT's ids, such as afp.20000715.0075:p2u1, tell it under any file name, and from a few sentences.
_PADT_ID = re.compile(r":p\d+u\d+$")
_PARAGRAPH_SHARE = 0.05
_MOST_WORDS_WITHOUT_FEATURES = 100


@dataclass
class Treebank:
    """Sentences of one language and scheme. What a sentence does not annotate is masked: see `as_sentences`.

    Args:
        sentences: the sentences, documents or dataset rows to train on.
        dev: those that choose the best checkpoint.
        files: where the sentences are from. UD's file names give the default language and scheme.
        language: an ISO 639 code.
        scheme: the name of the annotation that it follows.
        licence: its licence, which passes to a model's weights.
        weight: how many times an epoch draws each of its sentences, on average.
        lattices: the lattice of each sentence, for PtrNetMD.
        dev_lattices: those of `dev`.
    """

    sentences: Sequence[Any]
    _: KW_ONLY
    dev: Sequence[Any] = ()
    files: Sequence[PathLike] = ()
    language: str | None = None
    scheme: str | None = None
    licence: str | None = None
    weight: float = 1
    lattices: Sequence[Lattice] = ()
    dev_lattices: Sequence[Lattice] = ()

    def __post_init__(self) -> None:
        if not self.weight > 0:
            raise HfMrlError(f"a treebank's weight must be above 0, not {self.weight}")
        self.sentences, self.dev = (list(map(_as_named, each)) for each in (self.sentences, self.dev))
        kinds = {isinstance(each, Named) for each in (*self.sentences, *self.dev)}
        if len(kinds) > 1:
            raise HfMrlError("a treebank and its dev set must both be CoNLL-U, or both entity corpora")
        # An entity corpus has no words until `mix` gives it some, and they teach nothing.
        self.labels_only = True in kinds
        if not self.labels_only:
            self.sentences, self.dev = as_sentences(self.sentences), as_sentences(self.dev)
        self.language = stated_language(self.language, self.files)
        self.scheme = self.scheme or next((Path(each).name.partition(".")[0] for each in self.files), None)

    @classmethod
    def read(
        cls,
        *files: PathLike,
        dev: PathLike | None = None,
        labels: Sequence[str] = (KEY,),
        encoding: str = "utf-8",
        **about: Any,
    ) -> Self:
        """A treebank of CoNLL-U files, each of which may annotate other columns, or a corpus of entities.

        Args:
            files: the files to train on.
            dev: the file that chooses the best checkpoint.
            labels: the MISC keys to learn too.
            encoding: that of the files.
            about: its `language`, `scheme`, `licence` or `weight`.
        """
        train = [sentence for path in files for sentence in read_sentences(path, labels, encoding)]
        return cls(train, dev=read_sentences(dev, labels, encoding) if dev else (), files=files, **about)

    @classmethod
    def of_pairs(cls, train: Sequence[Pair], dev: Sequence[Pair] = (), **about: Any) -> Self:
        """A treebank with lattices, from what `read_pairs` gives."""
        gold, dev_gold = ([sentence for _, sentence in pairs] for pairs in (train, dev))
        lattices, dev_lattices = ([lattice for lattice, _ in pairs if lattice] for pairs in (train, dev))
        return cls(gold, dev=dev_gold, lattices=lattices, dev_lattices=dev_lattices, **about)

    @property
    def dev_pairs(self) -> list[Pair]:
        return list(zip_longest(self.dev_lattices, self.dev))

    def with_dev(self) -> Self:
        """Without a dev set, the last tenth becomes one, so that few documents are in both parts."""
        if self.dev:
            return self
        if len(self.sentences) < 2:
            raise HfMrlError("training needs at least two sentences, or a --dev file")
        cut = -max(len(self.sentences) // 10, 1)
        kept = self.having(self.sentences[:cut], self.sentences[cut:])
        kept.lattices, kept.dev_lattices = self.lattices[:cut], self.lattices[cut:]
        return kept

    def having(self, sentences: Sequence[Any], dev: Sequence[Any] | None = None) -> Self:
        """A copy with these sentences, which are masked already."""
        twin = copy(self)
        twin.sentences, twin.dev = sentences, self.dev if dev is None else dev
        return twin

    @property
    def has_paragraphs(self) -> bool:
        """Whether its sentences often hold several real ones, and so cannot teach where a sentence ends."""
        is_padt = any(Path(each).name.startswith("ar_padt") for each in self.files)
        if is_padt or any(_PADT_ID.search(each.id or "") for each in self.sentences):
            return True
        return sum(map(_has_inner_stop, self.sentences)) > _PARAGRAPH_SHARE * len(self.sentences)


def _has_inner_stop(sentence: Sentence) -> bool:
    """A full stop after a whole word, which is no initial or ordinal, with a clause still to come."""
    texts = [token.text for token in sentence.tokens[:-3]]
    return any(stop == "." and len(word) > 2 and word.isalpha() for word, stop in pairwise(texts))


def stated_language(language: str | None, files: Iterable[PathLike]) -> str | None:
    """The one that was given, or else that of the first file with a name of UD's."""
    if language is not None:
        return language_code(language)
    return next(filter(None, map(language_of_file, files)), None)


def is_entity_corpus(path: PathLike, encoding: str) -> bool:
    """A pipe can be read only once, and is taken for CoNLL-U."""
    return Path(path).is_file() and sniff(read_lines(path, encoding=encoding))[0] in ("bmes", "spans")


def read_sentences(path: PathLike, labels: Sequence[str] = (), encoding: str = "utf-8") -> list[Any]:
    """Those of CoNLL-U, or the `Named` ones of an entity corpus."""
    kind, lines = sniff(read_lines(path, encoding=encoding))
    sentences: list[Any]
    if kind in ("bmes", "spans"):
        sentences = parse_named(lines, path, kind)
    else:
        documents = filter(None, parse_conllu(lines, path, labels=labels))
        sentences = as_sentences(sentence for each in documents for sentence in each.sentences)
    if not sentences:
        raise FileError(path, None, "there is no sentence in it")
    return sentences


def read_pairs(
    gold: PathLike, lattices: PathLike | None = None, tokens: PathLike | None = None, encoding: str = "utf-8"
) -> list[Pair]:
    """Each gold sentence after its lattice, as `prepare_ptrnet` and `PtrNetTrainer` take them.

    Args:
        gold: CoNLL-U, or lattices with one path a token.
        lattices: the lattices of the same tokens. Without them, the model proposes its own candidates.
        tokens: for SPMRL files, which hold no tokens, the file that does.
        encoding: that of the files.
    """
    file = read_gold(gold, tokens=tokens, encoding=encoding)
    if lattices is not None:
        return list(pair_with_gold(read_lattices(lattices, tokens=tokens, encoding=encoding), file))
    if file.guessed_tokens:
        raise FileError(gold, None, "SPMRL files hold no tokens; name them with --tokens and --dev-tokens")
    return [(None, sentence) for sentence in file.sentences]


def as_sentences(dataset: Iterable[Any]) -> list[Sentence]:
    """The sentences that have tokens, from sentences, documents or rows, with what they lack masked.

    A masked column is None, or a key that `word.labels` lacks, while "" says that the word has none. A run of
    documents with the same `label_keys` is judged as one file. The caller's objects are not changed.
    """
    found: list[Sentence] = []
    for _, items in groupby(map(_from_row, dataset), _traits):
        groups = (each.sentences if isinstance(each, Document) else [each] for each in items)
        found += _masked([sentence for group in groups for sentence in group if sentence.tokens])
    return found


def _is_nemo_row(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() == {"tokens"}


def _as_named(item: Any) -> Any:
    if not _is_nemo_row(item):
        return item
    lines = [(each["text"], "^".join(word["label"] for word in each["words"])) for each in item["tokens"]]
    return Named(" ".join(text for text, _ in lines), lines)


def _from_row(item: Any) -> Any:
    if isinstance(item, Document | Sentence):
        return item
    if _is_nemo_row(item):
        tokens = [
            Token(t["text"], 0, 0, [Word(w["form"], w["form"], labels={KEY: w["label"]}) for w in t["words"]])
            for t in item["tokens"]
        ]
        return Sentence(None, 0, 0, tokens, ["# spacing = guessed"])
    if not isinstance(item, dict) or not {"text", "tokens", "empty_nodes"} <= item.keys():
        raise HfMrlError(f"expected sentences, documents, or rows of load_ud or load_nemo, not {item!r:.60}")
    from hf_mrl.corpora.ud import document_from_row  # It loads `datasets`, which files do not need.

    return document_from_row(item)


def _traits(item: Document | Sentence) -> object:
    """What tells the documents of one file from those of the next."""
    if not isinstance(item, Document):
        return None
    words = item.words
    return item.label_keys, len(words) > _MOST_WORDS_WITHOUT_FEATURES and not any(w.feats for w in words)


def _masked(file: Sequence[Sentence]) -> Iterator[Sentence]:
    has_features = any(word.feats for sentence in file for word in sentence.words)
    labels = {pair for each in file for word in each.words if word.labels for pair in word.labels.items()}
    # A key that never spells out "none" is written on entity words only, so every sentence annotates it.
    everywhere = {key for key, _ in labels} - {key for key, value in labels if value in ("", "O")}
    for sentence in file:
        words = sentence.words
        blank = dict.fromkeys(sorted(everywhere.union(*(word.labels or () for word in words))), "")
        keeps_features = has_features and any(word.upos or word.feats for word in words)
        if not keeps_features or (blank and any(len(word.labels or ()) < len(blank) for word in words)):
            tokens = [
                replace(token, words=[_restated(word, blank, keeps_features) for word in token.words])
                for token in sentence.tokens
            ]
            sentence = replace(sentence, tokens=tokens)
        yield sentence


def _restated(word: Word, blank: dict[str, str], keeps_features: bool) -> Word:
    labels = blank | (word.labels or {})
    return replace(word, feats=word.feats if keeps_features else None, labels=labels or None)


def annotates(sentence: Sentence, column: str) -> bool:
    """Whether a sentence of `as_sentences` has gold for a field of `Word`, or for a label key."""
    if column in ("form", "lemma", "upos", "xpos", "feats", "head", "deprel"):
        return any(getattr(word, column) is not None for word in sentence.words)
    return any(column in (word.labels or ()) for word in sentence.words)
