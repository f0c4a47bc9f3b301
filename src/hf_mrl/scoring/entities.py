"""NEMO's label files, and its entity F1 (Bareket and Tsarfaty 2021), for which the words may differ."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from hf_mrl.documents.entities import read_mentions
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.conllu_syntax import NumberedLine
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.scoring.pairing import Annotated, paired_words
from hf_mrl.scoring.score import Score

Labelled = Sequence[tuple[str, str]]

_LABEL = re.compile(r"O|[BIMES]-\S+")


def is_label(label: str) -> bool:
    """Whether this is a word's entity label, or a token's several joined by `^`."""
    return all(map(_LABEL.fullmatch, label.split("^")))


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


class LabelledSentence(NamedTuple):
    line: int
    items: list[tuple[str, str]]


def read_bmes(path: PathLike, *, encoding: str = "utf-8") -> Iterator[LabelledSentence]:
    """A form and its entity label on each line, and a blank line after each sentence."""
    return parse_bmes(read_lines(path, encoding=encoding), path)


def parse_bmes(lines: Iterable[NumberedLine], path: PathLike) -> Iterator[LabelledSentence]:
    file = display_name(path)
    for is_sentence, run in groupby(lines, key=lambda line: bool(line[1].strip())):
        if is_sentence:
            rows = list(run)
            yield LabelledSentence(rows[0][0], [_item(line.split(), file, number) for number, line in rows])


def _item(fields: list[str], file: str, line: int) -> tuple[str, str]:
    *form, label = fields  # A form may hold spaces.
    if not form or not is_label(label):
        raise FileError(
            file, line, f"expected a form and a label such as O or B-PER, found {label[:40]!r} last"
        )
    if len(form) > 1 and is_label(form[-1]):
        raise FileError(file, line, "expected one label, found several columns; nested entities are not read")
    return " ".join(form), label
