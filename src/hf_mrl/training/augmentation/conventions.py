"""How a treebank writes and labels things, so that invented tokens can do the same."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from hf_mrl.documents import Sentence, Token, Word
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.training.augmentation.hosts import Host, respell, token_of

_LEAST_COUNT = 3


class Conventions:
    def __init__(self, sentences: Sequence[Sentence], normalizer: Normalizer) -> None:
        tokens = [token for sentence in sentences for token in sentence.tokens]
        words = [word for token in tokens for word in token.words]
        split = [token.text for token in tokens if len(token.words) > 1]

        def share(test: Callable[[str], object]) -> float:
            return sum(bool(test(token.text)) for token in tokens) / max(1, len(tokens))

        self.normalizer = normalizer
        self.is_hebrew = normalizer.language == "he"
        self.has_case = share(str.islower) > 0.3
        self.has_dotted_ordinals = normalizer.rules.dotted_ordinals
        self.has_apostrophe_suffixes = (
            normalizer.language == "tr" or share(re.compile(r"[A-Z]\w{3,}'\w{3}").match) > 0.001
        )
        self.glues_numbers = sum(text[0].isalpha() and text[-1].isdecimal() for text in split) >= _LEAST_COUNT
        self.glues_quotes = (
            sum(any(word.form == '"' for word in token.words[1:]) for token in tokens) >= _LEAST_COUNT
        )
        self.numeral = _commonest_labels(word for word in words if word.form.isdecimal()).get("NUM")
        self._examples = _commonest_labels(words)
        self._has_lemmas = any(word.lemma for word in words)
        self.percent = next((word for word in words if word.form == "%"), self.new_word("%", "SYM"))

    def new_word(self, form: str, upos: str) -> Word:
        """With the features that the treebank most often gives that tag."""
        like = self._examples.get(upos, Word("", "", feats=""))
        return Word(form, form, form if self._has_lemmas else None, upos, like.feats, xpos=like.xpos)

    def with_stem(self, host: Host, stem: str, *, glued: bool) -> list[Token]:
        """Unless `glued`, the prefixes become a token of their own, and Hebrew puts a hyphen after them."""
        words = [respell(host.word, stem + host.word.form[len(host.stem) :], stem), *host.after]
        if glued or not host.prefix:
            return [token_of([*host.before, *words], host.prefix + stem + host.suffix)]
        # A hidden article leaves no trace before a hyphen, and the treebank's own ב-5 has none.
        prefixes = [word for word in host.before if "_" not in word.form] or host.before
        hyphen = [token_of([self.new_word("-", "PUNCT")])] if self.is_hebrew else []
        return [token_of(prefixes, host.prefix), *hyphen, token_of(words)]


def _commonest_labels(words: Iterable[Word]) -> dict[str | None, Word]:
    counts = Counter((word.upos, word.feats, word.xpos) for word in words)
    rarest_first = reversed(counts.most_common())
    return {upos: Word("", "", None, upos, feats, xpos=xpos) for (upos, feats, xpos), _ in rarest_first}
