"""Arabic words as PADT writes them: their spelling, their positional tags, and their lines of CoNLL-U."""

import gzip
import lzma
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO, Literal
from unicodedata import normalize

NAME_TAG = "Z---------"
PRONOUN_LEMMA = "هُوَ"

_BUCKWALTER = str.maketrans(
    "'|>&<}AbptvjHxd*rzs$SDTZEgfqklmnhwYyFNKaui~`{",
    "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0670ا",
    "o_",
)
_UNMARKED = dict.fromkeys([*range(0x64B, 0x653), 0x670, 0x640])
_FOLDED = _UNMARKED | str.maketrans("أإآى", "اااي")
# What each place of a positional tag says.
_PLACES = {
    3: ("Voice", {"A": "Act", "P": "Pass"}),
    5: ("Person", {"1": "1", "2": "2", "3": "3"}),
    6: ("Gender", {"M": "Masc", "F": "Fem"}),
    7: ("Number", {"S": "Sing", "D": "Dual", "P": "Plur"}),
    8: ("Case", {"1": "Nom", "2": "Gen", "4": "Acc"}),
    9: ("Definite", {"D": "Def", "I": "Ind", "R": "Cons"}),
}
_CLASSES = {
    "VP": "Aspect=Perf",
    "VII": "Aspect=Imp Mood=Ind VerbForm=Fin",
    "VIS": "Aspect=Imp Mood=Sub VerbForm=Fin",
    "VIJ": "Aspect=Imp Mood=Jus VerbForm=Fin",
    "VC": "Mood=Imp VerbForm=Fin",
    "SP": "PronType=Prs",
    "SD": "PronType=Dem",
    "SR": "PronType=Rel",
    "P": "AdpType=Prep",
    "Q-": "NumForm=Digit",
    "Y": "Abbr=Yes",
}


def bare(text: str) -> str:
    return text.translate(_UNMARKED)


def fold(text: str) -> str:
    """Without the marks and the distinctions that newspapers often leave out."""
    return text.translate(_FOLDED)


def from_buckwalter(text: str) -> str:
    return text.translate(_BUCKWALTER)


def as_lemma(text: str) -> str:
    """A dictionary's vowels as PADT has them: in Unicode's order, no sukun, a fatha before an alif."""
    text = text.replace("\u0652", "").replace("ٱ", "ا")
    if text != bare(text):
        text = re.sub("((?<![\u064b-\u0650])\u0651|[ء-ي])(?=[اى])", "\\1\u064e", normalize("NFC", text))
    return normalize("NFC", text)


@cache
def features(xpos: str) -> str:
    found = [each for start, text in _CLASSES.items() if xpos.startswith(start) for each in text.split()]
    for place, (key, values) in _PLACES.items():
        if value := values.get(xpos[place : place + 1]):
            found.append(f"{key}={value}")
    if xpos.startswith("Q") and xpos[1] != "-":
        found.append("NumForm=Word")
    if xpos.endswith("A"):
        found.append("Polarity=Neg")
    return "|".join(sorted(found, key=str.lower)) or "_"


@dataclass(eq=False)
class Word:
    """A word points at its head, so that splitting a token renumbers nothing."""

    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: "Word | None" = None
    deprel: str = "_"
    misc: str = "_"

    def label(self, lemma: str = "_", upos: str = "_", xpos: str = "_") -> "Word":
        """With no arguments, the word teaches nothing."""
        self.lemma, self.upos, self.xpos, self.feats = lemma, upos, xpos, features(xpos)
        return self


@dataclass
class Token:
    text: str
    words: list[Word]
    space_after: bool = True


@dataclass
class Sentence:
    tokens: list[Token]
    comments: list[str] = field(default_factory=list)

    @property
    def words(self) -> list[Word]:
        return [word for token in self.tokens for word in token.words]

    @property
    def text(self) -> str:
        return "".join(token.text + " " * token.space_after for token in self.tokens).rstrip()

    @classmethod
    def parse(cls, block: str) -> "Sentence":
        sentence, heads, last = cls([]), [], 0
        for line in block.splitlines():
            if line.startswith("#"):
                sentence.comments.append(line)
                continue
            number, form, lemma, upos, xpos, feats, head, deprel, _, misc = line.split("\t")
            if "-" in number or int(number) > last:
                sentence.tokens.append(Token(form, [], "SpaceAfter=No" not in misc))
                last = int(number.rpartition("-")[2])
            if "-" not in number:
                kept = "|".join(each for each in misc.split("|") if each != "SpaceAfter=No")
                sentence.tokens[-1].words.append(
                    Word(form, lemma, upos, xpos, feats, None, deprel, kept or "_")
                )
                heads.append(head)
        words = sentence.words
        for word, head in zip(words, heads, strict=True):
            word.head = None if head in ("0", "_") else words[int(head) - 1]
        return sentence

    def block(self) -> str:
        numbers = {word: number for number, word in enumerate(self.words, 1)}
        lines = list(self.comments)
        for token in self.tokens:
            spacing = [] if token.space_after else ["SpaceAfter=No"]
            if len(token.words) > 1:
                span = f"{numbers[token.words[0]]}-{numbers[token.words[-1]]}"
                lines.append("\t".join([span, token.text, *"_" * 7, *(spacing or "_")]))
                spacing = []
            for word in token.words:
                head = numbers[word.head] if word.head else "_" if word.deprel == "_" else 0
                misc = "|".join([each for each in (word.misc, *spacing) if each != "_"]) or "_"
                form = word.form if len(token.words) > 1 else token.text
                tags = (word.lemma, word.upos, word.xpos, word.feats)
                lines.append("\t".join([str(numbers[word]), form, *tags, str(head), word.deprel, "_", misc]))
        return "\n".join(lines)


def _opened(path: Path, mode: Literal["rt", "wt"]) -> IO[str]:
    if path.suffix == ".xz":
        return lzma.open(path, mode, encoding="utf-8", preset=1 if "w" in mode else None)
    if path.suffix == ".gz":
        return gzip.open(path, mode, encoding="utf-8", compresslevel=1)
    return path.open(mode, encoding="utf-8")


def read_text(path: Path) -> str:
    with _opened(path, "rt") as file:
        return file.read()


def read_blocks(path: Path) -> Iterator[str]:
    """The lines of each sentence."""
    return filter(None, (block.strip("\n") for block in read_text(path).split("\n\n")))


def write_blocks(blocks: Iterable[str], path: Path) -> None:
    """The file gets its name only when it is whole."""
    partial = path.with_name(f".{path.name}")
    with _opened(partial, "wt") as file:
        file.writelines(f"{block}\n\n" for block in blocks)
    partial.replace(path)
