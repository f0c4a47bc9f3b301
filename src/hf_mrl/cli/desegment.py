"""`hf-mrl desegment`: the text that `--output segments` was made from. It needs no model."""

import argparse
from collections.abc import Iterator

from hf_mrl.cli import options
from hf_mrl.errors import FileError
from hf_mrl.formats.jsonl import parse_record, to_json
from hf_mrl.formats.segments import DEFAULT_MARKER, check_marker, desegment
from hf_mrl.formats.textfile import read_chunks, read_lines
from hf_mrl.inference.inputs import find_inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_text_input_options(parser)
    add("--marker", default=DEFAULT_MARKER, help="the one that the text was segmented with (default: +)")
    add("--input", choices=("text", "jsonl"), help="default: jsonl by the file's ending, or else text")
    options.add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    check_marker(args.marker)
    files, args.input = find_inputs(args.paths, args.input, args.output_file)
    if name := {"conllu": "CoNLL-U", "csv": "a table"}.get(args.input):
        raise FileError(files[0], None, f"desegment reads what --output segments wrote, not {name}")
    options.check_needs(args, text_field="--input jsonl")
    restore = _records if args.input == "jsonl" else _text
    options.write_output((piece for path in files for piece in restore(path, args)), args.output_file)


def _text(path: str, args: argparse.Namespace) -> Iterator[str]:
    """Whole lines at a time, since neither a marker nor an escape crosses a line end."""
    unfinished: list[str] = []
    for chunk in read_chunks(path, encoding=args.encoding, keep_newlines=True):
        lines, line_end, rest = chunk.rpartition("\n")
        if line_end:
            yield desegment("".join([*unfinished, lines, line_end]), args.marker)
            unfinished.clear()
        unfinished.append(rest)
    yield desegment("".join(unfinished), args.marker)


def _records(path: str, args: argparse.Namespace) -> Iterator[str]:
    field = args.text_field or "text"
    for line in read_lines(path, encoding=args.encoding):
        if line[1].strip():
            document = parse_record(line, path, text_field=field, id_field=None)
            name = {} if document.id is None else {"id": document.id}
            record = name | {field: desegment(document.text, args.marker)} | (document.meta or {})
            yield to_json(record) + "\n"
