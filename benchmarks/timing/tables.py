"""The tables of docs/performance.md, each of which stands between <!-- table NAME --> and <!-- end -->."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paper_tables import markdown

LANGUAGES = {"he": "Hebrew", "ar": "Arabic", "tr": "Turkish"}
_TABLE = re.compile(r"(<!-- table (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_SYSTEMS = {
    "hf-mrl": "`{}`, everything",
    "hf-mrl-words": "`{}`, words and tags",
    "pipeline": "`{}`, `pipeline`",
    "udpipe-parser": "UDPipe 1, with its parser",
    "udpipe": "UDPipe 1, words and tags",
    "stanza": "Stanza, words and tags",
}

Results = dict[str, Any]


def rewrite(page: Path, results: Results) -> None:
    text = _TABLE.sub(lambda m: m[1] + _TABLES[m[2]](results) + m[3], page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")


def model_name(row: dict[str, Any]) -> str:
    return row["model"].partition("@")[0]


def _machine(results: Results) -> str:
    machine = results["machine"]
    used = ", ".join(machine["instructions"]).upper()
    vnni = "" if "VNNI" in used else ", and no VNNI"
    cells = [
        machine["processor"],
        used + vnni,
        str(machine["cores"]),
        machine["python"],
        machine["onnxruntime"],
    ]
    return markdown(["Processor", "Instructions", "Cores", "Python", "ONNX Runtime"], [cells])


def _targets(results: Results) -> str:
    rows = [
        [name, f"{value:.{digits}f}", *aims]
        for name, value, digits, *aims in _ratios(results.get("peers", []))
    ]
    if sizes := [row for row in results.get("memory", []) if row["language"] == "he"]:
        rows.append(
            [f"Peak MB on {sizes[-1]['tokens']:,} tokens", f"{sizes[-1]['peak_mb']:.0f}", "350", "200"]
        )
    return markdown(["", "Measured", "Target", "Goal"], rows)


def _ratios(rows: list[dict[str, Any]]) -> Iterator[tuple[str, float, int, str, str]]:
    """Those whose two sides were both measured. The first row is of the model that they are about."""
    found = {(row["system"], row["cores"]): row for row in reversed(rows)}
    found = {key: row for key, row in found.items() if key[0] != "hf-mrl" or row["model"] == rows[0]["model"]}
    most = rows[0]["system"] if rows else ""
    for name, ours, theirs, *aims in (
        (
            "Everything, against UDPipe with its parser, one core",
            ("hf-mrl", 1),
            ("udpipe-parser", 1),
            "4",
            "10",
        ),
        ("Words and tags, against UDPipe without it, one core", ("hf-mrl-words", 1), ("udpipe", 1), "4", "7"),
        ("Words and tags, against Stanza, two cores", ("hf-mrl-words", 2), ("stanza", 2), "40", "70"),
        ("Two cores, against our own one", (most, 2), (most, 1), "1.7", "1.9"),
        (
            "One sentence, everything, against UDPipe with its parser",
            ("hf-mrl", 1),
            ("udpipe-parser", 1),
            "1.5",
            "3",
        ),
        ("`pipeline`, against `hf_mrl.load`", ("pipeline", 2), (most, 2), "0.8", "0.95"),
    ):
        if ours in found and theirs in found:
            key, sign = ("sentence_ms", -1) if name.startswith("One sentence") else ("tokens_per_s", 1)
            ratio = (found[ours][key] / found[theirs][key]) ** sign
            yield name, ratio, 0 if ratio >= 10 else 2, *aims


def _peers(results: Results) -> str:
    rows = [
        [
            _SYSTEMS[row["system"]].format(model_name(row)),
            str(row["cores"]),
            *(_figure(row.get(key)) for key in ("tokens_per_s", "sentence_ms", "first_result_s", "peak_mb")),
        ]
        for row in results.get("peers", [])
    ]
    return markdown(["", "Cores", "Tokens a second", "A sentence, ms", "First result, s", "Peak MB"], rows)


def _interfaces(results: Results) -> str:
    return _by_language(results.get("interfaces", []), "{tokens_per_s} ({sentence_ms})")


def _million(results: Results) -> str:
    return _by_language(results.get("million", []), "{tokens_per_s}")


def _by_language(measured: list[dict[str, Any]], cell: str) -> str:
    cells: dict[str, dict[str, str]] = {}
    for row in measured:
        cells.setdefault("Model", {}).setdefault(row["language"], f"`{model_name(row)}`")
        figures = {key: _figure(row[key]) for key in ("tokens_per_s", "sentence_ms")}
        cells.setdefault(row["interface"], {})[row["language"]] = cell.format(**figures)
    rows = [[name, *(each.get(language, "") for language in LANGUAGES)] for name, each in cells.items()]
    return markdown(["", *LANGUAGES.values()], rows)


def _precision(results: Results) -> str:
    rows = [
        [row["weights"], f"{row['Words']:.2f}", f"{row['UPOS']:.2f}"] for row in results.get("precision", [])
    ]
    return markdown(["", "Words", "UPOS"], rows)


def _memory(results: Results) -> str:
    rows = [
        [
            f"`{model_name(row)}`",
            f"{row['tokens']:,}",
            _figure(row["tokens_per_cpu_s"]),
            _figure(row["peak_mb"]),
        ]
        for row in results.get("memory", [])
    ]
    return markdown(["", "Tokens", "Tokens a CPU second", "Peak MB"], rows)


def _figure(value: float | None) -> str:
    """Three digits at most, or two for a small number."""
    if value is None:
        return ""
    return f"{value:.2g}" if value < 10 else f"{float(f'{value:.3g}'):,.0f}"


_TABLES = {
    each.__name__.lstrip("_"): each
    for each in (_machine, _targets, _peers, _interfaces, _million, _precision, _memory)
}
