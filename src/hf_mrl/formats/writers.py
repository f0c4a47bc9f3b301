"""The output formats. A writer takes an iterable of `Part` and yields text as soon as it has some."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hf_mrl.formats import conllu_writer, jsonl, segments, table, terms, view


class Writer(NamedTuple):
    """`options` names the keyword arguments of `format`, as the command line does.

    `keeps_newlines` asks for a text file's line endings as they are, for a format that gives the input back.
    `hides` are the parts that it does not show, which therefore need not be computed.
    """

    format: Callable[..., Iterator[str]]
    options: tuple[str, ...] = ()
    keeps_newlines: bool = False
    hides: tuple[str, ...] = ()


_BEYOND_WORDS = ("trees", "entities")
WRITERS = {
    "conllu": Writer(conllu_writer.format_conllu, ("placeholder_tree",)),
    "jsonl": Writer(jsonl.format_jsonl),
    "tsv": Writer(table.format_tsv),
    "terms": Writer(terms.format_terms, hides=_BEYOND_WORDS),
    "segments": Writer(
        segments.format_segments, ("marker", "input", "text_field", "id_field"), True, _BEYOND_WORDS
    ),
    "html": Writer(view.format_html),
}
