"""Files of each input format as drafts. None among them is a pause in the input."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hf_mrl.documents import Document, Part
from hf_mrl.formats.conllu_reader import document_parts, parse_conllu
from hf_mrl.formats.jsonl import parse_record
from hf_mrl.formats.textfile import read_chunks, split_lines
from hf_mrl.inference.drafts import Draft, draft_again, draft_chunks, draft_in_parts
from hf_mrl.text.splitter import SplitSentence, Splitter


@dataclass(frozen=True, kw_only=True)
class FileReader:
    splitter: Splitter
    input_format: str = "text"
    encoding: str = "utf-8"
    text_field: str = "text"
    id_field: str | None = None
    keep_newlines: bool = False

    def drafts(self, files: Sequence[str]) -> Iterator[Draft | None]:
        for path in files:
            match self.input_format:
                case "text":
                    drafts = self._text(path)
                case "lines" | "jsonl":
                    drafts = self._document_a_line(path, name_file=len(files) > 1)
                case "sentences" | "tokens":
                    drafts = self._sentence_a_line(path)
                case _:
                    drafts = self._conllu(path)
            is_one_document = self.input_format in ("text", "sentences", "tokens")
            for draft in drafts:
                # Empty input gives empty output, but an empty file among others is still a document.
                if not (draft and is_one_document and len(files) == 1 and _is_empty_file(draft.part)):
                    yield draft

    def _lines(self, path: str) -> Iterator[tuple[int, str] | None]:
        return split_lines(read_chunks(path, encoding=self.encoding))

    def _text(self, path: str) -> Iterator[Draft | None]:
        chunks = read_chunks(path, encoding=self.encoding, keep_newlines=self.keep_newlines)
        return draft_chunks(self.splitter, chunks, Document(_file_id(path), "", []))

    def _document_a_line(self, path: str, *, name_file: bool) -> Iterator[Draft | None]:
        for numbered in self._lines(path):
            if numbered is None:
                yield None
                continue
            number, line = numbered
            if self.input_format == "lines":
                document = Document(None, line, [])
            elif line.strip():
                document = parse_record(numbered, path, text_field=self.text_field, id_field=self.id_field)
            else:
                continue
            if document.id is None:
                document.id = f"{path}:{number}" if name_file else number
            yield from draft_in_parts(self.splitter, document)

    def _sentence_a_line(self, path: str) -> Iterator[Draft | None]:
        tokenize = self.splitter.tokenize if self.input_format == "sentences" else _split_at_whitespace
        offset = 0
        for numbered in self._lines(path):
            if numbered is None:
                yield None
                continue
            sentence = tokenize(numbered[1])
            document = Document(_file_id(path), numbered[1] + "\n", [])
            yield Draft(Part(document, offset, not offset, False), [sentence] if sentence.tokens else [])
            offset += len(document.text)
        yield Draft(Part(Document(_file_id(path), "", []), offset, not offset), [])

    def _conllu(self, path: str) -> Iterator[Draft | None]:
        parts = document_parts(parse_conllu(self._lines(path), path))
        return (draft_again(part) if part else None for part in parts)


def _file_id(path: str) -> str | None:
    return None if path == "-" else path


def _is_empty_file(part: Part) -> bool:
    return part.first and part.last and not part.document.text


def _split_at_whitespace(line: str) -> SplitSentence:
    matches = list(re.finditer(r"\S+", line))
    return SplitSentence([match[0] for match in matches], [match.start() for match in matches], False)
