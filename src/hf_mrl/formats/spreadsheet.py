"""CSV and TSV files as spreadsheets save them."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice

from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike, display_name, read_lines

_DELIMITERS = "\t,;|"
# A title and notes may stand above the header.
_LAST_HEADER_LINE = 20


def read_table(
    path: PathLike, columns: Sequence[str], *, encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with the number of its first line and its cells by the header's names.

    Args:
        path: The file. Its header is the first line that has the `columns`, and shows the delimiter.
        columns: The names that the header must have, in any case. They are spelt as here in the rows.
        encoding: That of a file without a byte-order mark.
    """
    lines, file = read_lines(path, encoding=encoding), display_name(path)
    above, delimiter, names = _header(lines, columns, file)
    rows = csv.reader((line + "\n" for _, line in lines), delimiter=delimiter, strict=True)
    number = above + 1
    try:
        for cells in rows:
            if any(map(str.strip, cells[len(names) :])):
                cause = f"more cells than the header has; put a cell that holds {delimiter!r} in quotes"
                raise FileError(file, number, cause)
            if any(map(str.strip, cells)):
                yield number, dict(zip(names, cells + [""] * len(names), strict=False))
            number = above + rows.line_num + 1
    except csv.Error as error:
        cause = f'{error}; a cell that opens with " must close with one, and double any inside it'
        raise FileError(file, number, cause) from None


def _header(
    lines: Iterator[tuple[int, str]], columns: Sequence[str], file: str
) -> tuple[int, str, list[str]]:
    """Its line's number, its delimiter and its names."""
    wanted = {name.casefold(): name for name in columns}
    for number, line in islice(lines, _LAST_HEADER_LINE):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter), [])
            names = [wanted.get(cell.strip().casefold(), cell.strip()) for cell in cells]
            if set(columns) <= set(names):
                if repeated := [name for name in columns if names.count(name) > 1]:
                    raise FileError(file, number, f"the header has two columns named {repeated[0]}")
                return number, delimiter, names
    raise FileError(file, 1, f"expected a header row that names the columns {' and '.join(columns)}")
