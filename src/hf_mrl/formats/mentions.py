"""Entity mentions as corpora publish them: labels in a column, character spans, or brackets in MISC."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from hf_mrl.documents import Sentence, parse_pairs
from hf_mrl.documents.entities import KEY as KEY
from hf_mrl.documents.entities import is_label, mention_labels
from hf_mrl.errors import FileError
from hf_mrl.formats.conllu_syntax import NumberedLine
from hf_mrl.formats.jsonl import parse_record
from hf_mrl.formats.textfile import PathLike, display_name, read_lines

# The MISC key of brackets such as `Entity=(PER`.
BRACKETS_KEY = "Entity"
# A category, and a range of words or of characters.
Mention = tuple[str, slice]

_USUAL_NAMES = {"PERSON": "PER", "ORGANIZATION": "ORG", "ORGANISATION": "ORG", "LOCATION": "LOC"}
_USUAL_NAMES |= {name: name for name in _USUAL_NAMES.values()}
_BEFORE_NAMES, _AFTER_NAMES = ("ADP", "CCONJ", "SCONJ"), ("ADP", "AUX")
# Coreference corpora use the same key, with numbered ids that this does not match.
_BRACKET = re.compile(r"(\(?)([A-Za-z_]+)(\)?)")


class LabelledSentence(NamedTuple):
    line: int
    items: list[tuple[str, str]]


def read_bmes(path: PathLike, *, encoding: str = "utf-8") -> Iterator[LabelledSentence]:
    """A form and its entity label on each line, and a blank line after each sentence."""
    return parse_bmes(read_lines(path, encoding=encoding), path)


def parse_bmes(lines: Iterable[NumberedLine], path: PathLike) -> Iterator[LabelledSentence]:
    """The first row shows whether there are columns between the two, such as CoNLL-2003's tags."""
    file, between = display_name(path), None
    for is_sentence, run in groupby(lines, key=lambda line: _is_row(line[1])):
        if is_sentence:
            rows = [(number, line.split()) for number, line in run]
            if between is None:
                between = max(len(rows[0][1]) - 2, 0)
            yield LabelledSentence(rows[0][0], [_item(each, between, file, number) for number, each in rows])


def _is_row(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("-DOCSTART-")


def _item(fields: list[str], between: int, file: str, line: int) -> tuple[str, str]:
    *form, label = fields  # A form may hold spaces.
    if not form or not is_label(label):
        raise FileError(
            file, line, f"expected a form and a label such as O or B-PER, found {label[:40]!r} last"
        )
    if len(form) > 1 and all(map(is_label, form[-between or -1 :])):
        raise FileError(file, line, "expected one label, found several columns; nested entities are not read")
    if len(form) <= between:
        raise FileError(
            file, line, f"expected {between + 2} columns as in the first row, found {len(fields)}"
        )
    return " ".join(form[: len(form) - between]), label


def parse_spans(lines: Iterable[NumberedLine], path: PathLike) -> Iterator[tuple[str, list[Mention]]]:
    """The text and the mentions of each JSON line."""
    for line in filter(lambda line: line[1].strip(), lines):
        try:
            record = parse_record(line, path, text_field="text", id_field=None)
        except FileError as error:  # Its advice is for `analyze`, which has an option to name the field.
            raise FileError(error.path, error.line, error.cause.partition("; name ")[0]) from None
        fields = record.meta or {}
        spans = next((fields[key] for key in ("spans", "entities", "label") if key in fields), None)
        if not isinstance(spans, list):
            raise FileError(display_name(path), line[0], 'expected a list such as "spans": [[0, 4, "PER"]]')
        yield record.text, [_span(each, record.text, display_name(path), line[0]) for each in spans]


def _span(given: Any, text: str, file: str, line: int) -> Mention:
    match given:
        case [int(start), int(end), str(name)] | {"start": int(start), "end": int(end), "label": str(name)}:
            if 0 <= start < end <= len(text) and name.strip():
                return "_".join(name.split()), slice(start, end)
    cause = (
        f"expected a start, an end within the text's {len(text)} characters and a label, found {given!r:.60}"
    )
    raise FileError(file, line, cause)


def bracketed_mentions(sentence: Sentence) -> list[Mention]:
    """Those that `Entity=(PER` opens and `Entity=PER)` closes, in MISC, in the order in which they open.

    Published treebanks have brackets without a partner. Such a one marks its own word.
    """
    mentions: list[Mention] = []
    opened: dict[str, list[int]] = {}
    for place, word in enumerate(sentence.words):
        marks = parse_pairs(word.misc).get(BRACKETS_KEY, "")
        for opens, category, closes in () if _BRACKET.sub("", marks) else _BRACKET.findall(marks):
            waiting = opened.setdefault(category, [])
            if opens or (closes and not waiting):
                waiting.append(len(mentions))
                mentions.append((category, slice(place, place + 1)))
            if closes:
                at = waiting.pop()
                mentions[at] = category, slice(mentions[at][1].start, place + 1)
    return mentions


def without_clitics(mentions: Iterable[Mention], sentence: Sentence) -> Iterator[Mention]:
    """A preposition, conjunction or copula that shares a token with a name is no part of it."""
    words = sentence.words
    owners = [place for place, token in enumerate(sentence.tokens) for _ in token.words]
    for category, span in mentions:
        first, last = span.start, span.stop - 1
        while first < last and owners[first] == owners[first + 1] and words[first].upos in _BEFORE_NAMES:
            first += 1
        while first < last and owners[last] == owners[last - 1] and words[last].upos in _AFTER_NAMES:
            last -= 1
        yield category, slice(first, last + 1)


def outermost_labels(mentions: Iterable[Mention], words: int) -> Sequence[str]:
    """BIOSE labels for the mentions that lie in no other, with PER, ORG and LOC under those names."""
    kept: list[Mention] = []
    for category, span in sorted(mentions, key=lambda mention: (mention[1].start, -mention[1].stop)):
        if not kept or kept[-1][1].stop <= span.start:
            kept.append((usual_name(category), span))
    return mention_labels(kept, words)


def usual_name(category: str) -> str:
    return _USUAL_NAMES.get(category.upper(), category)
