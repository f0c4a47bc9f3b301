"""Text to time on. A token is a whitespace-separated string, so that every system is counted alike."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from hf_mrl.formats.textfile import read_lines

SENTENCE_TOKENS = 20


class Texts:
    """The distinct lines of some files, shuffled. None is dealt twice, so no cache is what gets timed."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._lines = list(
            dict.fromkeys(line for file in files for _, line in read_lines(file) if line.strip())
        )
        random.Random(0).shuffle(self._lines)
        self._unused = iter(self._lines)

    def paragraphs(self, tokens: int) -> list[str]:
        """New paragraphs of at least that many tokens in all."""
        return take(self._unused, tokens)

    def repeated(self, tokens: int) -> list[str]:
        """Paragraphs for a new process, from the start, and over again if they run out."""
        return take(cycle(self._lines), tokens)

    def sentences(self, count: int) -> list[str]:
        """New sentences of exactly `SENTENCE_TOKENS` tokens, made from the openings of longer ones."""
        openings = (line.split()[:SENTENCE_TOKENS] for line in self._unused)
        whole = (" ".join(tokens) for tokens in openings if len(tokens) == SENTENCE_TOKENS)
        found = list(islice((text + "." for text in whole if not set(text) & set(".?!؟")), count))
        if len(found) < count:
            raise SystemExit(f"the text has too few long sentences: {count} more are needed")
        return found


def take(lines: Iterator[str], tokens: int) -> list[str]:
    taken = []
    for line in lines:
        taken.append(line)
        tokens -= count_tokens(line)
        if tokens <= 0:
            return taken
    raise SystemExit(f"the text is {tokens:,} tokens too short; give more of it, or ask for less")


def count_tokens(text: str) -> int:
    return len(text.split())


def as_text(paragraphs: Sequence[str]) -> str:
    return "\n\n".join(paragraphs) + "\n"
