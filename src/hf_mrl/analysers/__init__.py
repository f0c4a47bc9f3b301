"""Morphological analysers, which list what a token could be without looking at its context."""

from hf_mrl.analysers.hspell import Hspell
from hf_mrl.analysers.lexicon import Lexicon
from hf_mrl.analysers.protocol import Analyser

__all__ = ["Analyser", "Hspell", "Lexicon", "open_analyser"]


def open_analyser(spec: str) -> Analyser:
    """Open `"hspell"`, or the CoNLL-UL lexicon at a path."""
    return Hspell() if spec == "hspell" else Lexicon.from_file(spec)
