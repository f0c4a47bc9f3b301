"""Changed copies of training sentences, which show a model what today's text has and its treebank lacks."""

from collections.abc import Callable, Sequence
from random import Random

from hf_mrl.documents import Sentence, Token
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.training.augmentation import stems, surroundings
from hf_mrl.training.augmentation.conventions import Conventions

# A change edits a list of tokens in place, and says whether it found anything to change.
Change = Callable[[list[Token], Random, Conventions], bool]


class Augmenter:
    """The copies are tokenized as a fitted `Splitter` would, share unchanged tokens, and have no offsets.

    Symbols and links are tagged SYM, hashtags X and mentions PROPN, even if the treebank lacks those tags.
    """

    def __init__(self, sentences: Sequence[Sentence], normalizer: Normalizer) -> None:
        self._treebank = treebank = Conventions(sentences, normalizer)
        weights: dict[Change, float] = {
            stems.swap_name: 3,
            stems.swap_number: 3,
            stems.detach_prefix: 1.5 * treebank.is_hebrew,
            stems.add_geresh: 1.5 * treebank.is_hebrew,
            stems.abbreviate: 1 * treebank.has_case,
            stems.suffix_acronym: 1.5 * treebank.has_apostrophe_suffixes,
            surroundings.quote: 1.5,
            surroundings.add_symbol: 0.6,
            surroundings.add_link: 0.7,
            surroundings.swap_sign: 1,
            surroundings.change_case: 2 * treebank.has_case,
            surroundings.drop_final_punctuation: 2,
            surroundings.cut_fragment: 3,
        }
        self._changes, self._weights = list(weights), list(weights.values())

    def __call__(self, sentence: Sentence, rng: Random) -> Sentence | None:
        """A copy with one or two changes, or None if none of those drawn applies."""
        tokens = list(sentence.tokens)
        changes, wanted = 0, 1 + (rng.random() < 0.4)
        for change in rng.choices(self._changes, self._weights, k=4) if tokens else ():
            changes += change(tokens, rng, self._treebank)
            if changes == wanted:
                break
        return Sentence(sentence.id, 0, 0, tokens) if changes else None
