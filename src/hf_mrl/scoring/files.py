"""Any file that can be scored, told apart by its first row: CoNLL-U, one-path lattices or NEMO's labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.documents.entities import KEY, is_label
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.conllu import parse_conllu
from hf_mrl.formats.conllu_syntax import NumberedLine
from hf_mrl.formats.mentions import parse_bmes, read_bmes
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.lattices import Lattice, Path
from hf_mrl.lattices.reader import parse_lattices
from hf_mrl.lattices.rows import SPMRL_COLUMNS, is_span, split_columns
from hf_mrl.scoring.entities import Labelled
from hf_mrl.scoring.pairing import sentences_of

Kind = Literal["conllu", "conllul", "spmrl", "bmes", "spans"]
_JSON = re.compile(r"\s*[{[]")


@dataclass(slots=True)
class ScoredFile:
    """A label file fills `labelled`, and any other `sentences`. So does one of words, given their tokens."""

    name: str
    kind: Kind
    sentences: list[Sentence] = field(default_factory=list)
    labelled: list[Labelled] = field(default_factory=list)
    guessed_tokens: bool = False


def read_scored_file(
    path: PathLike, *, tokens: PathLike | None = None, labels: Sequence[str] = (), encoding: str = "utf-8"
) -> ScoredFile:
    """`tokens` is for SPMRL lattices and NEMO's words. `labels` are the MISC keys to read from CoNLL-U."""
    kind, lines = sniff(read_lines(path, encoding=encoding))
    file = ScoredFile(display_name(path), kind)
    if kind == "bmes":
        file.labelled = [sentence.items for sentence in parse_bmes(lines, path)]
        file.sentences = _in_tokens(file, tokens, [KEY, *labels], encoding) if tokens else []
    elif kind == "spans":
        raise FileError(file.name, None, "JSON cannot be scored; give CoNLL-U, lattices or a label file")
    elif kind == "conllu":
        file.sentences = list(sentences_of(filter(None, parse_conllu(lines, path, labels=labels))))
    else:
        lattices = parse_lattices(lines, path, tokens=tokens if kind == "spmrl" else None, encoding=encoding)
        file.sentences = list(map(_sentence, lattices))
        file.guessed_tokens = kind == "spmrl" and tokens is None
    if not (file.sentences or file.labelled):
        raise FileError(file.name, None, "there is no sentence to score")
    return file


def _in_tokens(file: ScoredFile, path: PathLike, keys: Sequence[str], encoding: str) -> list[Sentence]:
    """A `token-multi` file has a label for each word of a token, which shows how many words that takes."""
    listed = list(read_bmes(path, encoding=encoding))
    if len(listed) != len(file.labelled):
        raise FileError(path, None, f"{len(listed)} sentences, but {len(file.labelled)} in {file.name}")
    sentences = []
    for items, (line, tokens) in zip(file.labelled, listed, strict=True):
        sizes = [label.count("^") + 1 for _, label in tokens]
        if sum(sizes) != len(items):
            raise FileError(path, line, f"labels for {sum(sizes)} words, but {len(items)} in {file.name}")
        words = (Word("", form, labels=dict.fromkeys(keys, label)) for form, label in items)
        own = [Token(text, 0, 0, list(islice(words, n))) for (text, _), n in zip(tokens, sizes, strict=True)]
        sentences.append(Sentence(None, 0, 0, own))
    return sentences


def pair_by_position(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
    """Give the predicted tokens the gold's texts, for lattices that do not say how their tokens are spelt."""
    advice = "SPMRL lattices pair by token number, unless --tokens names each file's tokens"
    if len(gold) != len(predicted):
        raise HfMrlError(f"there are {len(predicted)} sentences, but {len(gold)} in the gold; {advice}")
    for number, (left, right) in enumerate(zip(gold, predicted, strict=True), 1):
        if len(left.tokens) != len(right.tokens):
            counts = f"{len(right.tokens)} tokens, but {len(left.tokens)} in the gold"
            raise HfMrlError(f"sentence {number} has {counts}; {advice}")
        for gold_token, token in zip(left.tokens, right.tokens, strict=True):
            token.text = gold_token.text
            _mark_respelt(token)


def sniff(lines: Iterable[NumberedLine]) -> tuple[Kind, Iterable[NumberedLine]]:
    """The kind, and all the lines again, since standard input can be read only once."""
    seen, rest = [], iter(lines)
    kind: Kind | None = None
    for line in rest:
        seen.append(line)
        if line[1].strip() and (kind := _kind_of(line[1])):
            break
    return kind or "conllu", chain(seen, rest)


def _kind_of(line: str) -> Kind | None:
    columns, words = split_columns(line), line.split()
    if _JSON.match(line) and not is_label(words[-1]):
        return "spans"
    if len(words) > 2 and is_label(words[-1]) and not (line[0].isdigit() or line.startswith("#")):
        return "bmes"
    if (
        len(words) == 2
        and is_label(words[1])
        and not (line[0].isdigit() and is_span(columns) and columns[1:])
    ):
        return "bmes"
    if line.startswith("#") or is_span(columns):
        return None
    if len(columns) < 10 and columns[1:] and columns[1].isdigit():
        return "spmrl" if len(columns) == SPMRL_COLUMNS else "conllul"
    return "conllu"


def _sentence(lattice: Lattice) -> Sentence:
    """No score reads offsets, so none are set."""
    paths = zip(lattice.tokens, lattice.only_path(), strict=True)
    return Sentence(lattice.id, 0, 0, [_token(token.text, path) for token, path in paths])


def _token(text: str, path: Path) -> Token:
    token = Token(text, 0, 0, [Word("", m.form, m.lemma, m.upos, m.feats, xpos=m.xpos) for m in path])
    _mark_respelt(token)
    return token


def _mark_respelt(token: Token) -> None:
    # CoNLL 2018 compares forms only inside ranges, and a lattice may respell a token without splitting it.
    if token.words[0].form != token.text:
        token.range_columns = ["_"] * 7
