"""One row a word: as dicts, and as tab-separated text that pandas and spreadsheets read safely."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from hf_mrl.documents import TOKENS_AT_ONCE, Document, Part, Sentence
from hf_mrl.documents.entities import KEY
from hf_mrl.formats.jsonl import to_json

COLUMNS = (
    *("doc_id", "sentence_id", "token_id", "word_id", "token", "text", "form", "lemma", "upos", "xpos"),
    *("feats", "start", "end", "score", "labels", "model", "meta", "head", "deprel", "entity"),
)

# A lone sign and a negative number are no formulas. What already looks escaped is escaped again, so that
# the escape can be undone.
_FORMULA = re.compile(r"(?!(?:[-+]|-[0-9]+(?:\.[0-9]+)?)\Z)'*(?:\s*[-=+@－＝＋＠]|[\t\r\n])")
_NEEDS_QUOTES = re.compile('[\t\r\n"]')


def document_rows(document: Document) -> list[dict[str, Any]]:
    rows = []
    for sentence in document.sentences:
        word_id = 0
        for token_id, token in enumerate(sentence.tokens, 1):
            for word in token.words:
                word_id += 1
                place = (document.id, sentence.id, token_id, word_id, token.text)
                analysis = (word.text, word.form, word.lemma, word.upos, word.xpos, word.feats)
                rest = (word.start, word.end, token.score, word.labels, document.model, document.meta)
                syntax = (word.head, word.deprel, word.labels.get(KEY) if word.labels else None)
                rows.append(dict(zip(COLUMNS, place + analysis + rest + syntax, strict=True)))
    return rows


def format_tsv(parts: Iterable[Part]) -> Iterator[str]:
    """A header, and then the rows of `document_rows`. Labels and the caller's other fields are JSON."""
    header = "\t".join(COLUMNS) + "\n"
    for part in parts:
        document = part.document
        name, model, meta = _any_cell(document.id), _cell(document.model), _any_cell(document.meta)
        lines, header = [header], ""
        for sentence in document.sentences:
            before, after = f"{name}\t{_any_cell(sentence.id)}", f"{model}\t{meta}"
            for line in _lines(sentence, part.offset, before, after):
                lines.append(line)
                if len(lines) > TOKENS_AT_ONCE:
                    yield "".join(lines)
                    lines.clear()
        yield "".join(lines)
    yield header


def _lines(sentence: Sentence, offset: int, before: str, after: str) -> Iterator[str]:
    """This loop runs once for every word of a corpus, so it is kept flat."""
    word_id = 0
    for token_id, token in enumerate(sentence.tokens, 1):
        written, score = _cell(token.text), "" if token.score is None else str(token.score)
        for word in token.words:
            word_id += 1
            yield (
                f"{before}\t{token_id}\t{word_id}\t{written}\t"
                f"{_cells(word.text, word.form, word.lemma, word.upos, word.xpos, word.feats)}\t"
                f"{word.start + offset}\t{word.end + offset}\t{score}\t"
                f"{_any_cell(word.labels) if word.labels else ''}\t{after}\t"
                f"{'' if word.head is None else word.head}\t"
                f"{_cells(word.deprel, word.labels.get(KEY) if word.labels else None)}\n"
            )


@lru_cache(maxsize=1 << 15)
def _cells(*texts: str | None) -> str:
    return "\t".join(map(_cell, texts))


def _any_cell(value: Any) -> str:
    return "" if value is None else _cell(to_json(value) if isinstance(value, dict) else str(value))


def _cell(text: str | None) -> str:
    if not text or text.isalnum():
        return text or ""
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
