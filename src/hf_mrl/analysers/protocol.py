"""What every morphological analyser gives."""

from collections.abc import Sequence
from typing import Protocol

from hf_mrl.lattices.lattice import Path


class Analyser(Protocol):
    def analyse(self, tokens: Sequence[str]) -> list[list[Path]]:
        """The distinct candidate analyses of each normalised token; none for a token it does not know."""
