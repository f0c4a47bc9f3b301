"""Documents, sentences, tokens and words. Offsets are code points of the document's text."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Word:
    """A syntactic word. `text` is the caller's characters, and `form` the treebank's spelling."""

    text: str
    form: str
    lemma: str | None = None
    upos: str | None = None
    feats: str | None = None
    start: int = 0
    end: int = 0
    xpos: str | None = None
    labels: dict[str, str] | None = None
    head: int | None = None
    deprel: str | None = None
    deps: str | None = None
    misc: str | None = None


@dataclass(slots=True)
class Alternative:
    """One of a token's ranked analyses."""

    words: list[Word]
    score: float


@dataclass(slots=True)
class Token:
    """A written token, which its words tile in order."""

    text: str
    start: int
    end: int
    words: list[Word]
    score: float | None = None
    alternatives: list[Alternative] | None = None
    misc: str | None = None


@dataclass(slots=True)
class Sentence:
    id: str | None
    start: int
    end: int
    tokens: list[Token]
    comments: list[str] | None = None

    @property
    def words(self) -> list[Word]:
        return [word for token in self.tokens for word in token.words]


@dataclass(slots=True)
class Document:
    id: str | int | None
    text: str
    sentences: list[Sentence]
    model: str | None = None
    meta: dict[str, Any] | None = None

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]
