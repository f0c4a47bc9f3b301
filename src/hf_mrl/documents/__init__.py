"""Documents, sentences, tokens and words. Offsets are code points of the document's text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hf_mrl.documents.collector import rare_collections
from hf_mrl.documents.entities import KEY, read_mentions
from hf_mrl.documents.packed import PackedTokens
from hf_mrl.documents.tokens import Alternative as Alternative
from hf_mrl.documents.tokens import Token, Word
from hf_mrl.documents.tokens import parse_pairs as parse_pairs
from hf_mrl.errors import HfMrlError

# A blank line, which ends a paragraph. The match stops where that line does.
PARAGRAPH_BREAK = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*(?>\r\n|\r|\n)|\u2029")
# Writers take a longer sentence in slices, so that writing it costs little memory beside holding it.
TOKENS_AT_ONCE = 4096
# What a document's `to_` methods call. The formats are built on documents, and enter themselves here.
CONVERSIONS: dict[str, Callable[..., Any]] = {}


@dataclass(slots=True)
class Entity:
    """`text` is `document.text[start:end]`. It may start inside a token, after a preposition."""

    text: str
    category: str
    start: int
    end: int
    words: list[Word]


class TermSpan(NamedTuple):
    """A search term, the characters of the document's text that it stands for, and its place for phrases."""

    term: str
    start: int
    end: int
    position: int


@dataclass(slots=True)
class EmptyNode:
    """An elided word of an enhanced tree, with an id such as "8.1"."""

    id: str
    word: Word


@dataclass(slots=True)
class Sentence:
    """`comments` holds the "#" lines of a sentence from CoNLL-U, and is None for one from raw text."""

    id: str | None
    start: int
    end: int
    tokens: list[Token]
    comments: list[str] | None = None
    empty_nodes: list[EmptyNode] | None = None

    @property
    def words(self) -> list[Word]:
        return [word for token in self.tokens for word in token.words]

    @property
    def root(self) -> Word:
        """The word that all the others hang on. Like the next two, it raises `HfMrlError` without a tree."""
        words, dependents = self._tree()
        return words[dependents[0][0] - 1]

    def children(self, word: Word) -> list[Word]:
        """The words whose head is `word`, which is one of this sentence's, in order."""
        words, dependents = self._tree()
        return [words[number - 1] for number in dependents[self._number(word)]]

    def subtree(self, word: Word) -> list[Word]:
        """`word`, which is one of this sentence's, and every word below it, in order."""
        (words, dependents), numbers = self._tree(), [self._number(word)]
        for number in numbers:
            numbers += dependents.pop(number, ())
        return [words[number - 1] for number in sorted(set(numbers))]

    def _tree(self) -> tuple[list[Word], dict[int | None, list[int]]]:
        """The words, and the numbers of each head's dependents."""
        words, dependents = self.words, defaultdict[int | None, list[int]](list)
        for number, word in enumerate(words, 1):
            dependents[word.head].append(number)
        if not dependents[0]:
            raise HfMrlError(
                f"sentence {self.id} has no tree; analyse it with a model that has 'head' in its "
                "info.fields, and do not skip trees"
            )
        return words, dependents

    def _number(self, word: Word) -> int:
        for number, each in enumerate(self.words, 1):
            if each is word:
                return number
        raise HfMrlError(f"expected one of the words of sentence {self.id}, not {word!r:.60}")

    def comment(self, key: str) -> str | None:
        """The value of `# key = value`: empty for a bare `# key`, and None if there is no such line."""
        for line in self.comments or ():
            if key in line:
                name, _, value = line[1:].partition("=")
                if name.strip() == key:
                    return value.strip()
        return None

    def shift(self, distance: int) -> None:
        """Move every offset, in place."""
        spans: list[Sentence | Token | Word] = [self, *(node.word for node in self.empty_nodes or ())]
        if packed := packed_tokens(self):
            packed.shift(distance)
        for token in () if packed else self.tokens:
            spans += token, *token.words
            for alternative in token.alternatives or ():
                spans += alternative.words
        for span in spans:
            span.start += distance
            span.end += distance


# An analyser leaves `PackedTokens` in this slot, and the first reader of `tokens` replaces them.
_TOKENS = vars(Sentence)["tokens"]


def packed_tokens(sentence: Sentence) -> PackedTokens | None:
    """Its tokens if nobody has read or replaced them yet. A writer is quicker with these."""
    held = _TOKENS.__get__(sentence)
    return held if type(held) is PackedTokens else None


def _unpacked_tokens(sentence: Sentence) -> list[Token]:
    if type(held := _TOKENS.__get__(sentence)) is PackedTokens:
        _TOKENS.__set__(sentence, held := held.unpacked())
    return held


Sentence.tokens = property(_unpacked_tokens, _TOKENS.__set__)  # type: ignore[assignment, misc]


@dataclass(slots=True)
class Document:
    """A text and its analysis. `model` says what made it, and `meta` holds the caller's other fields.

    `label_keys` are the keys of `Word.labels` that were annotated, even if no word here has one.
    """

    id: str | int | None
    text: str
    sentences: list[Sentence]
    model: str | None = None
    meta: dict[str, Any] | None = None
    language: str | None = None
    label_keys: list[str] | None = None

    @property
    def tokens(self) -> list[Token]:
        with rare_collections():
            return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def words(self) -> list[Word]:
        return [word for token in self.tokens for word in token.words]

    @property
    def paragraphs(self) -> list[list[Sentence]]:
        """The sentences, grouped by the blank lines between them."""
        paragraphs: list[list[Sentence]] = []
        for sentence in self.sentences:
            if not paragraphs or PARAGRAPH_BREAK.search(self.text, paragraphs[-1][-1].end, sentence.start):
                paragraphs.append([])
            paragraphs[-1].append(sentence)
        return paragraphs

    @rare_collections()
    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, ready for JSON. Optional fields appear only when set."""
        return CONVERSIONS["to_dict"](self)

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> "Document":
        """The inverse of `to_dict`. Unknown keys are ignored."""
        return CONVERSIONS["from_dict"](fields)

    def to_conllu(self, *, placeholder_tree: bool = False) -> str:
        return "".join(CONVERSIONS["conllu"]([Part(self)], placeholder_tree=placeholder_tree))

    @rare_collections()
    def to_rows(self) -> list[dict[str, Any]]:
        """One dict a word, with document, sentence and token ids, ready for `pandas.DataFrame`."""
        return CONVERSIONS["rows"](self)

    def terms(self) -> list[str]:
        """Search terms in the order of the text: lower-case lemmas, less punctuation and function words."""
        return CONVERSIONS["terms"](self)

    @rare_collections()
    def term_spans(self) -> list[TermSpan]:
        """The `terms`, with offsets for highlighting and positions for phrases.

        Positions count from 0. A token of function words leaves a gap, and so does a sentence's end.
        """
        return CONVERSIONS["term_spans"](self)

    def entities(self, key: str = KEY) -> list[Entity]:
        """The mentions that the words' BIO or BIOSE labels mark, under this key of `Word.labels`.

        A document that was not annotated with such labels raises `HfMrlError`.
        """
        if key not in (self.label_keys or ()) and not any(key in (w.labels or ()) for w in self.words):
            source = f"the model {self.model} gave this document" if self.model else "this document has"
            raise HfMrlError(
                f"{source} no {key} labels; use a model that has {key!r} in its info.fields and do not skip "
                f"entities, or read a labelled file with read_conllu(path, labels=[{key!r}])"
            )
        entities = []
        for sentence in self.sentences:
            if (packed := packed_tokens(sentence)) and not any(packed.labels()):
                continue
            words = sentence.words
            labels = [word.labels.get(key, "O") if word.labels else "O" for word in words]
            for category, span in read_mentions(labels):
                start, end = words[span.start].start, words[span.stop - 1].end
                entities.append(Entity(self.text[start:end], category, start, end, words[span]))
        return entities

    @property
    def has_entities(self) -> bool:
        """Whether names were looked for, even if none was found."""
        return KEY in (self.label_keys or ())

    @rare_collections()
    def to_segments(self, marker: str = "+") -> str:
        """The text itself, with `marker` between the words of a token. `hf_mrl.desegment` inverts it."""
        return CONVERSIONS["segments"](self, marker)

    def to_html(self) -> str:
        """A self-contained page that shows the analysis."""
        return "".join(CONVERSIONS["html"]([Part(self)]))

    def _repr_html_(self) -> str:
        return CONVERSIONS["notebook"](self)


@dataclass(slots=True)
class Part:
    """Whole sentences of a document that is still being read, so that its size does not matter.

    `document` stands on its own: its offsets count from the part's text, which starts at `offset` in the
    whole. The texts of the parts, from the first to the last, add up to the whole. A part may be empty.
    """

    document: Document
    offset: int = 0
    first: bool = True
    last: bool = True


def join_parts(parts: Iterable[Part]) -> Iterator[Document]:
    """The whole documents, which take over the sentences of their parts."""
    pending: list[Document] = []
    for part in parts:
        if part.first and part.last:
            yield part.document
            continue
        if part.offset:
            for sentence in part.document.sentences:
                sentence.shift(part.offset)
        pending.append(part.document)
        if part.last:
            text = "".join(piece.text for piece in pending)
            yield replace(pending[0], text=text, sentences=[s for piece in pending for s in piece.sentences])
            pending = []
