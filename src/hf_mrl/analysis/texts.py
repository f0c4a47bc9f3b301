"""The texts and ids that a caller hands over, checked and paired."""

from collections.abc import Iterable, Iterator, Mapping
from time import monotonic
from typing import Any

from hf_mrl.documents import Document
from hf_mrl.errors import HfMrlError

DocumentId = str | int | None

_MISSING = object()
_EARLY_PAUSES = {1, 4, 16, 64}
_SLOW_SOURCE_SECONDS = 0.1


def blank_documents(texts: Iterable[str], ids: Iterable[DocumentId] | None) -> Iterator[Document]:
    """A document without sentences for each text. The arguments are checked now, and the items lazily."""
    # A dict or a table would be taken for its keys, and a string for its letters.
    if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns") or not _is_iterable(texts):
        shapes = "a string or an iterable of strings, such as a list or one column of a table"
        raise HfMrlError(f"expected {shapes}, not {type(texts).__name__}")
    if ids is not None and (isinstance(ids, str | bytes) or not _is_iterable(ids)):
        raise HfMrlError(f"ids= takes one id for each text, such as a list, not {type(ids).__name__}")
    return _paired(texts, None if ids is None else iter(ids))


def with_pauses(documents: Iterable[Document]) -> Iterator[Document | None]:
    """Add a None wherever results should not wait for a full block: early on, and when the source is slow."""
    asked = monotonic()
    for count, document in enumerate(documents, 1):
        waited = monotonic() - asked
        yield document
        if count in _EARLY_PAUSES or waited > _SLOW_SOURCE_SECONDS:
            yield None
        asked = monotonic()


def _paired(texts: Iterable[str], ids: Iterator[DocumentId] | None) -> Iterator[Document]:
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise HfMrlError(f"the item at position {position} is {_described(text)}, not a string")
        name: Any = None if ids is None else next(ids, _MISSING)
        if name is _MISSING:
            raise HfMrlError(f"ids= is shorter than the texts: the text at position {position} has no id")
        # numpy's numbers and strings become Python's, which JSON can hold.
        yield Document(name.item() if hasattr(name, "item") else name, str(text), [])
    if ids is not None and next(ids, _MISSING) is not _MISSING:
        raise HfMrlError("ids= is longer than the texts")


def _is_iterable(value: object) -> bool:
    return isinstance(value, Iterable) or hasattr(value, "__getitem__")


def _described(item: object) -> str:
    is_missing = item is None or str(item) in ("nan", "<NA>")
    return f"a missing value ({item})" if is_missing else f"of type {type(item).__name__}"
