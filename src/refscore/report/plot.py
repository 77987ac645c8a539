"""The report's plot of confidence intervals."""

import math

from refscore.analysis.comparison import Comparison
from refscore.report.explain.drawing import box_width, picture
from refscore.report.explain.markup import Html, tag

_ROW = 22.0
_RIGHT_MARGIN = 24.0
_WIDEST_LABEL = 150.0


def interval_plot(comparison: Comparison, key: str, width: float, digits: int) -> Html:
    """Draw each system's score and interval under one key, `width` pixels wide."""
    estimates = {system: row[key] for system, row in comparison.estimates.items()}
    ends = [value for each in estimates.values() for value in (each.low, each.score, each.high)]
    ticks = _ticks(min(ends), max(ends))
    labels = {system: _shortened(system) for system in estimates}
    left, bottom = max(map(box_width, labels.values())), _ROW * len(estimates)

    def x(value: float) -> float:
        return left + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (width - left - _RIGHT_MARGIN)

    def upright(value: float, class_: str) -> Html:
        return tag("line", x1=x(value), x2=x(value), y1=0, y2=bottom, class_=class_)

    shapes = [upright(tick, "grid") for tick in ticks]
    shapes += [tag("text", f"{tick:g}", x=x(tick), y=bottom + 14, text_anchor="middle") for tick in ticks]
    if comparison.baseline is not None:
        shapes.append(upright(estimates[comparison.baseline].score, "baseline"))
    for row, (system, each) in enumerate(estimates.items()):
        y = (row + 0.5) * _ROW
        shapes += [
            tag("text", labels[system], x=left - 10, y=y + 4, text_anchor="end"),
            tag(
                "g",
                tag(
                    "title",
                    f"{system}: {each.score:.{digits}f} ({each.low:.{digits}f} – {each.high:.{digits}f})",
                ),
                tag("line", x1=x(each.low), x2=x(each.high), y1=y, y2=y),
                tag("circle", cx=x(each.score), cy=y, r=3),
                class_="interval missed" if system == comparison.baseline else "interval blue",
            ),
        ]
    return tag("div", tag("h4", key), picture(shapes, width, bottom + 20, f"Intervals of {key}"))


def _ticks(low: float, high: float) -> list[float]:
    """Return two to four evenly spaced round numbers that span the range."""
    if high - low < 1e-4:
        low, high = low - 0.005, high + 0.005
    power = 10 ** math.floor(math.log10((high - low) / 3))
    steps = (multiple * power for multiple in (1, 2, 5, 10, 20))
    step = next(step for step in steps if math.ceil(high / step) - math.floor(low / step) <= 3)
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _shortened(name: str) -> str:
    """Cut a long name in the middle, because the names of runs often differ only at one end."""
    short, kept = name, 9
    while box_width(short) > _WIDEST_LABEL:
        short, kept = f"{name[:kept]}…{name[-kept:]}", kept - 1
    return short
