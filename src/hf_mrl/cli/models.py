"""`hf-mrl models`: what each shipped model is."""

import argparse
from dataclasses import asdict, fields

from hf_mrl.checkpoints import ModelInfo
from hf_mrl.checkpoints.locating import model_info, shipped_models
from hf_mrl.cli.options import write_output
from hf_mrl.formats.jsonl import to_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="names, folders or Hub ids (default: shipped)"
    )
    parser.add_argument("--json", action="store_true", help="one JSON object a line, with the whole hash")


def run(args: argparse.Namespace) -> None:
    infos = [model_info(name) for name in args.models or shipped_models()]
    lines = [to_json(asdict(info)) for info in infos] if args.json else _table(infos)
    write_output((f"{line}\n" for line in lines), "-")


def _table(infos: list[ModelInfo]) -> list[str]:
    rows = [[field.name for field in fields(ModelInfo)]]
    for info in infos:
        cells = asdict(info) | {"content_hash": info.short_hash, "fields": ",".join(info.fields)}
        rows.append([str(cell or "-") for cell in cells.values()])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
