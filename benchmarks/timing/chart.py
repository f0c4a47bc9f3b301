"""The chart of speed against accuracy."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from timing.accuracy import PUBLISHED_UPOS

_NAMES = {"udpipe": "UDPipe 1", "stanza": "Stanza"}
_OURS, _OTHERS = "#c2410c", "#475569"


def draw(results: dict[str, Any], path: Path) -> None:
    """Speeds are measured on one core. Our accuracy is measured, and the peers' is the published one."""
    published = PUBLISHED_UPOS[results["language"]]
    ours, *peers = (row for row in results["peers"] if row["cores"] == 1)
    (scored,) = results["accuracy"]
    points = [(ours["model"], ours["tokens_per_s"], scored["UPOS"], _OURS)]
    points += [
        (_NAMES[row["system"]], row["tokens_per_s"], published[row["system"]], _OTHERS)
        for row in peers
        if row["system"] in _NAMES
    ]
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, speed, upos, colour in points:
        axes.scatter(speed, upos, s=70, color=colour, zorder=3)
        label = f"{name}\n{upos:.1f} at {float(f'{speed:.2g}'):,.0f} tokens/s"
        axes.annotate(
            label, (speed, upos), (0, -9), textcoords="offset points", ha="center", va="top", color=colour
        )
    axes.axhline(published["trankit"], color=_OTHERS, linestyle=":", linewidth=1)
    trankit = f"Trankit large, {published['trankit']:.1f} (not timed)"
    axes.text(
        0.01, published["trankit"], trankit, transform=axes.get_yaxis_transform(), va="bottom", color=_OTHERS
    )
    axes.set(
        xscale="log",
        xlabel="Tokens a second on one core, text in to CoNLL-U out",
        ylabel="UPOS F1 from raw text",
    )
    axes.set_title(f"{scored['file']}; the peers' accuracy is their published one", fontsize=9, color=_OTHERS)
    axes.margins(x=0.2, y=0.2)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Equal results give an equal file, which keeps its history readable.
    with matplotlib.rc_context({"svg.hashsalt": "hf-mrl", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
