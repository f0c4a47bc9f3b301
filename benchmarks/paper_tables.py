"""Rewrite the tables of docs/papers.md from the records in results/papers. `--check` only compares.

paper_tables.toml lays out each table. A cell's setting is its table's, overridden by its row's and then its
column's: it shows the `metric` of the scores named "`split` `input`" in the record `corpus`.`system`.json,
or that as a percentage of the figure named by `share_of`.
In the page, a table stands between <!-- table NAME --> and <!-- end -->.

`--command PATTERN` prints the commands that made the records whose names match, such as "cats-hebrew.*".
"""

import argparse
import fnmatch
import json
import re
import sys
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs/papers.md"
_TABLE = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)

Records = Mapping[str, Mapping[str, Any]]


def markdown(headings: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


def figure(setting: Mapping[str, Any], records: Records) -> str:
    record = records.get("{corpus}.{system}".format_map(setting), {})
    scores = record.get("{split} {input}".format_map(setting), {})
    value = scores.get(setting["metric"])
    if value is None:
        return ""
    if total := setting.get("share_of"):
        return f"{100 * value / scores[total]:.1f}%"
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def reason(setting: Mapping[str, Any], reasons: Mapping[str, str]) -> str:
    """Why a published cell has no figure of ours. A cell without a reason is an error."""
    keys = [
        key.format_map(setting) for key in ("{corpus}.{input}", "{corpus}.{system}", "{system}", "{corpus}")
    ]
    for key in keys:
        if key in reasons:
            return reasons[key]
    sys.exit(f"{keys[1]} has neither a result nor a reason")


def render(table: Mapping[str, Any], records: Records, reasons: Mapping[str, str]) -> str:
    rows, notes = [], []
    for row in table["rows"]:
        cells = [row["title"]]
        for column, published in zip(
            table["columns"], row.get("paper", [""] * len(table["columns"])), strict=True
        ):
            setting = {**table, **row, **column}
            ours = figure(setting, records)
            if published and not ours:
                notes.append(reason(setting, reasons))
            cells.append(f"{ours} ({published})".strip() if published else ours)
        rows.append(cells)
    text = markdown(["", *(column["title"] for column in table["columns"])], rows)
    return text + (f"\nNot run: {'; '.join(dict.fromkeys(notes))}.\n" if notes else "")


def rewritten(page: str, layout: Mapping[str, Any], records: Records) -> str:
    tables = {name: render(each, records, layout["reasons"]) for name, each in layout["tables"].items()}
    return _TABLE.sub(lambda match: match[1] + tables[match[2]] + match[3], page)


def commands(pattern: str, records: Records) -> str:
    names = fnmatch.filter(records, pattern)
    if not names:
        sys.exit(f"no record is named {pattern}; there are {', '.join(records)}")
    return "\n".join(records[name]["command"] for name in names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true")
    action.add_argument("--command", metavar="PATTERN")
    args = parser.parse_args()
    layout = tomllib.loads((HERE / "paper_tables.toml").read_text(encoding="utf-8"))
    records = {
        path.stem: json.loads(path.read_bytes()) for path in sorted(HERE.glob("results/papers/*.json"))
    }
    if args.command:
        print(commands(args.command, records))
        return
    page = PAGE.read_text(encoding="utf-8")
    current = rewritten(page, layout, records)
    if not args.check:
        PAGE.write_text(current, encoding="utf-8")
    elif current != page:
        sys.exit(f"{PAGE} is out of date; run benchmarks/paper_tables.py")


if __name__ == "__main__":
    main()
