"""A sentence's tokens as a model gave them, which become objects only for a caller who asks for those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any, NamedTuple

from hf_mrl.documents.tokens import Alternative, Token, Word

Labels = dict[str, str] | None


class PredictedWord(NamedTuple):
    """A word whose offsets count from the start of its token. The fields are `Word`'s first, in order."""

    text: str
    form: str
    lemma: str | None
    upos: str | None
    feats: str | None
    start: int
    end: int
    xpos: str | None = None
    labels: Labels = None


Analysis = tuple[PredictedWord, ...]


@dataclass
class PackedTokens:
    """One entry a token, but in `columns`, which has one a word for each field that sentence heads fill.

    Equal tokens share an analysis, so nothing in it may be changed.
    """

    texts: Sequence[str]
    starts: Sequence[int]
    analyses: Sequence[Analysis]
    scores: Sequence[float]
    alternatives: Sequence[list[tuple[Analysis, float]]] | None
    columns: dict[str, list[Any]]

    def rest(self) -> Iterator[tuple[Any, ...]]:
        """Each word's labels, head, deprel, deps and misc, which depend on its sentence."""
        columns = (self.columns.get(name) or repeat(None) for name in ("head", "deprel", "deps", "misc"))
        return zip(self.labels(), *columns, strict=False)

    def labels(self) -> list[Labels]:
        """Each word's own, with those of the columns that are no field of a word. Words may share a dict."""
        labels = [word.labels for word in chain.from_iterable(self.analyses)]
        for name, values in self.columns.items():
            if name not in Word.__slots__ and any(values):
                added = map({value: {name: value} for value in set(values) if value}.get, values)
                pairs = zip(labels, added, strict=True)
                labels = [own | new if own and new else new or own for own, new in pairs]
        return labels

    def shift(self, distance: int) -> None:
        self.starts = [start + distance for start in self.starts]

    def unpacked(self) -> list[Token]:
        """The same list for every caller, even if two threads ask at once."""
        return vars(self).setdefault("tokens", self._build())

    def _build(self) -> list[Token]:
        """This loop runs once for every token of a corpus, so it is kept flat."""
        tokens, rest = [], self.rest()
        for written, at, analysis, score in zip(
            self.texts, self.starts, self.analyses, self.scores, strict=True
        ):
            words = []
            for text, form, lemma, upos, feats, start, end, xpos, _ in analysis:
                word = Word(text, form, lemma, upos, feats, at + start, at + end, xpos)
                labels, word.head, word.deprel, word.deps, word.misc = next(rest)
                word.labels = labels and dict(labels)
                words.append(word)
            if len(words) == 1:
                words[0].start, words[0].end = at, at + len(written)
            tokens.append(Token(written, at, at + len(written), words, score))
        for token, ranked in zip(tokens, self.alternatives or (), strict=False):
            token.alternatives = [Alternative(_placed(other, token.start), score) for other, score in ranked]
            if self.columns and ranked:  # The first is the token's own, and no other has a place in the tree.
                own = [replace(word, labels=word.labels and dict(word.labels)) for word in token.words]
                token.alternatives[0].words = own
        return tokens


def _placed(analysis: Analysis, offset: int) -> list[Word]:
    return [
        Word(text, form, lemma, upos, feats, offset + start, offset + end, xpos, labels and dict(labels))
        for text, form, lemma, upos, feats, start, end, xpos, labels in analysis
    ]
