"""Named entities, from the BIO or BIOSE labels of a document's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hf_mrl.documents import Document, Word
from hf_mrl.errors import HfMrlError


@dataclass(slots=True)
class Entity:
    """`text` is `document.text[start:end]`. It may start inside a token, after a preposition."""

    text: str
    category: str
    start: int
    end: int
    words: list[Word]


def document_entities(document: Document, key: str) -> list[Entity]:
    if key not in (document.label_keys or ()) and not any(key in (w.labels or ()) for w in document.words):
        source = f"the model {document.model} gave this document" if document.model else "this document has"
        raise HfMrlError(
            f"{source} no {key} labels; train a model with `hf-mrl train cats --labels {key}`, "
            f"or read a labelled file with read_conllu(path, labels=[{key!r}])"
        )
    entities = []
    for sentence in document.sentences:
        words = sentence.words
        for category, span in read_mentions([(word.labels or {}).get(key, "O") for word in words]):
            start, end = words[span.start].start, words[span.stop - 1].end
            entities.append(Entity(document.text[start:end], category, start, end, words[span]))
    return entities


def read_mentions(labels: Sequence[str]) -> Iterator[tuple[str, slice]]:
    """Each mention's category and place among one sentence's labels, for users and the scorer alike.

    A model labels each word on its own, so a mention that is never opened or closed still counts, and a
    change of category starts a new one.
    """
    start, current, is_closed = 0, "", True
    for index, label in enumerate([*labels, "O"]):
        category, opens, closes = _read_label(label)
        if is_closed or opens or category != current:
            if current:
                yield current, slice(start, index)
            start = index
        current, is_closed = category, closes


def _read_label(label: str) -> tuple[str, bool, bool]:
    """Its category, and whether it opens and closes a mention. Labels joined by `^` count as one."""
    inside = [part for part in label.split("^") if part != "O"] or ["O"]
    return (
        inside[0].partition("-")[2],
        inside[0].startswith(("B-", "S-")),
        inside[-1].startswith(("E-", "S-")),
    )
