"""CoNLL-UL lexicons, such as the UDLexicons: each entry is a token's lattice, numbered from node 0."""

from collections.abc import Iterator

from hf_mrl.errors import FileError
from hf_mrl.formats.textfile import PathLike, display_name, read_lines
from hf_mrl.lattices.lattice import Edge, LatticeToken
from hf_mrl.lattices.rows import CONLLUL_COLUMNS, check_graph, is_span, parse_edge, parse_span, split_columns


def read_lexicon(path: PathLike, *, encoding: str = "utf-8") -> Iterator[LatticeToken]:
    """Stream the entries. A token recurs for each of its entries, and is `_` where the file gives none."""
    file = display_name(path)
    entry: LatticeToken | None = None
    for number, line in read_lines(path, encoding=encoding):
        if line.startswith("#") or not line.strip():
            continue
        columns = split_columns(line)
        edge = None if is_span(columns) else parse_edge(_nine_columns(columns, file, number), file, number)
        if entry and edge and not _starts_entry(edge, entry):
            entry.edges.append(edge)
            continue
        if entry:
            yield _checked(entry, file)
        if edge:
            entry = LatticeToken(edge.morpheme.form, 0, 1, [edge], line=number)
        else:
            entry = parse_span(columns, file, number)
    if entry:
        yield _checked(entry, file)


def _nine_columns(columns: list[str], file: str, line: int) -> list[str]:
    """Lexicons may leave out ANCHORS, and the UDLexicons also XPOS in the words of a split token."""
    if len(columns) == CONLLUL_COLUMNS:
        return columns
    if len(columns) == 8:
        return [*columns, "_"]
    # A row that has lost its MISC has seven columns too, but its features come last.
    if len(columns) == 7 and (columns[5] == "_" or "=" in columns[5]) and "=" not in columns[6]:
        return [*columns[:5], "_", *columns[5:], "_"]
    cause = f"expected FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS and MISC, found {len(columns)} columns"
    raise FileError(file, line, cause)


def _starts_entry(edge: Edge, entry: LatticeToken) -> bool:
    """An edge from 0 to 1 is an entry of its own, unless the span before it still needs it."""
    if edge.source != 0 or edge.target != 1 or not entry.edges:
        return False
    last = entry.edges[-1]
    return last.target == entry.target and (entry.target == 1 or last.source != entry.source)


def _checked(entry: LatticeToken, file: str) -> LatticeToken:
    check_graph(entry, file)
    if not entry.count_paths():
        raise FileError(file, entry.line, f"the entry of {entry.text!r} stops before node {entry.target}")
    return entry
