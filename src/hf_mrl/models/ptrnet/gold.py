"""Lattices side by side with their gold sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from hf_mrl.documents import Sentence, Token
from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike
from hf_mrl.lattices import Lattice, Morpheme, Path
from hf_mrl.models.ptrnet.label_map import LabelMap
from hf_mrl.models.ptrnet.matching import forms_and_tags
from hf_mrl.scoring.files import ScoredFile, read_scored_file


def read_gold(path: PathLike, *, tokens: PathLike | None = None, encoding: str = "utf-8") -> ScoredFile:
    """CoNLL-U, or lattices with one path a token."""
    file = read_scored_file(path, tokens=tokens, encoding=encoding)
    if not file.sentences:
        raise FileError(file.name, None, "gold is CoNLL-U, or lattices with one path a token")
    return file


def token_path(token: Token) -> Path:
    return tuple([Morpheme(w.form, w.lemma, w.upos, w.xpos, w.feats or "") for w in token.words])


def pair_with_gold(lattices: Iterable[Lattice], gold: ScoredFile) -> Iterator[tuple[Lattice, Sentence]]:
    """The two must have the same tokens. If one has only guessed their spelling, it gets the other's."""
    for number, (lattice, sentence) in enumerate(zip_longest(lattices, gold.sentences), 1):
        if lattice is None or sentence is None:
            found = f"only {number - 1}" if lattice is None else "more"
            raise FileError(
                gold.name, None, f"it has {len(gold.sentences)} sentences, and the lattices {found}"
            )
        ours, theirs = ([token.text for token in each.tokens] for each in (lattice, sentence))
        if len(ours) != len(theirs) or (
            ours != theirs and not (lattice.guessed_tokens or gold.guessed_tokens)
        ):
            mine, other = next(pair for pair in zip_longest(ours, theirs) if pair[0] != pair[1])
            cause = f"sentence {number} has the token {mine!r} where {gold.name} has {other!r}"
            raise FileError(lattice.file or "<lattices>", lattice.tokens[0].line, cause)
        for given, token in zip(lattice.tokens, sentence.tokens, strict=True):
            given.text = token.text = given.text if gold.guessed_tokens else token.text
        yield lattice, sentence


@dataclass
class Coverage:
    """For how many tokens the gold forms and tags are a path: as the lattice has it, and once translated."""

    label_map: LabelMap
    tokens: int = 0
    literal: int = 0
    translated: int = 0

    def add(self, lattice: Lattice, gold: Sequence[Path]) -> None:
        for paths, path in zip(lattice.paths(), gold, strict=True):
            wanted = forms_and_tags(path)
            self.tokens += 1
            self.literal += wanted in map(forms_and_tags, paths)
            self.translated += wanted in map(forms_and_tags, map(self.label_map.translate, paths))

    def __str__(self) -> str:
        literal, translated = (count / max(self.tokens, 1) for count in (self.literal, self.translated))
        return (
            f"the lattices cover the gold forms and tags of {literal:.2%} of {self.tokens:,} tokens, "
            f"and {translated:.2%} once their labels are mapped"
        )
