"""Lattices as typed rows, and back."""

from collections.abc import Mapping
from typing import Any

from datasets import Features, List, Value

from hf_mrl.corpora.building import Row
from hf_mrl.lattices import Edge, Lattice, LatticeToken, Morpheme

_STRING, _INTEGER, _BOOLEAN = Value("string"), Value("int32"), Value("bool")
_MORPHEME = dict.fromkeys(Morpheme._fields, _STRING)
_NODES = {"source": _INTEGER, "target": _INTEGER}
_EDGE = {**_NODES, **_MORPHEME, "misc": _STRING, "anchors": _STRING, "on_path": _BOOLEAN}
_TOKEN = {"text": _STRING, **_NODES, "misc": _STRING, "edges": List(_EDGE)}
_LATTICE = {"id": _STRING, "text": _STRING, "comments": List(_STRING), "tokens": List(_TOKEN)}
_LATTICE |= {"dead_edges": _INTEGER, "format": _STRING, "guessed_tokens": _BOOLEAN}

ENTRY_FEATURES = Features(_TOKEN)
LATTICE_FEATURES = Features(_LATTICE)
GOLD_FEATURES = Features({**_LATTICE, "tokens": List({**_TOKEN, "words": List(_MORPHEME)})})


def lattice_to_row(lattice: Lattice) -> Row:
    tokens = [token_to_row(token) for token in lattice.tokens]
    return {
        "id": lattice.id,
        "text": lattice.text,
        "comments": lattice.comments,
        "tokens": tokens,
        "dead_edges": sum(not edge["on_path"] for token in tokens for edge in token["edges"]),
        "format": lattice.format,
        "guessed_tokens": lattice.guessed_tokens,
    }


def gold_to_row(lattice: Lattice) -> Row:
    """Each token also gets the words of its one path."""
    row = lattice_to_row(lattice)
    for token, path in zip(row["tokens"], lattice.only_path(), strict=True):
        token["words"] = [morpheme._asdict() for morpheme in path]
    return row


def token_to_row(token: LatticeToken) -> Row:
    live = {(edge.source, edge.target) for edge in token.live_edges()}
    edges = [
        dict(zip(_EDGE, (source, target, *morpheme, misc, anchors, (source, target) in live), strict=True))
        for source, target, morpheme, misc, anchors in token.edges
    ]
    return {
        "text": token.text,
        "source": token.source,
        "target": token.target,
        "misc": token.misc,
        "edges": edges,
    }


def lattice_from_row(row: Mapping[str, Any]) -> Lattice:
    """A row of `load_conllul` or `load_spmrl` as the lattice that it was read from."""
    tokens = [
        LatticeToken(token["text"], token["source"], token["target"], _edges(token), token["misc"])
        for token in row["tokens"]
    ]
    return Lattice(tokens, list(row["comments"]), row["format"], row["guessed_tokens"])


def _edges(token: Mapping[str, Any]) -> list[Edge]:
    return [
        Edge(e["source"], e["target"], Morpheme(*(e[name] for name in _MORPHEME)), e["misc"], e["anchors"])
        for e in token["edges"]
    ]
