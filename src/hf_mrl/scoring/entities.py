"""NEMO's entity F1 (Bareket and Tsarfaty 2021), for which the words may differ."""

from collections.abc import Sequence

from hf_mrl.documents.entities import is_label, read_mentions
from hf_mrl.errors import HfMrlError
from hf_mrl.scoring.pairing import Annotated, paired_words
from hf_mrl.scoring.score import Score

Labelled = Sequence[tuple[str, str]]


def entity_score(gold: Sequence[Labelled], predicted: Sequence[Labelled]) -> Score:
    """Score sentences of (form, label) as multisets of (joined forms, category), positions ignored.

    Labels are BIO or BIOSE, and give the mentions that `Document.entities` does.

    Args:
        gold: for each sentence, its words' forms and labels.
        predicted: the same number of sentences, whose words may differ.
    """
    if len(gold) != len(predicted):
        raise HfMrlError(f"the gold has {len(gold)} sentences, and the prediction {len(predicted)}")
    score = Score.zeros(len(gold))
    for number, sentences in enumerate(zip(gold, predicted, strict=True)):
        score.add(number, *map(_mentions, sentences))
    return score


def labelled_entity_score(gold: Annotated, predicted: Annotated, *, label: str = "NER") -> Score:
    """`entity_score` over documents, whose words hold their entity labels in `word.labels[label]`.

    Args:
        gold: a document, or any number of documents or sentences.
        predicted: the same text, as a system has analysed it.
        label: the key of the entity labels. A word without one is outside any entity.
    """
    sides = paired_words(gold, predicted, lambda word: (word.form, (word.labels or {}).get(label) or "O"))
    return entity_score(*sides)


def _mentions(sentence: Labelled) -> list[tuple[str, str]]:
    labels = [label for _, label in sentence]
    for label in labels:
        if not is_label(label):
            raise HfMrlError(f"{label!r} is not an entity label such as O, B-PER, I-PER, E-PER or S-PER")
    return [
        ("".join(form for form, _ in sentence[span]), category) for category, span in read_mentions(labels)
    ]
