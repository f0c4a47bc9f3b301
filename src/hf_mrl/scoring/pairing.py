"""Gold and predicted tokens laid over the same characters. As in CoNLL 2018, spaces do not count."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import LCSseq

from hf_mrl.documents import Document, Sentence, Token, Word
from hf_mrl.errors import HfMrlError
from hf_mrl.text.normalizer import nfc

Annotated = Document | Iterable[Document | Sentence]
Item = TypeVar("Item")

_CONTEXT = 20


class Span(NamedTuple):
    """Characters of the text without its spaces, and the gold sentence in which they start."""

    start: int
    end: int
    gold_sentence: int


class PlacedToken(NamedTuple):
    span: Span
    token: Token
    sentence: Sentence
    sentence_words: list[Word]


class Side:
    """One annotation's sentences and tokens. `gold` is the side by whose sentences it is counted."""

    def __init__(self, annotated: Annotated, gold: "Side | None" = None) -> None:
        self.sentences = list(sentences_of(annotated))
        self.starts: list[int] = []
        self.sentence_spans: list[Span] = []
        self.tokens: list[PlacedToken] = []
        pieces, end = [], 0
        for sentence in self.sentences:
            self.starts.append(end)
            first, words = len(self.tokens), sentence.words
            for token in sentence.tokens:
                pieces.append(without_spaces(token.text))
                start, end = end, end + len(pieces[-1])
                owner = bisect_right(gold.starts, start) if gold else len(self.starts)
                self.tokens.append(PlacedToken(Span(start, end, owner - 1), token, sentence, words))
            self.sentence_spans.append(self.tokens[first].span._replace(end=end))
        self.characters = "".join(pieces)


def pair_sides(gold: Annotated, predicted: Annotated) -> tuple[Side, Side]:
    """Both annotations, which may differ in every boundary but must spell the same text."""
    gold_side = Side(gold)
    predicted_side = Side(predicted, gold_side)
    if gold_side.characters != predicted_side.characters or (predicted_side.tokens and not gold_side.tokens):
        raise HfMrlError(_describe_difference(gold_side, predicted_side))
    return gold_side, predicted_side


def paired_words(
    gold: Annotated, predicted: Annotated, describe: Callable[[Word], Item]
) -> list[list[list[Item]]]:
    """What `describe` says of each word: for the gold and then the prediction, a list a gold sentence."""
    sides = pair_sides(gold, predicted)
    described: list[list[list[Item]]] = [[[] for _ in sides[0].sentences] for _ in sides]
    for side, sentences in zip(sides, described, strict=True):
        for placed in side.tokens:
            sentences[placed.span.gold_sentence] += map(describe, placed.token.words)
    return described


def paired_tokens(gold: Side, predicted: Side) -> Iterator[tuple[PlacedToken | None, PlacedToken | None]]:
    """Every token once, beside the other side's token of the same span or else beside None."""
    gold_spans, predicted_spans = ([token.span for token in side.tokens] for side in (gold, predicted))
    for left, right in paired_spans(gold_spans, predicted_spans):
        yield None if left is None else gold.tokens[left], None if right is None else predicted.tokens[right]


def paired_spans(gold: Sequence[Span], predicted: Sequence[Span]) -> Iterator[tuple[int | None, int | None]]:
    """The positions of equal spans together, and of the others alone."""
    right = 0
    for left, span in enumerate(gold):
        while right < len(predicted) and predicted[right][:2] < span[:2]:
            yield None, right
            right += 1
        if right < len(predicted) and predicted[right][:2] == span[:2]:
            yield left, right
            right += 1
        else:
            yield left, None
    yield from ((None, rest) for rest in range(right, len(predicted)))


def common_length(first: Iterable[Hashable], second: Iterable[Hashable]) -> int:
    """The length of the longest common subsequence."""
    # rapidfuzz compares hashes, and those of distinct numbers cannot collide.
    ids: dict[Hashable, int] = {}
    return LCSseq.similarity(*([ids.setdefault(item, len(ids)) for item in side] for side in (first, second)))


def sentences_of(annotated: Annotated) -> Iterator[Sentence]:
    for item in [annotated] if isinstance(annotated, Document | Sentence) else annotated:
        if not isinstance(item, Document | Sentence):
            found = type(item).__name__
            raise HfMrlError(f"expected documents or sentences, as read_conllu(path) gives, found {found}")
        yield from (s for s in (item.sentences if isinstance(item, Document) else [item]) if s.tokens)


def without_spaces(text: str) -> str:
    return "".join(text.split())


def _describe_difference(gold: Side, predicted: Side) -> str:
    pairs = enumerate(zip_longest(gold.characters, predicted.characters))
    index = next((index for index, (left, right) in pairs if left != right), 0)
    number = bisect_right(gold.starts, index)
    name = f" (sent_id {gold.sentences[number - 1].id})" if number and gold.sentences[number - 1].id else ""
    left, right = (
        repr(side.characters[index : index + _CONTEXT]) if side.characters[index:] else "nothing more"
        for side in (gold, predicted)
    )
    message = f"the tokens spell different texts from gold sentence {number or 1}{name} on: "
    message += f"the gold has {left}, and the prediction {right}"
    if nfc(gold.characters) == nfc(predicted.characters):
        message += "; they differ only in Unicode normalisation, so convert both to NFC"
    return message
