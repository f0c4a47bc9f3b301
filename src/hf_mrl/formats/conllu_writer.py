"""Documents as CoNLL-U.

A sentence that came from CoNLL-U is written as it was read. One from raw text gets its comments and
spacing here, and is made valid whatever its text held.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from hf_mrl.documents import PARAGRAPH_BREAK, Document, Part, Sentence, Token, Word
from hf_mrl.formats.spacing import escape, spacing_after
from hf_mrl.formats.textfile import PathLike, write_atomically

# UTF-8 cannot hold a surrogate, and the official validator takes U+FFFD for a decoding error.
_FORBIDDEN = re.compile("[\ud800-\udfff\ufffd]")
_NO_TREE = (("_", "_"), ("_", "_"))
_PLACEHOLDER_TREE = (("0", "root"), ("1", "dep"))


def write_conllu(
    documents: Document | Iterable[Document], path: PathLike, *, placeholder_tree: bool = False
) -> None:
    """Write the file whole or not at all. `placeholder_tree` hangs unparsed sentences on their first word."""
    parts = map(Part, [documents] if isinstance(documents, Document) else documents)
    with write_atomically(path) as file:
        file.writelines(format_conllu(parts, placeholder_tree=placeholder_tree))


def format_conllu(parts: Iterable[Part], *, placeholder_tree: bool = False) -> Iterator[str]:
    """The text of each part. Sentences are numbered through all of them, which keeps `sent_id` unique."""
    document_count = sentence_count = 0
    header, gap, prefix, spelt = "", "", "", 0
    for part in parts:
        document, blocks, end = part.document, [], 0
        if part.first:
            document_count += 1
            header, gap, spelt = _document_header(document, document_count), "", 0
            prefix = "" if document.id is None else re.sub(r"[\s/]+", "_", f"{document.id}-")
        for sentence, following in pairwise([*document.sentences, None]):
            if sentence is None or not sentence.tokens:
                continue
            sentence_count += 1
            if sentence.comments is not None:
                blocks.append(_as_read(sentence, placeholder_tree))
            else:
                gap += document.text[end : sentence.start]
                after = _gap_after(document.text, sentence, following, part.last)
                # What the last sentence's MISC left unsaid of the gap goes before this one.
                before, spelt = gap[spelt:], 1 if after is None else len(after)
                newpar = "# newpar\n" if header or PARAGRAPH_BREAK.search(gap) else ""
                comments = f"{header}{newpar}# sent_id = {prefix}{sentence_count}\n"
                blocks.append(_from_text(sentence, document.text, comments, before, after, placeholder_tree))
            header, gap, end = "", "", sentence.end
        gap += document.text[end:]
        yield "".join(blocks)


def _document_header(document: Document, position: int) -> str:
    name = _one_line("" if document.id is None else str(document.id)) or position
    header = f"# newdoc id = {name}\n"
    if document.model:
        header += f"# model = {_one_line(document.model)}\n"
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


def _as_read(sentence: Sentence, placeholder_tree: bool) -> str:
    lines = _rows(sentence.tokens, [""] * len(sentence.tokens), placeholder_tree)
    for node in reversed(sentence.empty_nodes or ()):
        follows = f"{node.id.partition('.')[0]}\t"
        place = next((i for i, line in enumerate(lines, 1) if line.startswith(follows)), 0)
        (row,) = _rows([Token("", 0, 0, [node.word])], [""], False)
        lines.insert(place, node.id + row.removeprefix("1"))
    return "\n".join([*(sentence.comments or ()), *lines, "\n"])


def _from_text(
    sentence: Sentence, text: str, comments: str, before: str, after: str | None, placeholder_tree: bool
) -> str:
    tokens = sentence.tokens
    gaps = [text[token.end : following.start] for token, following in pairwise(tokens)]
    spacing = ["" if gap == " " else spacing_after(gap) for gap in gaps]
    spacing.append("" if after is None else spacing_after(after))
    if before:
        spacing[0] = "|".join(filter(None, [spacing[0], f"SpacesBefore={escape(before)}"]))
    rows = "\n".join(_rows(tokens, spacing, placeholder_tree))
    written = text[sentence.start : sentence.end]
    one_line = _one_line(written)
    if " " in rows or (not written.isprintable() and len(written.split()) > len(gaps) - gaps.count("") + 1):
        rows = "\n".join(_rows([_tidied(token) for token in tokens], spacing, placeholder_tree))
    return _valid_unicode(f"{comments}# text = {one_line}\n{rows}\n\n")


def _rows(tokens: list[Token], spacing: list[str], placeholder_tree: bool) -> list[str]:
    """The range and word lines. This loop runs once for every word of a corpus, so it is kept flat."""
    invent = placeholder_tree and all(word.head is None for token in tokens for word in token.words)
    (head, deprel), later = _PLACEHOLDER_TREE if invent else _NO_TREE
    lines, number = [], 0
    for token, space in zip(tokens, spacing, strict=True):
        words = token.words
        if len(words) > 1 or token.range_columns:
            middle = "\t".join(token.range_columns) if token.range_columns else "_\t_\t_\t_\t_\t_\t_"
            misc = _misc(token.misc, None, space) if token.misc else space or "_"
            lines.append(f"{number + 1}-{number + len(words)}\t{token.text}\t{middle}\t{misc}")
            space = ""
        for word in words:
            number += 1
            misc = _misc(word.misc, word.labels, space) if word.misc or word.labels else space or "_"
            lines.append(
                f"{number}\t{word.form or '_'}\t{word.lemma or '_'}\t{word.upos or '_'}\t{word.xpos or '_'}\t"
                f"{word.feats or '_'}\t{head if word.head is None else word.head}\t{word.deprel or deprel}\t"
                f"{word.deps or '_'}\t{misc}"
            )
            head, deprel = later
    return lines


def _misc(misc: str | None, labels: dict[str, str] | None, spacing: str) -> str:
    """MISC as it was, with each label in its key's old place or else at the end."""
    items = misc.split("|") if misc else []
    if labels:
        new = {key: f"{key}={escape(value)}" for key, value in labels.items()}
        items = [new.pop(item.partition("=")[0], item) for item in items] + list(new.values())
    return "|".join([*items, spacing] if spacing and spacing not in items else items)


def _tidied(token: Token) -> Token:
    """The token with only the whitespace that CoNLL-U allows in a form or a lemma."""
    words: list[Word] = [
        replace(word, form=_one_line(word.form), lemma=_one_line(word.lemma or "")) for word in token.words
    ]
    return replace(token, text="".join(token.text.split()) or "_", words=words)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _valid_unicode(text: str) -> str:
    return unicodedata.normalize("NFC", _FORBIDDEN.sub("?", text))
