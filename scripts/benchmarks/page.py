"""The tables and the plot of docs/performance.md."""

import re

from benchmarks.harness import ROOT, Comparison, Figure, Growth, Row

PAGE = ROOT / "docs" / "performance.md"
PLOT = ROOT / "docs" / "images" / "speed.png"

# The rows of the plot: a comparison on a whole workload.
_PLOTTED = re.compile(
    r"^\|([^|]* on (?:captions|translation|summaries)[^|]*)\|[^|]+\|([^|]+)\|[^|]+\|([\d.]+)x\|$", re.M
)


def write_tables(section: str, rows: list[Row]) -> None:
    """Replace the tables under the section's marker, and draw the plot again."""
    marker = f"<!--{section}-->\n"
    before, after = PAGE.read_text("utf-8").split(marker)
    tables = []
    for kind in (Comparison, Growth, Figure):
        if lines := [row.cells() for row in rows if isinstance(row, kind) and not row.is_detail]:
            rule = ["---" if name in ("Task", "Peer") else "--:" for name in kind.COLUMNS]
            tables.append("\n" + "".join(f"|{'|'.join(cells)}|\n" for cells in (kind.COLUMNS, rule, *lines)))
    page = "".join([before, marker, *tables, re.sub(r"\A(?:\n(?:\|.*\n)+)+", "", after)])
    PAGE.write_text(page, "utf-8")
    if plotted := _PLOTTED.findall(page):
        _plot(plotted)


def _plot(rows: list[tuple[str, str, str]]) -> None:
    from matplotlib.figure import Figure as Canvas

    canvas = Canvas(figsize=(9, 1 + 0.36 * len(rows)), layout="constrained")
    axes = canvas.subplots()
    labels = [f"{task.replace('`', '')}, against {peer}" for task, peer, _ in rows]
    bars = axes.barh(labels, [float(ratio) - 1 for *_, ratio in rows], left=1, color="#2b7a9b")
    axes.bar_label(bars, [f"{ratio}x" for *_, ratio in rows], padding=3)
    axes.set(xscale="log", xlim=(1, None), xlabel="Times as fast, on two cores (log scale)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(PLOT, dpi=110)
