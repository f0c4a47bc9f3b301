"""A request's fields, from its query and from either kind of form, as strict UTF-8.

Starlette's own parsers read as Latin-1 what `curl --data` sends unescaped, and whatever is not UTF-8.
"""

from collections.abc import Iterator
from email import message_from_bytes
from email.utils import collapse_rfc2231_value
from urllib.parse import parse_qsl

from hf_mrl.errors import HfMrlError

_MOST_FIELDS = 32
_URL_ENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def read_fields(query: bytes, content_type: str, body: bytes) -> dict[str, str]:
    """The fields by name. One in the body replaces its namesake in the query."""
    kind = content_type.partition(";")[0].strip().lower()
    if body and kind not in (_URL_ENCODED, _MULTIPART):
        raise HfMrlError(f"send the fields as {_URL_ENCODED} or {_MULTIPART}; JSON goes to /analyze")
    try:
        form = _parts(content_type, body) if kind == _MULTIPART else _pairs(body)
        return dict([*_pairs(query), *form])
    except UnicodeError:
        raise HfMrlError("data and the other fields must be in UTF-8") from None


def _pairs(encoded: bytes) -> list[tuple[str, str]]:
    _check_count(encoded.count(b"&"))
    return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict")


def _parts(content_type: str, body: bytes) -> Iterator[tuple[str, str]]:
    head = f"Content-Type: {content_type}\r\n\r\n".encode("latin-1")
    boundary = message_from_bytes(head).get_boundary() or ""
    _check_count(body.count(f"--{boundary}".encode()) if boundary else 0)
    try:
        form = message_from_bytes(head + body)
    except RecursionError:
        raise HfMrlError("the multipart form holds other forms") from None
    if form.defects:
        raise HfMrlError("the multipart form is incomplete, or lacks the boundary that its header names")
    for part in list(form.walk())[1:]:
        name, value = part.get_param("name", header="Content-Disposition"), part.get_payload(decode=True)
        if not name or not isinstance(value, bytes):
            raise HfMrlError("each part of a multipart form needs a name, and text as its value")
        yield collapse_rfc2231_value(name), value.decode()


def _check_count(fields: int) -> None:
    if fields > _MOST_FIELDS:
        raise HfMrlError(f"there are more than {_MOST_FIELDS} fields; is an & in data not escaped as %26?")
