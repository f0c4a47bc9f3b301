"""The output formats. A writer takes an iterable of `Part` and yields text as soon as it has some."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

from hf_mrl.documents import Part


class Writer(NamedTuple):
    """A function in a module of this package, which is imported only when it is used.

    `options` names its keyword arguments, as the command line does. `keeps_newlines` asks for a text
    file's line endings as they are, for a format that gives the input back.
    """

    module: str
    function: str
    options: tuple[str, ...] = ()
    keeps_newlines: bool = False

    def format(self, parts: Iterable[Part], **options: Any) -> Iterator[str]:
        """Options that belong to other writers are ignored."""
        function = getattr(import_module(f"hf_mrl.formats.{self.module}"), self.function)
        return function(parts, **{name: options[name] for name in self.options if name in options})


WRITERS = {
    "conllu": Writer("conllu_writer", "format_conllu", ("placeholder_tree",)),
    "jsonl": Writer("jsonl", "format_jsonl"),
    "tsv": Writer("table", "format_tsv"),
    "terms": Writer("terms", "format_terms"),
    "segments": Writer(
        "segments", "format_segments", ("marker", "input", "text_field", "id_field"), keeps_newlines=True
    ),
    "html": Writer("view", "format_html"),
}
