"""CoNLL-U files as documents, with their text rebuilt and true offsets into it, and back without loss."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from hf_mrl.documents import PARAGRAPH_BREAK, Document, Part, Sentence, Token, join_parts, parse_pairs
from hf_mrl.documents.collector import rare_collections
from hf_mrl.formats.conllu_syntax import NumberedLine, parse_sentence, sentence_blocks
from hf_mrl.formats.conllu_writer import format_conllu
from hf_mrl.formats.mentions import KEY, bracketed_mentions, outermost_labels, without_clitics
from hf_mrl.formats.model_comments import read_model_comments
from hf_mrl.formats.spacing import read_spacing, unescape
from hf_mrl.formats.textfile import PathLike, display_name, read_lines, write_atomically
from hf_mrl.languages import language_of_file
from hf_mrl.text.alignment import word_spans


@rare_collections()
def read_conllu(
    path: PathLike, *, encoding: str = "utf-8", labels: Collection[str] = (), language: str | None = None
) -> list[Document]:
    """The file's documents, each begun by `# newdoc`.

    Args:
        path: The file, which may be compressed. "-" is standard input.
        encoding: The encoding of a file that has no byte-order mark.
        labels: The MISC keys to copy to `word.labels`. The labels that a model recorded are copied too.
            NER is also read from brackets such as `Entity=(PER`.
        language: By default, that of the model which made a document, or else that of UD's file name.
    """
    sentences = stream_conllu(path, encoding=encoding, labels=labels, language=language)
    documents = list(join_parts(filter(None, document_parts(sentences))))
    # The whole file shows which of the keys that were asked for are annotated.
    found = [key for key in labels if any(key in (w.labels or ()) for each in documents for w in each.words)]
    for document in documents:
        declared = read_model_comments(document.sentences[0]).label_keys or []
        document.label_keys = sorted({*found, *declared}) or None
        for sentence in document.sentences if declared else ():
            _copy_labels(sentence, [*labels, *declared])
    return documents


def stream_conllu(
    path: PathLike, *, encoding: str = "utf-8", labels: Collection[str] = (), language: str | None = None
) -> Iterator[Document]:
    """One sentence at a time, each as a document of its own. The arguments are those of `read_conllu`."""
    lines = read_lines(path, encoding=encoding)
    return filter(None, parse_conllu(lines, path, labels=labels, language=language))


def write_conllu(
    documents: Document | Iterable[Document], path: PathLike, *, placeholder_tree: bool = False
) -> None:
    """Write a CoNLL-U file, whole or not at all.

    Args:
        documents: One document, or any number of them.
        path: The file to write, which is compressed if its name says so. "-" is standard output.
        placeholder_tree: Whether to hang each unparsed sentence on its first word.
    """
    parts = map(Part, [documents] if isinstance(documents, Document) else documents)
    with write_atomically(path) as file:
        file.writelines(format_conllu(parts, placeholder_tree=placeholder_tree))


def parse_conllu(
    lines: Iterable[NumberedLine | None],
    path: PathLike,
    *,
    labels: Collection[str] = (),
    language: str | None = None,
) -> Iterator[Document | None]:
    """`stream_conllu` over numbered lines. A pause, which is None, passes through."""
    head, named_language = None, language_of_file(path)
    for block in sentence_blocks(lines):
        if block is None:
            yield None
            continue
        sentence = parse_sentence(block, display_name(path))
        if head is None or _opens(sentence, "newdoc"):
            head = read_model_comments(sentence)
            keys = [key for key in labels if not head.model or key in (head.label_keys or ())]
        if labels:
            _copy_labels(sentence, labels)
        # Brackets beside a model's own labels are those of its input.
        if KEY in labels and not head.has_entities:
            _copy_brackets(sentence)
        yield Document(
            sentence.comment("newdoc id"),
            _place_tokens(sentence),
            [sentence],
            sentence.comment("model"),
            language=language or head.language or named_language,
            label_keys=keys or None,
        )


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
        piece = replace(head, text=gap + document.text, sentences=[sentence])
        yield Part(piece, offset, first=document is head, last=False)
        offset += len(piece.text)
    if head:
        yield _closing_part(head, offset, after)


def _closing_part(head: Document, offset: int, after: str | None) -> Part:
    return Part(replace(head, text=after or "", sentences=[]), offset, first=False)


def _opens(sentence: Sentence, unit: str) -> bool:
    return sentence.comment(unit) is not None or sentence.comment(f"{unit} id") is not None


def _meta(sentence: Sentence) -> dict[str, object] | None:
    # Other tools use this comment for free text, which stays a comment.
    with suppress(ValueError, RecursionError):
        if isinstance(meta := json.loads(sentence.comment("meta") or "null"), dict):
            return meta
    return None


def _copy_labels(sentence: Sentence, labels: Collection[str]) -> None:
    for word in sentence.words:
        pairs = parse_pairs(word.misc)
        word.labels = {name: unescape(pairs[name]) for name in labels if name in pairs} or None


def _copy_brackets(sentence: Sentence) -> None:
    words = sentence.words
    if not any(KEY in (word.labels or ()) for word in words):
        mentions = without_clitics(bracketed_mentions(sentence), sentence)
        for word, label in zip(words, outermost_labels(mentions, len(words)), strict=True):
            word.labels = (word.labels or {}) | {KEY: label} if label else word.labels


def _place_tokens(sentence: Sentence) -> str:
    """Set every offset, and give the text: the `# text` line, unless the tokens contradict it."""
    text = _text_from_spacing(sentence.tokens)
    stated = sentence.comment("text") or text
    if stated.split() != text.split() and token_starts(stated, [t.text for t in sentence.tokens]):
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


def token_starts(text: str, tokens: Sequence[str]) -> list[int] | None:
    """Where each token starts, unless the text holds anything but the tokens and whitespace."""
    starts, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return None
        starts.append(start)
        end = start + len(token)
    return starts if end == len(text) else None
