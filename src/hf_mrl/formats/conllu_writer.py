"""Documents as CoNLL-U.

A sentence that came from CoNLL-U is written as it was read. One from raw text gets its comments and
spacing here, and is made valid whatever its text held.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import repeat, zip_longest
from typing import Any, NamedTuple

from hf_mrl.documents import (
    PARAGRAPH_BREAK,
    TOKENS_AT_ONCE,
    Document,
    Part,
    Sentence,
    Token,
    Word,
    packed_tokens,
)
from hf_mrl.documents.packed import PackedTokens
from hf_mrl.formats.model_comments import model_comments
from hf_mrl.formats.spacing import escape, spacing_after
from hf_mrl.text.normalizer import nfc

_LONG_TEXT = 1 << 17
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_TREE = (("_", "_"), ("_", "_"))
_PLACEHOLDER_TREE = (("0", "root"), ("1", "dep"))


def format_conllu(parts: Iterable[Part], *, placeholder_tree: bool = False) -> Iterator[str]:
    """The text of each part. Sentences are numbered through all of them, which keeps `sent_id` unique."""
    writer = _Writer(placeholder_tree)
    for part in parts:
        pieces = writer.pieces(part)
        yield from pieces if len(part.document.text) > _LONG_TEXT else ["".join(pieces)]


class _Table(NamedTuple):
    """What rows are written from, whether a sentence's tokens are objects or still packed.

    Each token has its text, its words, and the `misc` and `range_columns` of its range line. `rest` has each
    word's labels, head, deprel, deps and misc.
    """

    texts: Sequence[str]
    words: Sequence[Sequence[Any]]
    ranges: Iterable[tuple[str | None, list[str] | None]]
    rest: Iterator[tuple[Any, ...]]

    @classmethod
    def of(cls, tokens: list[Token]) -> "_Table":
        words = [token.words for token in tokens]
        rest = [(w.labels, w.head, w.deprel, w.deps, w.misc) for each in words for w in each]
        return cls([t.text for t in tokens], words, [(t.misc, t.range_columns) for t in tokens], iter(rest))

    @classmethod
    def of_packed(cls, packed: PackedTokens) -> "_Table":
        return cls(packed.texts, packed.analyses, repeat((None, None)), packed.rest())


@dataclass(slots=True)
class _Writer:
    """`gap` is the whitespace since the last sentence, of which that one's MISC has `spelt` so much."""

    placeholder_tree: bool
    documents: int = 0
    sentences: int = 0
    header: str = ""
    id_prefix: str = ""
    gap: str = ""
    spelt: int = 0

    def pieces(self, part: Part) -> Iterator[str]:
        document, end = part.document, 0
        if part.first:
            self._open(document)
        sentences = [
            sentence for sentence in document.sentences if packed_tokens(sentence) or sentence.tokens
        ]
        for sentence, following in zip_longest(sentences, sentences[1:]):
            self.sentences += 1
            if sentence.comments is not None:
                yield _as_read(sentence, self.placeholder_tree)
            else:
                self.gap += document.text[end : sentence.start]
                after = _gap_after(document.text, sentence, following, part.last)
                yield from self._from_text(sentence, document.text, after)
                self.spelt = 1 if after is None else len(after)
            self.header, self.gap, end = "", "", sentence.end
        self.gap += document.text[end:]

    def _open(self, document: Document) -> None:
        self.documents += 1
        self.header, self.gap, self.spelt = _document_header(document, self.documents), "", 0
        self.id_prefix = "" if document.id is None else re.sub(r"[\s/]+", "_", f"{document.id}-")

    def _from_text(self, sentence: Sentence, text: str, after: str | None) -> Iterator[str]:
        newpar = "# newpar\n" if self.header or PARAGRAPH_BREAK.search(self.gap) else ""
        opening = f"{self.header}{newpar}# sent_id = {self.id_prefix}{self.sentences}\n# text = "
        written, before = text[sentence.start : sentence.end], self.gap[self.spelt :]
        if (packed := packed_tokens(sentence)) and len(packed.texts) <= TOKENS_AT_ONCE:
            ends = map(int.__add__, packed.starts, map(len, packed.texts))
            spacing = _spacing(packed.starts, ends, text, before, after)
            invents_tree = self.placeholder_tree and "head" not in packed.columns
            rows = "\n".join(_rows(_Table.of_packed(packed), spacing, invents_tree)[0])
            if not (" " in rows or _holds_whitespace("".join(packed.texts))):
                yield _valid_unicode(f"{opening}{_one_line(written)}\n{rows}\n\n")
                return
        tokens = sentence.tokens
        spacing = _spacing([t.start for t in tokens], [t.end for t in tokens], text, before, after)
        if _holds_whitespace("".join([token.text for token in tokens])):
            tokens = [_tidied(token) for token in tokens]
            # A range line may hold no space, and the text has to agree with it.
            for token in (each for each in reversed(tokens) if each.is_multiword):
                start, end = token.start - sentence.start, token.end - sentence.start
                written = (
                    written
                    if end - start == len(token.text)
                    else written[:start] + token.text + written[end:]
                )
        yield _valid_unicode(f"{opening}{_one_line(written)}\n")
        invents_tree, words = self.placeholder_tree and _is_unparsed(tokens), 0
        for start in range(0, len(tokens), TOKENS_AT_ONCE):
            some, spaces = tokens[start : start + TOKENS_AT_ONCE], spacing[start : start + TOKENS_AT_ONCE]
            lines, last = _rows(_Table.of(some), spaces, invents_tree, words)
            # Normalising can put a space into a lemma, where its token had none.
            if " " in (rows := "\n".join(lines)):
                tidied = _Table.of([_tidied(token) for token in some])
                rows = "\n".join(_rows(tidied, spaces, invents_tree, words)[0])
            words = last
            yield _valid_unicode(rows + "\n")
        yield "\n"


def _document_header(document: Document, position: int) -> str:
    name = _one_line("" if document.id is None else str(document.id)) or position
    header = f"# newdoc id = {name}\n"
    if document.model:
        header += "\n".join([*model_comments(document.model, document.language, document.label_keys), ""])
    if document.meta:
        header += f"# meta = {_meta_json(document.meta)}\n"
    return header


def _meta_json(meta: dict[str, Any]) -> str:
    readable = json.dumps(meta, ensure_ascii=False, default=str)
    survives = readable.isprintable() and _valid_unicode(readable) == readable
    return readable if survives else json.dumps(meta, default=str)


def _gap_after(text: str, sentence: Sentence, following: Sentence | None, ends_document: bool) -> str | None:
    """The whitespace that goes with a sentence, or None where there is nothing to say about it.

    It stops after the first blank line, so that a paragraph can be written before the next one arrives.
    """
    gap = text[sentence.end : following.start if following else None]
    if paragraph_break := PARAGRAPH_BREAK.search(gap):
        return gap[: paragraph_break.end()]
    implied = "" if following is None and ends_document else " "
    return None if gap == implied else gap


def _spacing(
    starts: Sequence[int], ends: Iterable[int], text: str, before: str, after: str | None
) -> list[str]:
    """What each token's MISC has to say about whitespace."""
    spacing = [
        "" if (gap := text[end:start]) == " " else spacing_after(gap)
        for end, start in zip(ends, starts[1:], strict=False)
    ]
    spacing.append("" if after is None else spacing_after(after))
    if before:
        spacing[0] = "|".join(filter(None, [spacing[0], f"SpacesBefore={escape(before)}"]))
    return spacing


def _as_read(sentence: Sentence, placeholder_tree: bool) -> str:
    # A given token may hold a space, which its range line may not once a model has split it.
    tokens = [_tidied(t) if t.score is not None and _holds_whitespace(t.text) else t for t in sentence.tokens]
    comments = sentence.comments or []
    for old, new in zip(sentence.tokens, tokens, strict=True):
        if old is not new and new.is_multiword:
            comments = [c.replace(old.text, new.text, 1) if c.startswith("# text =") else c for c in comments]
    lines, _ = _rows(_Table.of(tokens), [""] * len(tokens), placeholder_tree and _is_unparsed(tokens))
    for node in reversed(sentence.empty_nodes or ()):
        follows = f"{node.id.partition('.')[0]}\t"
        place = next((i for i, line in enumerate(lines, 1) if line.startswith(follows)), 0)
        (row,), _ = _rows(_Table.of([Token("", 0, 0, [node.word])]), [""], False)
        lines.insert(place, node.id + row.removeprefix("1"))
    return "\n".join([*comments, *lines, "\n"])


def _is_unparsed(tokens: list[Token]) -> bool:
    return all(word.head is None for token in tokens for word in token.words)


def _rows(table: _Table, spacing: list[str], invents_tree: bool, number: int = 0) -> tuple[list[str], int]:
    """The lines that follow word `number`, and their last word's number.

    This loop runs once for every word of a corpus, so it is kept flat.
    """
    first, later = _PLACEHOLDER_TREE if invents_tree else _NO_TREE
    no_head, no_deprel = later if number else first
    lines, rest = [], table.rest
    for text, words, (misc, columns), space in zip(
        table.texts, table.words, table.ranges, spacing, strict=False
    ):
        if len(words) > 1 or columns:
            middle = "\t".join(columns) if columns else "_\t_\t_\t_\t_\t_\t_"
            misc = _misc(misc, (), space) if misc else space or "_"
            lines.append(f"{number + 1}-{number + len(words)}\t{text}\t{middle}\t{misc}")
            space = ""
        for word in words:
            number += 1
            labels, head, deprel, deps, misc = next(rest)
            misc = (
                _misc(misc, tuple(labels.items()) if labels else (), space)
                if misc or labels
                else space or "_"
            )
            lines.append(
                f"{number}\t{word.form or '_'}\t{word.lemma or '_'}\t{word.upos or '_'}\t{word.xpos or '_'}\t"
                f"{word.feats or '_'}\t{no_head if head is None else head}\t{deprel or no_deprel}\t"
                f"{deps or '_'}\t{misc}"
            )
            no_head, no_deprel = later
    return lines, number


@lru_cache(maxsize=1 << 10)
def _misc(misc: str | None, labels: tuple[tuple[str, str], ...], spacing: str) -> str:
    """MISC as it was, with each label in its key's old place or else at the end."""
    items = misc.split("|") if misc else []
    if labels:
        new = {key: f"{key}={escape(value)}" for key, value in labels}
        items = [new.pop(item.partition("=")[0], item) for item in items] + list(new.values())
    return "|".join([*items, spacing] if spacing and spacing not in items else items)


def _tidied(token: Token) -> Token:
    """The token with only the whitespace that CoNLL-U allows in a form or a lemma."""
    words: list[Word] = [
        replace(word, form=_one_line(word.form), lemma=_one_line(word.lemma or "")) for word in token.words
    ]
    return replace(token, text="".join(token.text.split()) or "_", words=words)


def _holds_whitespace(text: str) -> bool:
    return text.split(maxsplit=1) != [text]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _valid_unicode(text: str) -> str:
    """UTF-8 cannot hold a surrogate, and the official validator takes U+FFFD for a decoding error."""
    try:
        text.encode("utf-32")  # Far quicker than a search for surrogates.
    except UnicodeEncodeError:
        text = _SURROGATE.sub("?", text)
    return nfc(text.replace("\ufffd", "?"))
