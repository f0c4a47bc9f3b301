"""JSON lines: one document a line, as input and as output."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import Any

import orjson

from hf_mrl.documents import TOKENS_AT_ONCE, Document, Part, Sentence
from hf_mrl.errors import FileError
from hf_mrl.formats.dicts import document_to_dict, entities_to_dicts, sentence_to_dict
from hf_mrl.formats.textfile import PathLike, display_name

_SPOOL_CHARACTERS = 1 << 20
# Python and pandas write NaN for a missing value, which JSON itself cannot hold.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def parse_record(line: tuple[int, str], path: PathLike, *, text_field: str, id_field: str | None) -> Document:
    """A document without sentences. Unless `id_field` is given, "id" is used where there is one."""
    error = partial(FileError, display_name(path), line[0])
    if line[1].lstrip().startswith("["):
        raise error("a JSON array; expected an object on each line, as `jq -c '.[]'` writes them")
    try:
        # Files that were joined end to end keep their byte-order marks.
        record = _DECODER.decode(line[1].removeprefix("\ufeff").strip())
    except (ValueError, RecursionError) as cause:
        reason = f"{cause.msg}: column {cause.colno}" if isinstance(cause, json.JSONDecodeError) else cause
        raise error(f"not JSON ({reason}); each line must be one whole object") from None
    if not isinstance(record, dict):
        raise error(f'expected an object such as {{"{text_field}": "..."}} on each line')
    for field, option in ((text_field, "--text-field"), (id_field, "--id-field")):
        if field is not None and field not in record:
            raise error(f"no field {field!r}; name one of {list(record)[:10]} with {option}")
    text, name = record[text_field], record.get(id_field or "id")
    if not isinstance(text, str):
        raise error(f"the field {text_field!r} is {json.dumps(text):.40}, not a string")
    if isinstance(name, dict | list):
        raise error(
            f"the field {id_field or 'id'!r} must be a string or a number; name another with --id-field"
        )
    meta = {key: value for key, value in record.items() if key not in (text_field, id_field or "id")}
    return Document(name, text, [], meta=meta or None)


def to_json(value: Any) -> str:
    """Compact JSON that stays on one line for every reader, `str.splitlines` included."""
    try:
        text = orjson.dumps(value).decode()
    except TypeError:
        # orjson refuses lone surrogates and integers beyond 64 bits, and JSON input may hold both.
        return json.dumps(value, separators=(",", ":"), default=str)
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def format_jsonl(parts: Iterable[Part]) -> Iterator[str]:
    """One line of `to_dict()` for each document."""
    parts = iter(parts)
    for part in parts:
        if part.last:
            yield to_json(document_to_dict(part.document)) + "\n"
        else:
            yield from _long_line(part, parts)


def _long_line(first: Part, rest: Iterator[Part]) -> Iterator[str]:
    """A document of several parts. Its sentences go out as they come, and the rest waits on disk."""
    fields = document_to_dict(replace(first.document, text="", sentences=[]))
    del fields["text"], fields["sentences"]
    has_entities = fields.pop("entities", None) is not None
    yield to_json(fields)[:-1] + ',"sentences":['
    separator = ""
    with _spool() as text, _spool() as entities:
        for part in chain([first], rest):
            text.write(to_json(part.document.text)[1:-1])
            if has_entities and (found := entities_to_dicts(part.document, part.offset)):
                entities.write("," * bool(entities.tell()) + to_json(found)[1:-1])
            for sentence in part.document.sentences:
                yield from _sentence_pieces(separator, sentence, part.offset)
                separator = ","
            if part.last:
                break
        for opening, file in [('],"entities":[', entities)] * has_entities + [('],"text":"', text)]:
            file.seek(0)
            yield opening
            yield from iter(partial(file.read, _SPOOL_CHARACTERS), "")
    yield '"}\n'


def _spool() -> SpooledTemporaryFile[str]:
    return SpooledTemporaryFile(_SPOOL_CHARACTERS, "w+", encoding="utf-8")


def _sentence_pieces(separator: str, sentence: Sentence, offset: int) -> Iterator[str]:
    if len(sentence.tokens) <= TOKENS_AT_ONCE:
        yield separator + to_json(sentence_to_dict(sentence, offset))
        return
    fields = sentence_to_dict(replace(sentence, tokens=[]), offset)
    del fields["tokens"]
    separator += to_json(fields)[:-1] + ',"tokens":['
    for start in range(0, len(sentence.tokens), TOKENS_AT_ONCE):
        some = replace(sentence, tokens=sentence.tokens[start : start + TOKENS_AT_ONCE])
        yield separator + to_json(sentence_to_dict(some, offset)["tokens"])[1:-1]
        separator = ","
    yield "]}"
