"""Training sentences as heads see them: normalised tokens with their gold words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, TypeVar

from hf_mrl.documents import Sentence, Token, Word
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
    """`scheme` is the place of its treebank's scheme among the model's. A guessed split is not taught."""

    text: str
    words: tuple[AnnotatedWord, ...]
    scheme: int = 0
    is_guessed: bool = False


Item = TypeVar("Item")
# How far after a word its head stands, which is 0 for the root, and their relation. None is not annotated.
Arc = tuple[int, str | None] | None


class GoldSentence(list[Item]):
    """Tokens, which equal ones share, and beside them the `arcs` of each one's words."""

    def __init__(self, tokens: Iterable[Item], arcs: list[tuple[Arc, ...]]) -> None:
        super().__init__(tokens)
        self.arcs = arcs

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return GoldSentence(found, self.arcs[index]) if isinstance(index, slice) else found


Annotated = GoldSentence[AnnotatedToken]


class TrainingText(NamedTuple):
    """What heads learn their vocabularies from.

    `sentences` are the treebanks', and `gold` counts their tokens. `plans` has the places of the words of
    those tokens, of the ones that `labelled` counts in model-labelled text, and of invented ones.
    """

    sentences: Sequence[Annotated]
    gold: Counter[AnnotatedToken]
    plans: dict[AnnotatedToken, tuple[WordPlan, ...]]
    characters: CharacterVocabulary
    labelled: Counter[AnnotatedToken]


@dataclass(frozen=True, eq=False, slots=True)
class Target:
    """A distinct token, with the ids of the edits that split it and each head's `answers`."""

    token: AnnotatedToken
    layout: Layout
    edits: list[int]
    answers: dict[str, list[int]]


Example = GoldSentence[Target]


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


class Annotator:
    """Equal tokens share one object. `traits` are the last fields of `AnnotatedToken`."""

    def __init__(self, normalizer: Normalizer, **traits: Any) -> None:
        self._normalizer, self._traits = normalizer, traits
        self._tokens: dict[object, AnnotatedToken] = {}
        self._arcs: dict[tuple[Arc, ...], tuple[Arc, ...]] = {}

    def __call__(self, sentences: Iterable[Sentence]) -> list[Annotated]:
        """One example a sentence, or several for a very long one."""
        examples, sentences = [], list(sentences)
        no_xpos = "" if _has_optional_xpos(sentences) else None
        for sentence in sentences:
            tokens = Annotated((self._token(each, no_xpos) for each in sentence.tokens), [])
            numbers = count(1)
            for token, annotated in zip(sentence.tokens, tokens, strict=True):
                arcs = tuple(map(_arc, token.words, numbers))[: len(annotated.words)]
                tokens.arcs.append(self._arcs.setdefault(arcs, arcs))
            examples += [tokens[start : start + size] for start, size, _, _ in cut_windows([len(tokens)])]
        return examples

    def _token(self, token: Token, no_xpos: str | None) -> AnnotatedToken:
        words = [(w.form, w.lemma, w.upos, w.feats, w.xpos, w.labels and str(w.labels)) for w in token.words]
        key, known = (token.text, no_xpos, *words), self._tokens
        return known.get(key) or known.setdefault(
            key, _annotate(token, self._normalizer, no_xpos, self._traits)
        )


def annotate(sentences: Iterable[Sentence], normalizer: Normalizer, **traits: Any) -> list[Annotated]:
    return Annotator(normalizer, **traits)(sentences)


def _has_optional_xpos(sentences: Iterable[Sentence]) -> bool:
    """Whether a tagged word without an XPOS has none, like BOUN's nouns, or is just unfinished."""
    kinds = Counter(frozenset(bool(word.xpos) for word in each.words if word.upos) for each in sentences)
    return kinds[frozenset((True, False))] > kinds[frozenset((True,))]


def _arc(word: Word, number: int) -> Arc:
    if word.head is None:
        return None
    return (word.head - number, word.deprel) if word.head else (0, "root")


def _features(word: Word) -> str | None:
    """Those of a word that nobody analysed are not annotated, whatever the rest of its sentence has."""
    if word.feats is None or not (word.feats or word.upos or word.xpos or word.lemma):
        return None
    return "|".join(sorted(word.feats.split("|"), key=str.lower))


def _annotate(
    token: Token, normalizer: Normalizer, no_xpos: str | None, traits: dict[str, Any]
) -> AnnotatedToken:
    text = normalizer.normalize(token.text)
    words = [
        AnnotatedWord(
            normalizer.normalize(word.form),
            word.lemma and normalizer.normalize(word.lemma),
            word.upos,
            _features(word),
            word.xpos or (no_xpos if word.upos else None),
            tuple(sorted((word.labels or {}).items())),
        )
        for word in token.words
    ]
    if len(text) > LONGEST_TOKEN:
        text, words = shorten(text), [words[0]._replace(lemma=None)]
    return AnnotatedToken(
        text, (words[0]._replace(form=text),) if len(words) == 1 else tuple(words), **traits
    )
