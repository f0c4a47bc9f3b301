"""Pre-segmented text: the input itself, with a marker wherever a token divides into words."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from hf_mrl.documents import Document, Part, join_parts
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.jsonl import to_json

DEFAULT_MARKER = "+"


def segment(document: Document, marker: str = DEFAULT_MARKER) -> str:
    check_marker(marker)
    text, first = document.text, marker[0]
    cuts = [
        word.start
        for sentence in document.sentences
        for token in sentence.tokens
        if len(token.words) > 1
        for word in token.words
        if token.start < word.start < word.end
    ]
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    # Escaping the first character, and not just the whole marker, keeps "@" beside "@@" unambiguous.
    if first in text or "\\" in text:
        pieces = [piece.replace("\\", "\\\\").replace(first, "\\" + first) for piece in pieces]
    return marker.join(pieces)


def desegment(text: str, marker: str = DEFAULT_MARKER) -> str:
    """The inverse of `Document.to_segments`. A backslash that escapes nothing stays, so any text is valid."""
    check_marker(marker)
    if "\\" not in text:
        return text.replace(marker, "")
    return re.sub(rf"\\(\\|{re.escape(marker[0])})|{re.escape(marker)}", r"\1", text)


def check_marker(marker: str) -> None:
    if not isinstance(marker, str) or not marker or re.search("[\\\\\r\n]", marker):
        raise HfMrlError(f"a marker is one or more characters, with no backslash or line end, not {marker!r}")


def format_segments(
    parts: Iterable[Part],
    *,
    marker: str | None = None,
    input: str = "text",
    text_field: str | None = None,
    id_field: str | None = None,
) -> Iterator[str]:
    """The output has the shape of the `input` format: running text, a line a document, or JSON records."""
    marker = DEFAULT_MARKER if marker is None else marker
    check_marker(marker)
    if input in ("jsonl", "csv"):
        return _records(parts, marker, text_field or "text", id_field or "id")
    return _texts(parts, marker, ends_lines=input in ("lines", "conllu"))


def _texts(parts: Iterable[Part], marker: str, *, ends_lines: bool) -> Iterator[str]:
    """A line end is added only where two documents would otherwise run together."""
    line_is_open = False
    for part in parts:
        separator = "\n" if part.first and line_is_open else ""
        text = separator + segment(part.document, marker) + ("\n" if part.last and ends_lines else "")
        if text:
            line_is_open = not text.endswith("\n")
            yield text


def _records(parts: Iterable[Part], marker: str, text_field: str, id_field: str) -> Iterator[str]:
    segmented = (_as_segmented_text(part, marker) for part in parts)
    for document in join_parts(segmented):
        record = {id_field: document.id, text_field: document.text, **(document.meta or {})}
        yield to_json(record) + "\n"


def _as_segmented_text(part: Part, marker: str) -> Part:
    """Without its sentences, so that a long record's analysis is never held whole."""
    document = Document(part.document.id, segment(part.document, marker), [], meta=part.document.meta)
    return Part(document, first=part.first, last=part.last)
