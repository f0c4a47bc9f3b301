"""Speed against accuracy: a panel for each treebank and task on which a model of ours is scored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from timing.accuracy import PUBLISHED, recorded
from timing.tables import model_name

_OURS, _OTHERS = "#c2410c", "#475569"
# For each metric, the systems that are timed for it. Stanza has no parser here, which flatters its speed.
_TIMED = {
    "UPOS": {"hf-mrl-words": "", "udpipe": "UDPipe 1", "stanza": "Stanza"},
    "LAS": {"hf-mrl": "", "udpipe-parser": "UDPipe 1", "stanza": "Stanza"},
}
_TASKS = {"UPOS": "Words and tags", "LAS": "Trees too"}


class Point(NamedTuple):
    name: str
    speed: float
    score: float
    colour: str


def draw(rows: list[dict[str, Any]], path: Path) -> None:
    """Speeds are measured on one core. Our accuracy is the recorded one, and the peers' the published one."""
    rows = [row for row in rows if row["cores"] == 1]
    panels = {(bank, metric): list(_points(rows, bank, metric)) for bank in PUBLISHED for metric in _TIMED}
    panels = {key: points for key, points in panels.items() if any(p.colour == _OURS for p in points)}
    if not panels:
        print(f"{path} stays as it is: results/models.json has no scores of these weights")
        return
    columns = min(len(panels), 2)
    lines = -(-len(panels) // columns)
    figure = Figure(figsize=(4 + 3 * columns, 0.6 + 3.1 * lines), layout="constrained")
    for place, ((treebank, metric), points) in enumerate(panels.items(), 1):
        _panel(figure.add_subplot(lines, columns, place), treebank, metric, points)
    figure.supxlabel(
        "Tokens a second on one core, text in to CoNLL-U out. The peers' accuracy is their published one.",
        fontsize=9,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    # Equal results give an equal file, which keeps its history readable.
    with matplotlib.rc_context({"svg.hashsalt": "hf-mrl", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def _points(rows: list[dict[str, Any]], treebank: str, metric: str) -> Iterator[Point]:
    for row in (row for row in rows if row["system"] in _TIMED[metric]):
        if peer := _TIMED[metric][row["system"]]:
            score = PUBLISHED[treebank].get(peer, {}).get(metric)
            peer += "\n(timed without trees)" * (metric == "LAS" and row["system"] == "stanza")
        else:
            score = recorded(row["model"], treebank, metric)
        if score:
            yield Point(peer or model_name(row), row["tokens_per_s"], score, _OTHERS if peer else _OURS)


def _panel(axes: Axes, treebank: str, metric: str, points: list[Point]) -> None:
    ours = [point for point in points if point.colour == _OURS]
    for point in points:
        axes.scatter(point.speed, point.score, s=60, color=point.colour, zorder=3)
        label = f"{point.name}\n{point.score:.1f} at {float(f'{point.speed:.2g}'):,.0f}"
        # Two models of ours lie close together, so the better one's label goes above it.
        is_above = point in ours and point.score == max(each.score for each in ours)
        place = {"xytext": (0, 8 if is_above else -8), "va": "bottom" if is_above else "top", "ha": "center"}
        place["bbox"] = {"color": "white", "pad": 0}
        axes.annotate(label, point[1:3], textcoords="offset points", color=point.colour, fontsize=9, **place)
    for name, scores in PUBLISHED[treebank].items():
        if name not in _TIMED[metric].values():
            axes.axhline(scores[metric], color=_OTHERS, linestyle=":", linewidth=1)
            label = f"{name}, {scores[metric]:.1f} (not timed)"
            where = axes.get_yaxis_transform()
            axes.text(0.01, scores[metric], label, transform=where, va="bottom", color=_OTHERS, fontsize=9)
    axes.set(xscale="log", ylabel=f"{metric} F1 from raw text")
    axes.set_title(f"{_TASKS[metric]}, on {treebank}", fontsize=10)
    axes.margins(x=0.35, y=0.3)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
