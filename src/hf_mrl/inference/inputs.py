"""Which files a command reads, in which format, and as what drafts. None may be the file that it writes."""

import os
import re
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

from hf_mrl.documents import Document, Part
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.conllu import document_parts, parse_conllu
from hf_mrl.formats.rows import Rejects, RowReader
from hf_mrl.formats.textfile import display_name, named_descriptor, read_chunks, uncompressed_name
from hf_mrl.inference.drafts import Draft, draft_again, draft_chunks, draft_in_parts
from hf_mrl.text.splitter import SplitSentence, Splitter

# Each format, and the endings of the files that a folder contributes to it.
INPUT_FORMATS = {
    **dict.fromkeys(("text", "lines", "sentences", "tokens"), (".txt",)),
    "jsonl": (".jsonl", ".ndjson"),
    "csv": (".csv", ".tsv"),
    "conllu": (".conllu",),
}
_FORMAT_OF = {ending: name for name in ("jsonl", "csv", "conllu") for ending in INPUT_FORMATS[name]}
_FORMAT_OF[".json"] = "jsonl"


def find_inputs(paths: Sequence[str], input_format: str | None, output: str) -> tuple[list[str], str]:
    """The paths with each folder replaced by its files, and their format, by default from their names."""
    files: list[str] = []
    for path in paths:
        if path != "-" and not Path(path).exists():
            raise FileError(path, None, "no such file or directory")
        is_folder = path != "-" and Path(path).is_dir()
        files += _files_in(path, input_format, output) if is_folder else [path]
    refuse_output_among(files, output)
    return files, input_format or _common_format(files)


def refuse_output_among(inputs: Iterable[str | None], output: str) -> None:
    """Under any name: a link or a redirected standard stream is the file that it leads to."""
    if written := _regular_file(output, sys.stdout):
        for path in filter(None, inputs):
            if _is_file(path, written):
                cause = "this input is also the output; write the results somewhere else"
                raise FileError(display_name(path), None, cause)


def check_rejects(rejects: str, files: Iterable[str | None], output: str) -> None:
    """The file of bad rows is written too, and so can be neither an input nor the output."""
    refuse_output_among(files, rejects)
    results, rows = _regular_file(output, sys.stdout), _regular_file(rejects, sys.stdout)
    places = {1 if p == "-" else named_descriptor(p) or os.path.realpath(p) for p in (rejects, output)}
    if len(places) == 1 or (results and rows and os.path.samestat(results, rows)):
        raise FileError(rejects, None, "the results go there too; give --rejects a file of its own")


def _is_file(path: str, written: os.stat_result) -> bool:
    read = _regular_file(path, sys.stdin)
    return read is not None and os.path.samestat(read, written)


def _regular_file(path: str, stream: TextIO | None) -> os.stat_result | None:
    try:
        status = os.fstat(stream.fileno()) if path == "-" and stream else Path(path).stat()
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _files_in(folder: str, input_format: str | None, output: str) -> list[str]:
    names = {str(file) for file in _walk(Path(folder))}
    # `> folder/out.txt` has just made an empty file. One that holds something may be a real input.
    if (written := _regular_file(output, sys.stdout)) and not written.st_size:
        names = {name for name in names if not _is_file(name, written)}
    # A compressed copy beside its original would be read twice.
    files = sorted(name for name in names if name == (plain := uncompressed_name(name)) or plain not in names)
    choices = [INPUT_FORMATS[input_format]] if input_format else [(".txt",), (".jsonl", ".ndjson", ".conllu")]
    for endings in choices:
        if found := [file for file in files if _ending(file) in endings]:
            return found
    wanted = " or ".join(f"*{ending}" for ending in choices[0])
    raise FileError(folder, None, f"the folder holds no {wanted} file")


def _walk(root: Path) -> Iterator[Path]:
    """The files that are not hidden. Each folder is entered once, under its own name rather than a link's."""
    folders, seen = deque([root]), set(root.resolve().parents)
    while folders:
        folder = folders.popleft()
        if folder.resolve() in seen:
            continue
        seen.add(folder.resolve())
        for path in sorted(folder.iterdir()):
            if path.name.startswith("."):
                continue
            if not path.is_dir():
                yield path
            elif path.is_symlink():
                folders.append(path)
            else:
                folders.appendleft(path)


def _common_format(files: Sequence[str]) -> str:
    examples: dict[str, str] = {}
    for file in files:
        examples.setdefault(_FORMAT_OF.get(_ending(file), "text"), display_name(file))
    if len(examples) > 1:
        mixture = " and ".join(f"{file} is {name}" for name, file in examples.items())
        raise HfMrlError(f"{mixture}; run once for each format, or name one with --input")
    return next(iter(examples))


def _ending(path: str) -> str:
    return Path(uncompressed_name(path)).suffix.lower()


@dataclass(frozen=True, kw_only=True)
class FileReader:
    """Files of one input format as drafts. None among them is a pause in the input."""

    splitter: Splitter
    input_format: str = "text"
    encoding: str = "utf-8"
    text_field: str = "text"
    id_field: str | None = None
    keep_newlines: bool = False
    rejects: Rejects | None = None

    def drafts(self, files: Sequence[str]) -> Iterator[Draft | None]:
        for path in files:
            if self.input_format in ("lines", "jsonl", "csv"):
                yield from self._document_a_row(path, name_file=len(files) > 1)
            elif self.input_format == "conllu":
                parts = document_parts(parse_conllu(self._lines(path), path))
                yield from (draft_again(part) if part else None for part in parts)
            else:
                drafts = self._text(path) if self.input_format == "text" else self._sentence_a_line(path)
                # Empty input gives empty output, but an empty file among others is still a document.
                yield from (d for d in drafts if not (d and len(files) == 1 and _is_empty_file(d.part)))

    def _lines(self, path: str) -> Iterator[tuple[int, str] | None]:
        return RowReader(path, self.encoding, self.rejects).lines()

    def _text(self, path: str) -> Iterator[Draft | None]:
        chunks = read_chunks(path, encoding=self.encoding, keep_newlines=self.keep_newlines)
        return draft_chunks(self.splitter, chunks, Document(_file_id(path), "", []))

    def _document_a_row(self, path: str, *, name_file: bool) -> Iterator[Draft | None]:
        reader = RowReader(path, self.encoding, self.rejects)
        rows: Iterator[tuple[int, Document] | None]
        if self.input_format == "lines":
            rows = (line and (line[0], Document(None, line[1], [])) for line in reader.lines())
        else:
            read = reader.table if self.input_format == "csv" else reader.json_lines
            rows = read(self.text_field, self.id_field)
        for row in rows:
            if row is None:
                yield None
                continue
            number, document = row
            if document.id is None:
                document.id = f"{path}:{number}" if name_file else number
            yield from draft_in_parts(self.splitter, document)

    def _sentence_a_line(self, path: str) -> Iterator[Draft | None]:
        is_split = self.input_format == "tokens"
        tokenize = partial(split_matches, re.compile(r"\S+")) if is_split else self.splitter.tokenize
        return draft_lines(self._lines(path), tokenize, _file_id(path))


def draft_lines(
    lines: Iterable[tuple[int, str] | None], tokenize: Callable[[str], SplitSentence], name: str | None
) -> Iterator[Draft | None]:
    """One document with this name, in which each line is a sentence."""
    offset = 0
    for numbered in lines:
        if numbered is None:
            yield None
            continue
        sentence = tokenize(numbered[1])
        document = Document(name, numbered[1] + "\n", [])
        yield Draft(Part(document, offset, not offset, False), [sentence] if sentence.tokens else [])
        offset += len(document.text)
    yield Draft(Part(Document(name, "", []), offset, not offset), [])


def split_matches(token: re.Pattern[str], line: str) -> SplitSentence:
    matches = list(token.finditer(line))
    return SplitSentence([match[0] for match in matches], [match.start() for match in matches], False)


def _file_id(path: str) -> str | None:
    return None if path == "-" else path


def _is_empty_file(part: Part) -> bool:
    return part.first and part.last and not part.document.text
