"""The marks that a treebank adds to its words, such as PADT's vowels. A model never sees or writes them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from hf_mrl.documents import Sentence, Word
from hf_mrl.heads.tags import Tags
from hf_mrl.languages.arabic import pattern_of
from hf_mrl.models.predictions import Analysis
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.token_kinds import is_private

# A pattern gives its marks to new lemmas if this many of the treebank's have them, and this share.
_LEAST_IN_PATTERN, _SHARE_OF_PATTERN = 2, 0.6
# The next word's tag chooses a lemma's marks if that mends this many more words than it spoils.
_LEAST_GAIN = 10
# A noun, or a name that PADT calls foreign, may be known under one of these tags only.
_OTHER_TAGS = ("PROPN", "ADJ")

Votes = Mapping[str, Counter[str]]


@dataclass
class Marks:
    """The parts of a key have tabs between them.

    Args:
        forms: the marked form of a split token's word.
        lemmas: the marked lemma by its letters and UPOS, and by the form too where that changes it.
        patterns: for other lemmas, by pattern and UPOS: the marks after each letter, with dots between.
        before: by marked lemma and UPOS, what it becomes before a token that starts with a given UPOS.
    """

    forms: dict[str, str]
    lemmas: dict[str, str]
    patterns: dict[str, str] = field(default_factory=dict)
    before: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        normalizer: Normalizer,
        others: Iterable[Sentence] = (),
        listed: Sequence[tuple[str, str]] = (),
    ) -> "Marks":
        """A lemma that `sentences` lack is marked as in `others`, or else as it is first `listed`."""
        normalize = normalizer.normalize
        # In any other token, the marks may be the writer's.
        plain = [token for each in sentences for token in each.tokens if normalize(token.text) == token.text]
        split = (word.form for token in plain if len(token.words) > 1 for word in token.words)
        forms = _commonest(_votes((normalize(form), form) for form in split))
        marks = cls({key: form for key, form in forms.items() if form != key}, {})
        lemmas = _commonest(_votes(_keyed((word for token in plain for word in token.words), normalizer)))
        if not any(_is_marked(*pair) for pair in lemmas.items()):
            return marks
        marks.patterns = _patterns(lemmas)
        more = [(f"{normalize(lemma)}\t{upos}", lemma) for lemma, upos in reversed(listed)]
        more += _commonest(_votes(_keyed(_words(others), normalizer))).items()
        marks._add({key: lemma for key, lemma in more if _is_marked(key, lemma)} | lemmas)
        marks._add(_commonest(_votes(_keyed(_words(sentences), normalizer, by_form=True))))
        marks._add_contexts(sentences, normalizer)
        return marks

    def _add(self, lemmas: Mapping[str, str]) -> None:
        """Only those that the rest does not give already."""
        for key, lemma in lemmas.items():
            letters, upos, *_ = key.split("\t")
            if self._on_lemma(letters, upos) != lemma:
                self.lemmas[key] = lemma

    def _add_contexts(self, sentences: Iterable[Sentence], normalizer: Normalizer) -> None:
        pairs = []
        for token, after in (pair for each in sentences for pair in pairwise(each.tokens)):
            if (word := token.words[-1]).lemma:
                usual = self._on_lemma(normalizer.normalize(word.lemma), word.upos, word.form)
                pairs.append((f"{usual}\t{word.upos}\t{after.words[0].upos}", word.lemma))
        for key, counts in _votes(pairs).items():
            (usual, upos, following), (lemma, count) = key.split("\t"), counts.most_common(1)[0]
            if count - counts[usual] >= _LEAST_GAIN:
                self.before.setdefault(f"{usual}\t{upos}", {})[following] = lemma

    def _on_lemma(self, lemma: str, upos: str | None, form: str = "") -> str:
        key = f"{lemma}\t{upos}"
        if known := self.lemmas.get(f"{key}\t{form}") or self.lemmas.get(key):
            return known
        marks = self.patterns and lemma.isalpha() and self.patterns.get(f"{pattern_of(lemma)}\t{upos}")
        return "".join(map(str.__add__, lemma, marks.split("."))) if marks else lemma

    def on_lemmas(self, lemmas: list[str], tags: Sequence[Tags], forms: Sequence[str]) -> list[str]:
        """The marked lemmas of words with these tags, and these forms in the caller's own characters."""
        if not (self.lemmas or self.patterns):
            return lemmas
        found = []
        for lemma, (upos, feats, *_), form in zip(lemmas, tags, forms, strict=True):
            marked = self._on_lemma(lemma, upos, form)
            if marked == lemma and (upos == "NOUN" or feats == "Foreign=Yes"):
                marked = max((self.lemmas.get(f"{lemma}\t{each}", lemma) for each in _OTHER_TAGS), key=len)
            found.append(marked)
        return found

    def in_sentences(self, analyses: list[Analysis], ends: Iterable[int]) -> None:
        """Change the lemmas that the next word decides, as أَن before a verb. `ends` are the sentences'."""
        lemmas, last = {key.partition("\t")[0] for key in self.before}, {end - 1 for end in ends}
        for place, analysis in enumerate(analyses if lemmas else ()):
            if (word := analysis[-1]).lemma in lemmas and place not in last:
                options = self.before.get(f"{word.lemma}\t{word.upos}", {})
                if lemma := options.get(analyses[place + 1][0].upos or ""):
                    analyses[place] = (*analysis[:-1], word._replace(lemma=lemma))


def _words(sentences: Iterable[Sentence]) -> Iterator[Word]:
    return (word for sentence in sentences for word in sentence.words)


def _keyed(words: Iterable[Word], normalizer: Normalizer, by_form: bool = False) -> Iterator[tuple[str, str]]:
    for word in words:
        if word.lemma:
            key = f"{normalizer.normalize(word.lemma)}\t{word.upos}"
            yield f"{key}\t{word.form}" if by_form else key, word.lemma


def _is_marked(key: str, lemma: str) -> bool:
    return key.partition("\t")[0] != lemma


def _patterns(lemmas: Mapping[str, str]) -> dict[str, str]:
    pairs = []
    for key, lemma in lemmas.items():
        letters, upos = key.split("\t")
        first, *marks = re.split(r"\w", lemma)
        if letters.isalpha() and not first and len(marks) == len(letters) and "." not in lemma:
            pairs.append((f"{pattern_of(letters)}\t{upos}", ".".join(marks)))
    votes = _votes(pairs)
    least = {key: max(_LEAST_IN_PATTERN, _SHARE_OF_PATTERN * each.total()) for key, each in votes.items()}
    return {
        k: marks for k, marks in _commonest(votes).items() if marks.strip(".") and votes[k][marks] >= least[k]
    }


def _votes(spellings: Iterable[tuple[str, str]]) -> Votes:
    votes: Votes = defaultdict(Counter)
    for key, spelling in spellings:
        votes[key][spelling] += 1
    return votes


def _commonest(votes: Votes) -> dict[str, str]:
    return {key: counts.most_common(1)[0][0] for key, counts in votes.items() if not is_private(key)}
