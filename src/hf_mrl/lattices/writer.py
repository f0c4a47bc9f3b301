"""Lattices as CoNLL-UL or SPMRL. Labels are written as they are: neither format's tags are translated."""

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext

from hf_mrl.errors import HfMrlError
from hf_mrl.formats.textfile import PathLike, write_atomically
from hf_mrl.lattices.lattice import Edge, Lattice, LatticeFormat, LatticeToken, Morpheme

_BREAKS_ROW = re.compile(r"[\t\r\n]")


def write_lattices(
    lattices: Iterable[Lattice],
    path: PathLike,
    *,
    format: LatticeFormat | None = None,
    tokens: PathLike | None = None,
) -> None:
    """Write the file whole or not at all, by default in each lattice's own format.

    Args:
        lattices: the sentences, as `read_lattices` gives them.
        path: the file to write.
        format: "conllul" or "spmrl". SPMRL has no room for comments, MISC or surface tokens.
        tokens: a second file, for the surface tokens.
    """
    with (
        write_atomically(path) as file,
        nullcontext() if tokens is None else write_atomically(tokens) as texts,
    ):
        for lattice in lattices:
            file.write(format_lattice(lattice, format=format))
            if texts:
                texts.writelines([*(_row(token.text) for token in lattice.tokens), "\n"])


def format_lattice(lattice: Lattice, *, format: LatticeFormat | None = None) -> str:
    """One sentence and its blank line, with the tokens' nodes numbered on from 0."""
    form = format or lattice.format
    if form not in ("conllul", "spmrl"):
        raise HfMrlError(f"unknown lattice format {form!r}; choose conllul or spmrl")
    lines = [f"{comment}\n" for comment in lattice.comments] if form == "conllul" else []
    node = 0
    for number, token in enumerate(lattice.tokens, 1):
        shift = node - token.source
        lines += _conllul_rows(token, shift) if form == "conllul" else _spmrl_rows(token, shift, number)
        node = token.target + shift
    return "".join(lines) + "\n"


def _conllul_rows(token: LatticeToken, shift: int) -> Iterator[str]:
    yield _row(f"{token.source + shift}-{token.target + shift}", token.text, token.misc or "_")
    for edge in token.edges:
        yield _edge_row(edge, shift, edge.misc or "_", edge.anchors or "_")


def _spmrl_rows(token: LatticeToken, shift: int, number: int) -> Iterator[str]:
    # A token exists only through its rows here, so one without analyses gets an unlabelled one.
    for edge in token.edges or [Edge(token.source, token.target, Morpheme(token.text))]:
        yield _edge_row(edge, shift, str(number))


def _edge_row(edge: Edge, shift: int, *last_columns: str) -> str:
    form, *labels = edge.morpheme
    nodes = str(edge.source + shift), str(edge.target + shift)
    return _row(*nodes, form or "", *(label or "_" for label in labels), *last_columns)


def _row(*columns: str) -> str:
    if _BREAKS_ROW.search("".join(columns)):
        raise HfMrlError(f"a lattice file cannot hold a tab or a line break inside a column: {columns}")
    return "\t".join(columns) + "\n"
