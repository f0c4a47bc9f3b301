"""CoNLL-U as plain rows, and what a Turkish treebank's train file says of each word."""

import gzip
import lzma
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from recipes.everyday.turkish_grammar import lower
from recipes.everyday.turkish_schemes import Word

TRAIN_FILES = {
    "boun": "ud-later/UD_Turkish-BOUN/tr_boun-ud-train.conllu",
    "imst": "ud-2.5/UD_Turkish-IMST/tr_imst-ud-train.conllu",
}
_CLITIC_RELATIONS = {"AUX": "cop", "PART": "dep:der", "ADP": "case"}


class Token(NamedTuple):
    """A written token: its own row, and its words' rows. A token of one word has one row for both."""

    row: list[str]
    rows: list[list[str]]

    @property
    def words(self) -> list[Word]:
        """The token's words, without their place in the tree."""
        return [Word(*row[1:6]) for row in self.rows]


def make_token(words: list[Word], place: str, misc: str, head: str = "_", relation: str = "_") -> Token:
    """Make a token whose first word has the ID `place` and the MISC `misc`, and governs the others."""
    notes = [note for note in misc.split("|") if note != "_"]
    spacing = [note for note in notes if note.startswith("Space")] if len(words) > 1 else []
    own = "|".join(note for note in notes if note not in spacing) or "_"
    rows = [[place, *words[0], head, relation, "_", own]]
    for number, word in enumerate(words[1:]):
        link = ("_", "_") if head == "_" else (place, _CLITIC_RELATIONS[word.upos])
        entity = next((note.replace("B-", "I-") for note in notes if note.startswith("NER=")), "_")
        rows.append([f"{place}+{number}", *word, *link, "_", entity])
    text = "".join(word.form for word in words)
    return Token(["", text, *"_" * 7, "|".join(spacing) or "_"] if len(words) > 1 else rows[0], rows)


class Sentence(NamedTuple):
    """A sentence's comment lines and tokens."""

    comments: list[str]
    tokens: list[Token]

    def renumber(self) -> None:
        """Number the words from 1, and move their heads with them. Each row's ID must be its own."""
        rows = [row for token in self.tokens for row in token.rows]
        numbers = {row[0]: str(number) for number, row in enumerate(rows, 1)}
        for row in rows:
            row[0], row[6] = numbers[row[0]], numbers.get(row[6], row[6])
        for token in self.tokens:
            if len(token.rows) > 1:
                token.row[0] = f"{token.rows[0][0]}-{token.rows[-1][0]}"

    def conllu(self) -> str:
        """Write the sentence, with the blank line that ends it."""
        rows = (row for token in self.tokens for row in [token.row] * (len(token.rows) > 1) + token.rows)
        return "\n".join([*self.comments, *map("\t".join, rows), "\n"])


def opened(path: Path, mode: str) -> IO[str]:
    """Open a text file for "r" or "w", compressed as its name says."""
    if path.suffix == ".xz":
        return (
            lzma.open(path, "rt", encoding="utf-8")
            if mode == "r"
            else lzma.open(path, "wt", preset=1, encoding="utf-8")
        )
    if path.suffix == ".gz":
        return gzip.open(path, "rt" if mode == "r" else "wt", compresslevel=3, encoding="utf-8")
    return path.open(mode, encoding="utf-8")


def read(path: Path) -> Iterator[Sentence]:
    """Yield the sentences of a CoNLL-U file."""
    sentence, awaited = Sentence([], []), 0
    with opened(path, "r") as lines:
        for line in lines:
            row = line.rstrip("\n").split("\t")
            if line.startswith("#"):
                sentence.comments.append(line.rstrip("\n"))
            elif len(row) == 1:
                if sentence.tokens:
                    yield sentence
                sentence = Sentence([], [])
            elif "-" in row[0]:
                first, last = map(int, row[0].split("-"))
                awaited = last - first + 1
                sentence.tokens.append(Token(row, []))
            elif awaited:
                sentence.tokens[-1].rows.append(row)
                awaited -= 1
            else:
                sentence.tokens.append(Token(row, [row]))
    if sentence.tokens:
        yield sentence


class Usage:
    """The commonest analysis of each token of some sentences, and the tags of each lemma."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        analyses: dict[str, Counter[tuple[Word, ...]]] = defaultdict(Counter)
        self.tags: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for token in sentence.tokens:
                words = tuple(word._replace(form=lower(word.form)) for word in token.words)
                self.tags[words[0].lemma][words[0].upos] += 1
                if words[0].upos != "PROPN":
                    analyses[lower(token.row[1])][words] += 1
        self.analysis = {form: list(counts.most_common(1)[0][0]) for form, counts in analyses.items()}
