"""NEMO's files: a form and its entity label on each line, and a blank line after each sentence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hf_mrl.errors import FileError
from hf_mrl.formats.conllu_syntax import NumberedLine
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.scoring.entities import is_label


class LabelledSentence(NamedTuple):
    line: int
    items: list[tuple[str, str]]


def read_bmes(path: PathLike, *, encoding: str = "utf-8") -> Iterator[LabelledSentence]:
    return parse_bmes(read_lines(path, encoding=encoding), path)


def parse_bmes(lines: Iterable[NumberedLine], path: PathLike) -> Iterator[LabelledSentence]:
    sentence = None
    for number, line in lines:
        if line.strip():
            sentence = sentence or LabelledSentence(number, [])
            sentence.items.append(_item(line.split(), display_name(path), number))
        elif sentence:
            yield sentence
            sentence = None
    if sentence:
        yield sentence


def _item(fields: list[str], file: str, line: int) -> tuple[str, str]:
    *form, label = fields  # A form may hold spaces.
    if not form or not is_label(label):
        raise FileError(
            file, line, f"expected a form and a label such as O or B-PER, found {label[:40]!r} last"
        )
    if len(form) > 1 and is_label(form[-1]):
        raise FileError(file, line, "expected one label, found several columns; nested entities are not read")
    return " ".join(form), label
