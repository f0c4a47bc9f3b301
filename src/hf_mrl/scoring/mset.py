"""Aligned mset (Seker and Tsarfaty 2020): each token's words are compared as multisets of signatures."""

import reprlib
from collections.abc import Hashable, Sequence
from typing import Any

from hf_mrl.documents import Word
from hf_mrl.errors import HfMrlError
from hf_mrl.scoring.pairing import Annotated, PlacedToken, pair_sides, paired_tokens
from hf_mrl.scoring.score import Score

Nested = Sequence[Sequence[Sequence[Hashable]]]

SIGNATURE_FIELDS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel")
_SHAPE = 'the shape is sentences > tokens > signatures, as in [[["b/IN", "bit/NOUN"], ["lbn/ADJ"]]]'


def aligned_mset(*, predictions: Nested, references: Nested) -> Score:
    """Score sentences of tokens of signatures, which are strings, numbers or tuples of them.

    Args:
        predictions: for each token of each sentence, a list with the signature of each predicted word.
        references: the gold signatures, for the same sentences and tokens.
    """
    check_nesting(predictions=predictions, references=references)
    score = Score.zeros(len(references))
    for number, sentences in enumerate(zip(references, predictions, strict=True)):
        for gold, predicted in zip(*sentences, strict=True):
            score.add(number, list(gold), list(predicted))
    return score


def check_nesting(*, predictions: Any, references: Any) -> None:
    """Refuse input that is not nested three deep, or whose sentences or tokens cannot be paired."""
    _check_level(predictions, "predictions", ("sentences", "tokens", "signatures"))
    _check_level(references, "references", ("sentences", "tokens", "signatures"))
    if len(predictions) != len(references):
        counts = f"{len(predictions)} sentences, and references {len(references)}"
        raise HfMrlError(f"predictions has {counts}; {_SHAPE}")
    for number, (predicted, gold) in enumerate(zip(predictions, references, strict=True)):
        if len(predicted) != len(gold):
            counts = f"{len(predicted)} tokens, and references[{number}] {len(gold)}"
            raise HfMrlError(f"predictions[{number}] has {counts}, but they must be equal; {_SHAPE}")


def _check_level(value: Any, name: str, levels: tuple[str, ...]) -> None:
    if not levels:
        parts = value if isinstance(value, tuple) else (value,)
        if not all(part is None or isinstance(part, str | int) for part in parts) or value is None:
            found = reprlib.repr(value)
            raise HfMrlError(f"{name} must be a string, a number or a tuple of them, not {found}; {_SHAPE}")
    # A tuple in a token's place is more likely a signature whose token was left out.
    elif not isinstance(value, Sequence if levels[1:] else list) or isinstance(value, str | bytes):
        raise HfMrlError(f"{name} must be a list of {levels[0]}, not {reprlib.repr(value)}; {_SHAPE}")
    else:
        for index, item in enumerate(value):
            _check_level(item, f"{name}[{index}]", levels[1:])


def mset_score(gold: Annotated, predicted: Annotated, *, fields: Sequence[str] = ("form", "upos")) -> Score:
    """Aligned mset over documents. Tokens are paired by span, and an unpaired one's words are wrong.

    The field `head` is the head's form, so ("form", "head", "deprel") is the CATS paper's dependency F1.

    Args:
        gold: a document, or any number of documents or sentences.
        predicted: the same text, as a system has analysed it.
        fields: those of `SIGNATURE_FIELDS` in which two words must agree.
    """
    if not fields or isinstance(fields, str) or not set(fields) <= set(SIGNATURE_FIELDS):
        choices = ", ".join(SIGNATURE_FIELDS)
        raise HfMrlError(f"a signature is a list of fields from {choices}; got {fields!r}")
    gold_side, predicted_side = pair_sides(gold, predicted)
    score = Score.zeros(len(gold_side.sentences))
    for left, right in paired_tokens(gold_side, predicted_side):
        if token := left or right:
            score.add(token.span.gold_sentence, _signatures(left, fields), _signatures(right, fields))
    return score


def _signatures(placed: PlacedToken | None, fields: Sequence[str]) -> list[Hashable]:
    if placed is None:
        return []
    words = placed.sentence_words
    return [tuple([_value(word, name, words) for name in fields]) for word in placed.token.words]


def _value(word: Word, name: str, words: Sequence[Word]) -> Hashable:
    if name == "head":
        return words[word.head - 1].form if word.head and 0 < word.head <= len(words) else word.head
    if name == "feats":
        return frozenset((word.feats or "_").split("|"))
    return getattr(word, name) or "_"
