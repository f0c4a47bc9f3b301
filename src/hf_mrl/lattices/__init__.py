"""Morphological lattices: one type, and its readers and writers."""

from hf_mrl.lattices.lattice import MAX_PATHS, Edge, Lattice, LatticeFormat, LatticeToken, Morpheme, Path
from hf_mrl.lattices.reader import read_lattices, read_lexicon
from hf_mrl.lattices.writer import format_lattice, write_lattices

__all__ = [
    "MAX_PATHS",
    "Edge",
    "Lattice",
    "LatticeFormat",
    "LatticeToken",
    "Morpheme",
    "Path",
    "format_lattice",
    "read_lattices",
    "read_lexicon",
    "write_lattices",
]
