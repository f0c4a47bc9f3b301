"""Inputs in which each row stands alone, so that a bad one can be set aside."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

from hf_mrl.documents import Document
from hf_mrl.errors import FileError
from hf_mrl.formats.jsonl import parse_record, to_json
from hf_mrl.formats.spreadsheet import table_rows
from hf_mrl.formats.textfile import display_name, read_chunks, split_lines, write_atomically

# What the codecs' "surrogateescape" makes of a byte that the encoding does not allow.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(slots=True)
class Rejects:
    """Bad rows as JSON lines. Each is written at once, since the input may be a pipe that never ends."""

    file: TextIO
    count: int = 0

    def add(self, error: FileError, row: str) -> None:
        record = {"file": error.path, "line": error.line, "cause": error.cause, "row": row}
        print(to_json(record), file=self.file, flush=True)
        self.count += 1


@contextmanager
def rejects_file(path: str | None) -> Iterator[Rejects | None]:
    if path is None:
        yield None
        return
    with write_atomically(path, in_place=True) as file:
        yield Rejects(file)


@dataclass(frozen=True, slots=True)
class RowReader:
    """One file's good rows, each with its line's number. None among them is a pause in the input.

    A bad row goes to `rejects`, and without them it is an error.
    """

    path: str
    encoding: str = "utf-8"
    rejects: Rejects | None = None

    def lines(self) -> Iterator[tuple[int, str] | None]:
        return (line for line in self._all_lines() if line is None or self._is_decoded(*line))

    def json_lines(self, text_field: str, id_field: str | None) -> Iterator[tuple[int, Document] | None]:
        for line in self.lines():
            if line is None:
                yield None
            elif line[1].strip():
                try:
                    document = parse_record(line, self.path, text_field=text_field, id_field=id_field)
                except FileError as error:
                    self._reject(*line, error.cause)
                else:
                    yield line[0], document

    def table(self, text_field: str, id_field: str | None) -> Iterator[tuple[int, Document] | None]:
        """Cells stay strings, so that 007 and 01/02/2024 come out as they went in."""
        columns, optional = ([text_field, id_field], []) if id_field else ([text_field], ["id"])
        advice = "; name the columns with --text-field and --id-field"
        for row in table_rows(self._all_lines(), self.path, columns, optional=optional, advice=advice):
            if row is None:
                yield None
            elif row.fault:
                self._reject(row.line, row.written, row.fault)
            elif text_field not in row.cells:
                self._reject(row.line, row.written, f"the row ends before the column {text_field!r}")
            elif self._is_decoded(row.line, row.written):
                name, text = row.cells.get(id_field or "id", "").strip(), row.cells[text_field]
                meta = {
                    key: cell for key, cell in row.cells.items() if key not in (text_field, id_field or "id")
                }
                yield row.line, Document(name or None, text, [], meta=meta or None)

    def _all_lines(self) -> Iterator[tuple[int, str] | None]:
        errors = "surrogateescape" if self.rejects else "strict"
        return split_lines(read_chunks(self.path, encoding=self.encoding, errors=errors))

    def _is_decoded(self, line: int, row: str) -> bool:
        if self.rejects and _STRAY_BYTE.search(row):
            self._reject(line, row, f"not valid {self.encoding.upper()}; if no row is, name the --encoding")
            return False
        return True

    def _reject(self, line: int, row: str, cause: str) -> None:
        error = FileError(display_name(self.path), line, cause)
        if not self.rejects:
            raise error from None
        self.rejects.add(error, row)
