"""Changed copies of training sentences, which show a model what today's text has and its treebank lacks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.training.augmentation import changes
from hf_mrl.training.augmentation.style import TreebankStyle

Change = Callable[[list[Token], Random, TreebankStyle], bool]


class Augmenter:
    """The copies are tokenized as a fitted `Splitter` would, share unchanged tokens, and have no offsets.

    Symbols and links are tagged SYM, hashtags X and mentions PROPN, even if the treebank lacks those tags.
    A word keeps its arc if neither it nor its head has changed, and any other word has none.

    Args:
        sentences: The treebank, whose style the changes copy.
        normalizer: The normaliser of the treebank's language.
    """

    def __init__(self, sentences: Sequence[Sentence], normalizer: Normalizer) -> None:
        self._style = style = TreebankStyle(sentences, normalizer)
        weights: dict[Change, float] = {
            changes.swap_name: 3,
            changes.swap_number: 3,
            changes.detach_prefix: 1.5 * style.language.hyphen_after_prefix,
            changes.add_geresh: 1.5 * style.language.geresh,
            changes.abbreviate: 1 * style.has_case,
            changes.suffix_acronym: 1.5 * style.has_apostrophe_suffixes,
            changes.quote: 1.5,
            changes.add_symbol: 0.6,
            changes.add_link: 0.7,
            changes.swap_sign: 1,
            changes.change_case: 2 * style.has_case,
            changes.drop_final_punctuation: 2,
            changes.cut_fragment: 3,
        }
        self._changes, self._weights = list(weights), list(weights.values())

    def __call__(self, sentence: Sentence, rng: Random) -> Sentence | None:
        """A copy with one or two changes, or None if none of those drawn applies."""
        tokens = list(sentence.tokens)
        made, wanted = 0, 1 + (rng.random() < 0.4)
        for change in rng.choices(self._changes, self._weights, k=4) if tokens else ():
            made += change(tokens, rng, self._style)
            if made == wanted:
                break
        changed = Sentence(sentence.id, 0, 0, _relinked(tokens, sentence.words))
        # What the sentence does not annotate stays masked in the words that it gains.
        for column in ("lemma", "upos", "feats", "xpos"):
            if all(getattr(word, column) is None for word in sentence.words):
                for word in changed.words:
                    setattr(word, column, None)
        return changed if made else None


def _relinked(tokens: list[Token], old: list[Word]) -> list[Token]:
    """The tokens, whose words' heads count among them and no longer among the `old` words."""
    numbers = {id(word): n for n, word in enumerate((w for token in tokens for w in token.words), 1)}

    def relink(word: Word) -> Word:
        head = word.head and numbers.get(id(old[word.head - 1]))
        return word if head == word.head else replace(word, head=head, deprel=word.deprel if head else None)

    return [replace(token, words=list(map(relink, token.words))) for token in tokens]
