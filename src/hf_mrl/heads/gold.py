"""Training sentences as heads see them: normalised tokens with their gold words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hf_mrl.documents import Sentence, Token
from hf_mrl.heads.edits import Layout, WordPlan
from hf_mrl.nn.characters import LONGEST_TOKEN, CharacterVocabulary, shorten
from hf_mrl.nn.ragged import Array, Arrays, cut_windows
from hf_mrl.text.normalizer import Normalizer


class AnnotatedWord(NamedTuple):
    form: str
    lemma: str | None
    upos: str | None
    feats: str | None
    xpos: str | None
    labels: tuple[tuple[str, str], ...]

    def label(self, column: str) -> str | None:
        """None where the gold does not annotate the column. An empty value says that the word has none."""
        is_extra = column not in ("upos", "feats", "xpos")
        return dict(self.labels).get(column) if is_extra else getattr(self, column)


class AnnotatedToken(NamedTuple):
    text: str
    words: tuple[AnnotatedWord, ...]


Annotated = list[AnnotatedToken]


class TrainingText(NamedTuple):
    """What heads learn their vocabularies from.

    `gold` counts the treebank's distinct tokens. `plans` has the places of the words of those, and of the
    augmented and model-labelled ones.
    """

    gold: Counter[AnnotatedToken]
    plans: dict[AnnotatedToken, tuple[WordPlan, ...]]
    characters: CharacterVocabulary


@dataclass(frozen=True, eq=False, slots=True)
class Target:
    """A distinct token, with the ids of the edits that split it and each head's `answers`."""

    token: AnnotatedToken
    layout: Layout
    edits: list[int]
    answers: dict[str, list[int]]


Example = list[Target]


@dataclass
class GoldBatch:
    """Training sentences, with what every head needs to gather its answers.

    `words`, (4, words), are the `word_inputs` of the distinct `targets`, and `running` has the column there
    of each word of the `examples`. `earlier` has the targets of the heads so far.
    """

    examples: Sequence[Example]
    targets: list[Target]
    words: Array
    running: Array
    earlier: dict[str, Arrays] = field(default_factory=dict)


def annotate(sentences: Iterable[Sentence], normalizer: Normalizer) -> list[Annotated]:
    """One example a sentence, or several for a very long one. Equal tokens share one object."""
    known: dict[object, AnnotatedToken] = {}
    examples = []
    for sentence in sentences:
        tokens = []
        for token in sentence.tokens:
            words = [
                (w.form, w.lemma, w.upos, w.feats, w.xpos, w.labels and str(w.labels)) for w in token.words
            ]
            key = (token.text, *words)
            tokens.append(known.get(key) or known.setdefault(key, _annotate(token, normalizer)))
        examples += [tokens[start : start + size] for start, size, _, _ in cut_windows([len(tokens)])]
    return examples


def _annotate(token: Token, normalizer: Normalizer) -> AnnotatedToken:
    text = normalizer.normalize(token.text)
    words = [
        AnnotatedWord(
            normalizer.normalize(word.form),
            word.lemma and normalizer.normalize(word.lemma),
            word.upos,
            word.feats if word.feats is None else "|".join(sorted(word.feats.split("|"), key=str.lower)),
            word.xpos,
            tuple(sorted((word.labels or {}).items())),
        )
        for word in token.words
    ]
    if len(text) > LONGEST_TOKEN:
        text, words = shorten(text), [words[0]._replace(lemma=None)]
    return AnnotatedToken(text, (words[0]._replace(form=text),) if len(words) == 1 else tuple(words))
