"""CSV and TSV files as spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike, display_name, read_lines

_DELIMITERS = "\t,;|"
# A title and notes may stand above the header.
_LAST_HEADER_LINE = 20
# The module's own limit, which is the whole process's, is less than a long article.
_LONGEST_CELL = 1 << 26
_QUOTING = 'a cell that opens with " must close with one, and double any inside it'


class Row(NamedTuple):
    """A row's first line, its text as written, and either its cells by the header's names or its fault."""

    line: int
    written: str
    cells: dict[str, str]
    fault: str | None = None


def read_table(
    path: PathLike, columns: Sequence[str], *, encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with the number of its first line and its cells by the header's names.

    Args:
        path: The file. Its header is the first line that has the `columns`, and shows the delimiter.
        columns: The names that the header must have, in any case. They are spelt as here in the rows.
        encoding: That of a file without a byte-order mark.
    """
    for row in filter(None, table_rows(read_lines(path, encoding=encoding), path, columns)):
        if row.fault:
            raise FileError(display_name(path), row.line, row.fault)
        yield row.line, dict.fromkeys(columns, "") | row.cells


def table_rows(
    lines: Iterable[tuple[int, str] | None],
    path: PathLike,
    columns: Sequence[str],
    *,
    optional: Sequence[str] = (),
    advice: str = "",
) -> Iterator[Row | None]:
    """`read_table` over numbered lines. It goes on past a faulty row, and a pause, None, passes through.

    A row that ends early lacks the later cells.

    Args:
        lines: The file's lines.
        path: The file, for messages.
        columns: The names that the header must have.
        optional: Further names to know in any case.
        advice: What to add to the message when no header is found.
    """
    csv.field_size_limit(max(_LONGEST_CELL, csv.field_size_limit()))
    reader = _Reader(lines)
    if not (found := _header(reader, display_name(path), columns, optional, advice)):
        return
    delimiter, header, names = found
    for first in reader:
        if first is None:
            yield None
            continue
        cells, taken = reader.record(first, delimiter)
        # Some programs quote nothing in TSV, so a text may simply begin with a quotation.
        if cells is None and delimiter == "\t" and first[1].count("\t") == len(header) - 1:
            cells = first[1].split("\t")
        row = Row(first[0], "\n".join(line for _, line in taken), {})
        if cells is None:
            yield row._replace(fault=_QUOTING)
        elif any(map(str.strip, cells[len(header) :])):
            cause = f"more cells than the header has; put a cell that holds {delimiter!r} in quotes"
            yield row._replace(fault=cause)
        elif any(map(str.strip, cells)):
            named = zip(header, names, cells, strict=False)
            yield row._replace(cells={name: cell for title, name, cell in named if title or cell})


class _Reader:
    """Numbered lines, which can be put back."""

    def __init__(self, lines: Iterable[tuple[int, str] | None]) -> None:
        self._lines, self._again = iter(lines), deque[tuple[int, str]]()

    def __iter__(self) -> "_Reader":
        return self

    def __next__(self) -> tuple[int, str] | None:
        return self._again.popleft() if self._again else next(self._lines)

    def put_back(self, lines: list[tuple[int, str]]) -> None:
        self._again.extendleft(reversed(lines))

    def record(
        self, first: tuple[int, str], delimiter: str
    ) -> tuple[list[str] | None, list[tuple[int, str]]]:
        """The cells and the lines of the row that opens with `first`.

        Broken quotes give no cells and take only that line, so that they swallow no good row.
        """
        taken = [first]

        def texts() -> Iterator[str]:
            yield first[1] + "\n"
            for line in filter(None, self):
                taken.append(line)
                yield line[1] + "\n"

        try:
            return next(csv.reader(texts(), delimiter=delimiter, strict=True)), taken
        except csv.Error:
            self.put_back(taken[1:])
            return None, [first]


def _header(
    reader: _Reader, file: str, columns: Sequence[str], optional: Sequence[str], advice: str
) -> tuple[str, list[str], list[str]] | None:
    """The delimiter, the header's cells and a distinct name for each. An empty file has none."""
    wanted = {_title(name).casefold(): name for name in (*optional, *columns)}
    seen: list[str] = []
    start = None
    for first in filter(None, reader):
        start = start or (first[0] if first[1].strip() else None)
        for delimiter in _DELIMITERS:
            cells, taken = reader.record(first, delimiter)
            titles = list(map(_title, cells or ()))
            names = [wanted.get(title.casefold(), title) for title in titles]
            if set(columns) <= set(names):
                if repeated := [name for name in columns if names.count(name) > 1]:
                    raise FileError(file, first[0], f"the header has two columns named {repeated[0]}")
                return delimiter, titles, _distinct(names)
            reader.put_back(taken[1:])
            if first[0] == start:
                seen = max(seen, [title for title in titles if title], key=len)
        if start and first[0] - start >= _LAST_HEADER_LINE:
            break
    if start is None:
        return None
    cause = f"expected a header row that names the column{'s' * (len(columns) > 1)} {' and '.join(columns)}"
    raise FileError(file, start, f"{cause}, not {seen!r:.200}{advice}")


def _title(cell: str) -> str:
    return " ".join(cell.split())


def _distinct(names: list[str]) -> list[str]:
    """A column without a name of its own goes by its number, so that none of its cells is lost."""
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while not name or name in distinct:
            name = f"{name} column {number}".strip()
        distinct[name] = None
    return list(distinct)
