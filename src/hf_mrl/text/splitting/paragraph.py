"""A paragraph's tokens, as the rules for full stops and sentence ends look at them."""

from collections.abc import Sequence
from dataclasses import dataclass

from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitting.atoms import NOTHING, Atom, describe

_LONGEST_QUOTATION = 60


@dataclass(slots=True)
class Paragraph:
    """Tokens whose every closing full stop still stands alone."""

    tokens: Sequence[str]
    starts: Sequence[int]
    normalizer: Normalizer
    first: int = 0  # of the sentence in hand

    def atom(self, index: int) -> Atom:
        """Nothing before the sentence in hand is seen, so that splitting can resume at any sentence."""
        in_sight = self.first <= index < len(self.tokens)
        return describe(self.tokens[index], self.normalizer) if in_sight else NOTHING

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.tokens[index])

    def touches_next(self, index: int) -> bool:
        return index + 1 < len(self.tokens) and self.end(index) == self.starts[index + 1]

    def is_quoting(self, index: int) -> bool:
        """Whether the sentence has a quotation open after this token."""
        recent = self.tokens[max(self.first, index - _LONGEST_QUOTATION) : index + 1]
        signs = self.normalizer.normalize_all([token for token in recent if not token.isalnum()])
        return signs.count('"') % 2 == 1
