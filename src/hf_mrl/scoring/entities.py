"""NEMO's entity F1 (Bareket and Tsarfaty 2021), which does not need both sides to have the same words."""

import re
from collections.abc import Iterator, Sequence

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

    Labels are BIOSE, in which a mention counts only once it is closed. If the gold closes none, both sides
    are read as BIO. A token's labels joined by `^` count as one label for the whole token.
    """
    if len(gold) != len(predicted):
        raise HfMrlError(f"the gold has {len(gold)} sentences, and the prediction {len(predicted)}")
    left, right = (
        [[(form, _token_label(label)) for form, label in sentence] for sentence in side]
        for side in (gold, predicted)
    )
    is_biose = any(label[0] in "ES" for sentence in left for _, label in sentence)
    score = Score.zeros(len(gold))
    for number, sentences in enumerate(zip(left, right, strict=True)):
        score.add(number, *(list(_mentions(s if is_biose else _closed(s))) for s in sentences))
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


def _token_label(label: str) -> str:
    if not is_label(label):
        raise HfMrlError(f"{label!r} is not an entity label such as O, B-PER, I-PER, E-PER or S-PER")
    inside = [part for part in label.split("^") if part != "O"]
    if not inside:
        return "O"
    opens, closes = inside[0][0] in "BS", inside[-1][0] in "ES"
    return ("S" if opens and closes else "B" if opens else "E" if closes else "I") + inside[0][1:]


def _closed(sentence: Labelled) -> Labelled:
    """BIO as BIOSE."""
    following = [label for _, label in sentence[1:]] + ["O"]
    return [
        (
            form,
            label if after == f"I{label[1:]}" else {"B": "S", "I": "E"}.get(label[0], label[0]) + label[1:],
        )
        for (form, label), after in zip(sentence, following, strict=False)
    ]


def _mentions(sentence: Labelled) -> Iterator[tuple[str, str]]:
    forms: list[str] = []
    category = ""
    for form, label in sentence:
        if label[0] in "BS":
            forms, category = [form], label[2:]
        elif label == "O":
            forms = []
        elif forms:
            forms.append(form)
        if forms and label[0] in "ES":
            yield "".join(forms), category
            forms = []
