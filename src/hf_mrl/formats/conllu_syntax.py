"""The lines of one CoNLL-U sentence, checked and turned into tokens and words."""

import re
from collections.abc import Iterable, Iterator
from sys import intern

from hf_mrl.documents import EmptyNode, Sentence, Token, Word
from hf_mrl.errors import FileError

NumberedLine = tuple[int, str]

_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_RANGE_COLUMNS = ["_"] * 7


def sentence_blocks(lines: Iterable[NumberedLine | None]) -> Iterator[list[NumberedLine] | None]:
    """The lines of each sentence. A pause, which is None, passes through."""
    block: list[NumberedLine] = []
    for line in lines:
        if line is None:
            yield None
        elif line[1].strip():
            block.append(line)
        elif block and not block[-1][1].startswith("#"):
            yield block
            block = []
    if block:
        yield block


def parse_sentence(block: list[NumberedLine], path: str) -> Sentence:
    """The sentence, with no offsets yet. `path` is for messages."""
    parser = _Parser(path)
    for line in block:
        parser.add(*line)
    parser.check_complete()
    if block[-1][1][-1].isspace():
        # An editor padded these lines. Elsewhere a comment may really end in a space.
        parser.comments = [comment.rstrip() for comment in parser.comments]
    sentence = Sentence(None, 0, 0, parser.tokens, parser.comments, parser.empty_nodes or None)
    sentence.id = sentence.comment("sent_id")
    return sentence


class _Parser:
    def __init__(self, path: str) -> None:
        self.path, self.line = path, 0
        self.comments: list[str] = []
        self.tokens: list[Token] = []
        self.empty_nodes: list[EmptyNode] = []
        self.heads: list[int | None] = []
        self.word_lines: list[int] = []
        self.range_end = self.range_line = 0

    def add(self, number: int, line: str) -> None:
        self.line = number
        if line[0] == "#":
            if self.tokens or self.empty_nodes:
                raise self._error("a comment inside a sentence; is a blank line missing before it?")
            self.comments.append(line)
            return
        columns = line.strip().split("\t")
        if len(columns) != len(_COLUMNS):
            raise self._error(f"expected 10 tab-separated columns, found {len(columns)}")
        if "" in columns:
            raise self._error(f"{_COLUMNS[columns.index('')]} is empty; CoNLL-U writes _ for no value")
        count = len(self.heads)
        if columns[0] == str(count + 1):
            self._add_word(self._word(columns))
        elif match := _RANGE.fullmatch(columns[0]):
            self._add_range(int(match[1]), int(match[2]), columns)
        elif re.fullmatch(rf"{count}\.[0-9]+", columns[0]):
            self.empty_nodes.append(EmptyNode(columns[0], self._word(columns)))
        else:
            raise self._error(f"expected the ID {count + 1}, found {columns[0]!r}")

    def _add_word(self, word: Word) -> None:
        if len(self.heads) < self.range_end:
            self.tokens[-1].words.append(word)
        else:
            self.tokens.append(Token(word.form, 0, 0, [word]))
        self.heads.append(word.head)
        self.word_lines.append(self.line)

    def _add_range(self, first: int, last: int, columns: list[str]) -> None:
        if first <= self.range_end:
            raise self._error(f"the range {columns[0]} overlaps the one before it")
        if first != len(self.heads) + 1 or last < first:
            raise self._error(f"expected a range from word {len(self.heads) + 1} on, found {columns[0]}")
        token = Token(columns[1], 0, 0, [], misc=_optional(columns[9]))
        if first == last or columns[2:9] != _EMPTY_RANGE_COLUMNS:
            token.range_columns = columns[2:9]
        self.tokens.append(token)
        self.range_end, self.range_line = last, self.line

    def check_complete(self) -> None:
        if self.range_end > len(self.heads):
            cause = f"the range ends at word {self.range_end}, but the sentence at word {len(self.heads)}"
            raise self._error(cause, self.range_line)
        if not self.heads:
            raise self._error("a sentence without words")
        self._check_heads()

    def _check_heads(self) -> None:
        """Walk up from each word. Meeting this walk's own trail is a cycle, and an older trail is safe."""
        walk_of = [-1] + [0] * len(self.heads)
        for start in range(1, len(walk_of)):
            word = start
            while not walk_of[word]:
                walk_of[word] = start
                head = self.heads[word - 1] or 0
                if head >= len(walk_of):
                    raise self._error(f"HEAD {head} is not a word of the sentence", self.word_lines[word - 1])
                word = head
            if walk_of[word] == start:
                raise self._error(f"the heads form a cycle through word {word}", self.word_lines[word - 1])

    def _word(self, columns: list[str]) -> Word:
        _, form, lemma, upos, xpos, feats, head, deprel, deps, misc = columns
        if head != "_" and not (head.isascii() and head.isdigit() and len(head) < 10):
            raise self._error(f"HEAD must be a number or _, found {head!r}")
        return Word(
            form,
            form,
            None if lemma == "_" else lemma,
            _optional(upos),
            _optional(feats) or "",
            xpos=_optional(xpos),
            head=None if head == "_" else int(head),
            deprel=_optional(deprel),
            deps=_optional(deps),
            misc=_optional(misc),
        )

    def _error(self, cause: str, line: int | None = None) -> FileError:
        return FileError(self.path, line or self.line, cause)


def _optional(column: str) -> str | None:
    # Tags repeat, and sharing them halves a treebank's memory.
    return None if column == "_" else intern(column)
