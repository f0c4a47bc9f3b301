"""What every morphological analyser gives."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Morpheme(NamedTuple):
    """One word of an analysis. An unknown lemma, and no features, are empty strings."""

    form: str
    lemma: str
    upos: str
    feats: str


Candidate = tuple[Morpheme, ...]


class Analyser(Protocol):
    def analyse(self, tokens: Sequence[str]) -> list[list[Candidate]]:
        """The distinct candidate analyses of each normalised token; none for a token it does not know."""
