"""Where BIO or BIOSE labels mark mentions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

# The key of `Word.labels`, and of MISC, under which names are labelled.
KEY = "NER"
_LABEL = re.compile(r"O|[BIMES]-\S+")


def is_label(label: str) -> bool:
    """Whether this is a word's entity label, or a token's several joined by `^`."""
    return all(map(_LABEL.fullmatch, label.split("^")))


def mention_labels(mentions: Iterable[tuple[str, slice]], words: int) -> list[str]:
    """The BIOSE labels of so many words, which are empty outside the mentions. These must not overlap."""
    labels = [""] * words
    for category, span in mentions:
        size = span.stop - span.start
        labels[span] = [f"{place}-{category}" for place in (f"B{'I' * (size - 2)}E" if size > 1 else "S")]
    return labels


def read_mentions(labels: Sequence[str]) -> Iterator[tuple[str, slice]]:
    """Each mention's category and place among one sentence's labels, for users and the scorer alike.

    A mention that is never opened or closed still counts, and a change of category starts a new one.
    """
    start, current, is_closed = 0, "", True
    for index, label in enumerate([*labels, "O"]):
        category, opens, closes = _read_label(label)
        if is_closed or opens or category != current:
            if current:
                yield current, slice(start, index)
            start = index
        current, is_closed = category, closes


@lru_cache(maxsize=1 << 10)
def _read_label(label: str) -> tuple[str, bool, bool]:
    """Its category, and whether it opens and closes a mention. Labels joined by `^` count as one."""
    inside = [part for part in label.split("^") if part != "O"] or ["O"]
    return (
        inside[0].partition("-")[2],
        inside[0].startswith(("B-", "S-")),
        inside[-1].startswith(("E-", "S-")),
    )
