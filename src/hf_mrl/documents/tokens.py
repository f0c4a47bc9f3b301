"""Tokens and their words. Offsets are code points of the document's text."""

from dataclasses import dataclass


def parse_pairs(column: str | None) -> dict[str, str]:
    """A FEATS or MISC column as a dict."""
    return dict(item.partition("=")[::2] for item in column.split("|")) if column else {}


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

    @property
    def features(self) -> dict[str, str]:
        return parse_pairs(self.feats)


@dataclass(slots=True)
class Alternative:
    """One of a token's ranked analyses."""

    words: list[Word]
    score: float


@dataclass(slots=True)
class Token:
    """A written token, which its words tile in order.

    `misc` and `range_columns` (LEMMA to DEPS, where they say anything) belong to a CoNLL-U range line.
    An unsplit token has no such line: its MISC is its word's.
    """

    text: str
    start: int
    end: int
    words: list[Word]
    score: float | None = None
    alternatives: list[Alternative] | None = None
    misc: str | None = None
    range_columns: list[str] | None = None

    @property
    def is_multiword(self) -> bool:
        return len(self.words) > 1 or self.range_columns is not None

    @property
    def surface_misc(self) -> str | None:
        """The MISC of the line that holds the token's own form, and so its spacing."""
        return self.misc if self.is_multiword else self.words[0].misc
