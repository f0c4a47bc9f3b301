"""Named entities, from the BIO or BIOSE labels of a document's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hf_mrl.documents import Document, Word


@dataclass(slots=True)
class Entity:
    """`text` is `document.text[start:end]`. It may start inside a token, after a preposition."""

    text: str
    category: str
    start: int
    end: int
    words: list[Word]


def document_entities(document: Document, key: str) -> list[Entity]:
    return [
        Entity(document.text[words[0].start : words[-1].end], category, words[0].start, words[-1].end, words)
        for sentence in document.sentences
        for category, words in _mentions(sentence.words, key)
    ]


def _mentions(words: Sequence[Word], key: str) -> Iterator[tuple[str, list[Word]]]:
    """A model labels each word on its own, so a mention that is never opened or closed still counts."""
    current: list[Word] = []
    open_category, is_closed = "", True
    for word in words:
        place, _, category = (word.labels or {}).get(key, "O").partition("-")
        if current and (is_closed or place in ("B", "S") or category != open_category):
            yield open_category, current
            current = []
        if category:
            current.append(word)
        open_category, is_closed = category, place in ("E", "S")
    if current:
        yield open_category, current
