"""NEMO's entity F1 (Bareket and Tsarfaty 2021), which does not need both sides to have the same words."""

import re
from collections.abc import Sequence

from hf_mrl.documents.entities import read_mentions
from hf_mrl.errors import HfMrlError
from hf_mrl.scoring.pairing import Annotated, pair_sides
from hf_mrl.scoring.score import Score

Labelled = Sequence[tuple[str, str]]

_LABEL = re.compile(r"O|[BIMES]-\S+")


def is_label(label: str) -> bool:
    """Whether this is a word's entity label, or a token's several joined by `^`."""
    return all(map(_LABEL.fullmatch, label.split("^")))


def entity_score(gold: Sequence[Labelled], predicted: Sequence[Labelled]) -> Score:
    """Score sentences of (form, label) as multisets of (joined forms, category), positions ignored.

    Labels are BIO or BIOSE, and give the mentions that `Document.entities` does.
    """
    if len(gold) != len(predicted):
        raise HfMrlError(f"the gold has {len(gold)} sentences, and the prediction {len(predicted)}")
    score = Score.zeros(len(gold))
    for number, sentences in enumerate(zip(gold, predicted, strict=True)):
        score.add(number, *map(_mentions, sentences))
    return score


def labelled_entity_score(gold: Annotated, predicted: Annotated, *, label: str = "NER") -> Score:
    """`entity_score` over documents, whose words hold their entity labels in `word.labels[label]`."""
    sides = pair_sides(gold, predicted)
    left, right = (
        [
            [(word.form, (word.labels or {}).get(label, "O")) for word in words]
            for words in side.words_by_gold_sentence(len(sides[0].sentences))
        ]
        for side in sides
    )
    return entity_score(left, right)


def _mentions(sentence: Labelled) -> list[tuple[str, str]]:
    labels = [label for _, label in sentence]
    for label in labels:
        if not is_label(label):
            raise HfMrlError(f"{label!r} is not an entity label such as O, B-PER, I-PER, E-PER or S-PER")
    return [
        ("".join(form for form, _ in sentence[span]), category) for category, span in read_mentions(labels)
    ]
