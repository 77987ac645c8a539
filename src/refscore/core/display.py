"""Showing results in a notebook, as a data frame or as an HTML table with the user's text escaped."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_MOST_ROWS = 60


def data_frame(data: Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Any]]) -> Any:
    """Return a pandas frame of columns or of records."""
    import pandas

    return pandas.DataFrame(data)


def html_table(
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    warnings: Iterable[object],
    notes: Iterable[str],
) -> str:
    """Return a table whose first column names the rows. The notebook's own style sheet draws it."""
    head = "".join(_element("th", heading) for heading in headings)
    body = "".join(
        f"<tr>{_element('th', str(name))}{''.join(_element('td', cell) for cell in cells)}</tr>"
        for name, *cells in rows[:_MOST_ROWS]
    )
    if len(rows) > _MOST_ROWS:
        notes = [f"These are the first {_MOST_ROWS} of {len(rows):,} rows. to_pandas() has all.", *notes]
    below = [f"<p><b>Warning:</b> {html.escape(text)}</p>" for text in dict.fromkeys(map(str, warnings))]
    below += [f"<div>{_element('small', note)}</div>" for note in dict.fromkeys(notes)]
    # Without these classes, Jupyter typesets whatever stands between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap:break-word">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{''.join(below)}</div>"
    )


def with_interval(value: float, low: float, high: float) -> str:
    """Return a number, and its interval if it has one."""
    return f"{value:.4f}" if math.isnan(low) else f"{value:.4f} [{low:.4f}, {high:.4f}]"


def _element(name: str, content: object) -> str:
    text = f"{content:.4f}" if isinstance(content, float) else str(content)
    return f"<{name}>{html.escape(text)}</{name}>"
