"""CoNLL-U files as documents, with their text rebuilt and true offsets into it."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from hf_mrl.documents import PARAGRAPH_BREAK, Document, Part, Sentence, Token, join_parts, parse_pairs
from hf_mrl.edits import word_spans
from hf_mrl.formats.conllu_syntax import NumberedLine, parse_sentence, sentence_blocks
from hf_mrl.formats.spacing import read_spacing, unescape
from hf_mrl.formats.textfile import PathLike, display_name, read_lines


def read_conllu(path: PathLike, *, encoding: str = "utf-8", labels: Collection[str] = ()) -> list[Document]:
    """The file's documents, each begun by `# newdoc`. `labels` names MISC keys to copy to `word.labels`."""
    sentences = stream_conllu(path, encoding=encoding, labels=labels)
    return list(join_parts(filter(None, document_parts(sentences))))


def stream_conllu(
    path: PathLike, *, encoding: str = "utf-8", labels: Collection[str] = ()
) -> Iterator[Document]:
    """One sentence at a time, each as a document whose text is that sentence's."""
    return filter(None, parse_conllu(read_lines(path, encoding=encoding), path, labels=labels))


def parse_conllu(
    lines: Iterable[NumberedLine | None], path: PathLike, *, labels: Collection[str] = ()
) -> Iterator[Document | None]:
    """`stream_conllu` over numbered lines. A pause, which is None, passes through."""
    for block in sentence_blocks(lines):
        if block is None:
            yield None
            continue
        sentence = parse_sentence(block, display_name(path))
        if labels:
            _copy_labels(sentence, labels)
        text = _place_tokens(sentence)
        yield Document(sentence.comment("newdoc id"), text, [sentence], sentence.comment("model"))


def document_parts(sentences: Iterable[Document | None]) -> Iterator[Part | None]:
    """Streamed sentences as the parts of their documents, with the whitespace between them."""
    head: Document | None = None
    offset, after = 0, None
    for document in sentences:
        if document is None:
            yield None
            continue
        (sentence,) = document.sentences
        if head and _opens(sentence, "newdoc"):
            yield _closing_part(head, offset, after)
            head = None
        before = read_spacing(sentence.tokens[0].surface_misc)[0]
        if head is None:
            head, offset, gap = document, 0, before
            head.meta = _meta(sentence)
        else:
            gap = (" " if after is None else after) + before
            if _opens(sentence, "newpar") and not PARAGRAPH_BREAK.search(gap):
                gap = "\n\n" + before
        after = read_spacing(sentence.tokens[-1].surface_misc)[1]
        sentence.shift(len(gap))
        piece = Document(head.id, gap + document.text, [sentence], head.model, head.meta)
        yield Part(piece, offset, first=document is head, last=False)
        offset += len(piece.text)
    if head:
        yield _closing_part(head, offset, after)


def _closing_part(head: Document, offset: int, after: str | None) -> Part:
    return Part(Document(head.id, after or "", [], head.model, head.meta), offset, first=False)


def _opens(sentence: Sentence, unit: str) -> bool:
    return sentence.comment(unit) is not None or sentence.comment(f"{unit} id") is not None


def _meta(sentence: Sentence) -> dict[str, object] | None:
    # Other tools use this comment for free text, which stays a comment.
    with suppress(ValueError, RecursionError):
        if isinstance(meta := json.loads(sentence.comment("meta") or ""), dict):
            return meta
    return None


def _copy_labels(sentence: Sentence, labels: Collection[str]) -> None:
    for word in sentence.words:
        pairs = parse_pairs(word.misc)
        word.labels = {name: unescape(pairs[name]) for name in labels if name in pairs} or None


def _place_tokens(sentence: Sentence) -> str:
    """Set every offset, and give the text: the `# text` line, unless the tokens contradict it."""
    text = _text_from_spacing(sentence.tokens)
    stated = sentence.comment("text") or text
    if stated.split() != text.split() and _holds_tokens(stated, sentence.tokens):
        text = stated
    end = 0
    for token in sentence.tokens:
        start = token.start = text.index(token.text, end)
        end = token.end = start + len(token.text)
        if len(token.words) == 1:
            word = token.words[0]
            word.text, word.start, word.end = token.text, start, end
            continue
        spans = word_spans(token.text, tuple(word.form for word in token.words))
        for word, (first, last) in zip(token.words, spans, strict=True):
            word.text, word.start, word.end = token.text[first:last], start + first, start + last
    sentence.end = end
    words = sentence.words if sentence.empty_nodes else []
    for node in sentence.empty_nodes or ():
        follows = int(node.id.partition(".")[0])
        node.word.text = ""
        node.word.start = node.word.end = words[follows - 1].end if follows else 0
    return text


def _text_from_spacing(tokens: list[Token]) -> str:
    pieces: list[str] = []
    for token in tokens:
        after = read_spacing(token.surface_misc)[1]
        pieces += (token.text, " " if after is None else after)
    return "".join(pieces[:-1])


def _holds_tokens(text: str, tokens: list[Token]) -> bool:
    end = 0
    for token in tokens:
        start = text.find(token.text, end)
        if start < 0 or text[end:start].strip():
            return False
        end = start + len(token.text)
    return end == len(text)
