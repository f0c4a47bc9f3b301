"""The rows that CoNLL-UL lattices, SPMRL lattices and lexicons share."""

from functools import lru_cache
from graphlib import CycleError
from sys import intern

from hf_mrl.errors import FileError
from hf_mrl.lattices.lattice import Edge, LatticeToken, Morpheme, make_edge, make_morpheme

CONLLUL_COLUMNS = 9
SPMRL_COLUMNS = 8
# Looking a node's number up is quicker than checking and converting it.
_NODES = {str(number): number for number in range(1000)}


def split_columns(line: str) -> list[str]:
    return line.strip().split("\t")


def is_span(columns: list[str]) -> bool:
    return "-" in columns[0]


def parse_span(columns: list[str], file: str, line: int) -> LatticeToken:
    """The token of a line such as `3-5 FORM MISC`. Dialects leave MISC out, or pad the line with `_`."""
    first, _, last = columns[0].partition("-")
    source, target = parse_number(first, "a node", file, line), parse_number(last, "a node", file, line)
    if source >= target:
        raise FileError(file, line, f"the span {columns[0]} does not ascend")
    if len(columns) < 2 or not columns[1].strip():
        raise FileError(file, line, "a span line needs the token in its second tab-separated column")
    values = [column for column in columns[2:] if column not in ("_", "")]
    if len(values) > 1:
        raise FileError(file, line, "a span line holds FROM-TO, the token and MISC, but this one has more")
    return LatticeToken(columns[1], source, target, [], values[0] if values else None, line)


def parse_edge(row: str, file: str, line: int) -> Edge:
    """The edge of CoNLL-UL's nine columns: FROM, TO, FORM, LEMMA, UPOS, XPOS, FEATS, MISC and ANCHORS."""
    try:
        first, second, rest = row.split("\t", 2)
        morpheme, misc, anchors = _edge_labels(rest)
    except ValueError:
        cause = f"expected 9 tab-separated columns, found {len(split_columns(row))}"
        raise FileError(file, line, cause) from None
    source, target = _NODES.get(first), _NODES.get(second)
    if source is None or target is None:
        source, target = parse_number(first, "FROM", file, line), parse_number(second, "TO", file, line)
    return make_edge((source, target, morpheme, misc, anchors))


def parse_number(column: str, name: str, file: str, line: int) -> int:
    if not (column.isdigit() and column.isascii() and len(column) < 10):
        raise FileError(file, line, f"{name} must be a number, found {column[:40]!r}")
    return int(column)


def check_graph(token: LatticeToken, file: str) -> None:
    """Edges stay between the token's nodes and form no cycle. Nodes need not ascend along a path."""
    first, last = token.source, token.target
    if all(first <= edge.source < edge.target <= last for edge in token.edges):
        return
    try:
        token.sorted_edges()
    except CycleError as error:
        nodes = " > ".join(map(str, error.args[1][:10]))
        raise FileError(file, token.line, f"the edges of this token form a cycle: {nodes}") from None
    for edge in token.edges:
        if not (first <= edge.source <= last and first <= edge.target <= last):
            cause = f"the edge {edge.source} > {edge.target} leaves this token's nodes, {first} to {last}"
            raise FileError(file, token.line, cause)


# Most rows repeat an earlier analysis, and a bounded cache keeps memory flat.
@lru_cache(maxsize=1 << 14)
def _edge_labels(columns: str) -> tuple[Morpheme, str | None, str | None]:
    form, lemma, labels = columns.split("\t", 2)
    upos, xpos, feats, misc, anchors = _labels(labels)
    return make_morpheme((intern(form), _optional(lemma), upos, xpos, feats or "")), misc, anchors


@lru_cache(maxsize=1 << 12)
def _labels(columns: str) -> tuple[str | None, ...]:
    return tuple(map(_optional, columns.split("\t")))


def _optional(column: str) -> str | None:
    column = column.strip(" ")
    return None if column in ("_", "") else intern(column)
