"""A comparison as one web page, which needs no other file and no network."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import resources
from itertools import groupby

from refscore.analysis.comparison.results import Comparison
from refscore.analysis.comparison.significance import RANKS_NOTE
from refscore.analysis.resampling import describe_intervals
from refscore.io.paths import short_names, without_folders
from refscore.report.differences import segment_sections
from refscore.report.explain.markup import Html, alert, join, note, scrolling, table, tag
from refscore.report.explain.style import STYLE
from refscore.report.ranking import Ranking
from refscore.report.summaries import comparison_table
from refscore.report.tables import Cell, Table

_HEAD = """\
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
"""


def render_report(
    comparison: Comparison,
    *,
    percent: bool = False,
    digits: int | None = None,
    warnings: Sequence[str] = (),
    files: Sequence[str] = (),
    by_group: Table | None = None,
) -> str:
    """Return a page that ranks the systems, tests every pair, and shows where any two differ.

    `warnings` take the place of the comparison's own. `files` are the inputs' paths, as the warnings give
    them. The page is made to be passed on, so it names the files without the folders that they lie in.
    `by_group` is the table of systems by groups.
    """

    def rankings_of(part: Comparison) -> list[Ranking]:
        scores = replace(comparison_table(part, percent), digits=digits)
        return [Ranking(part, scores, key) for key in part.keys]

    rankings = rankings_of(comparison)
    groups = {f", {label}": rankings_of(group) for label, group in comparison.groups.items()}
    # Best first, and then those that lack a language.
    systems = list(dict.fromkeys(name for each in (rankings, *groups.values()) for name in each[0].ranks))
    several = len(comparison.estimates) > 1
    title = f"Comparison of {len(systems)} systems" if systems[1:] else f"Scores of {systems[0]}"
    messages = dict.fromkeys(warnings or map(str, comparison.warnings))
    alerts = [alert(without_folders(message, files)) for message in messages]
    origin = f", from {', '.join(short_names(files).values())}" if files else ""
    body = [
        tag("h1", title),
        note(f"On {comparison.rows:,} segment{'s' * (comparison.rows > 1)}{origin}."),
        *alerts,
        *(_verdicts(rankings, bool(alerts)) if several else ()),
        tag("h2", "Scores"),
        *(_groups(by_group, systems) if by_group else ()),
        note(*_method(comparison, percent)),
        *([_overview(rankings)] if len(rankings) > 1 or not several else ()),
        *(_details(rankings) if several else ()),
        *segment_sections(systems, groups or {"": rankings}),
        tag("h2", "Signatures"),
        tag("ul", *(tag("li", tag("code", without_folders(each))) for each in comparison.signatures)),
    ]
    script, style = (
        resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("pairs.js", "page.css")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head = tag(
        "head", Html(_HEAD.format(digest=digest)), tag("style", Html(STYLE + style)), tag("title", title)
    )
    body += [tag("script", Html(script))] * (len(systems) > 1)
    page = tag("html", head, tag("body", join(body, "\n"), class_="refscore"), lang="en")
    return f"<!DOCTYPE html>\n{page}\n"


def _verdicts(rankings: Sequence[Ranking], has_warnings: bool) -> Iterator[Html]:
    yield tag("h2", "Which is best?")
    if has_warnings:
        yield tag("p", "Read the warnings above first: they bear on these scores and p-values.")
    if groups := rankings[0].comparison.groups:
        yield tag(
            "p", f"The systems that have all of {', '.join(map(str, groups))} are ranked by their average."
        )
    yield tag("ul", *(tag("li", ranking.verdict()) for ranking in rankings), class_="verdicts")


def _groups(scores: Table, systems: Sequence[str]) -> Iterator[Html]:
    """Yield the table of systems by groups, with each metric's name over its groups."""

    def number(cell: Cell, is_best: bool) -> Html:
        return tag("b" if is_best else "span", scores.number(cell.value))

    spans = (tag("th", title, colspan=len(list(columns))) for title, columns in groupby(scores.spans))
    head = tag("tr", tag("th"), *spans), tag("tr", *(tag("th", text) for text in scores.headings))
    rows = sorted(scores.texts(str, number)[1:], key=lambda row: systems.index(row[0]))
    body = (tag("tr", *(tag("td", text) for text in row)) for row in rows)
    width = 130 + 75 * len(scores.spans)
    grid = tag(
        "table", tag("thead", *head), tag("tbody", *body), class_="groups", style=f"min-width:{width}px"
    )
    yield scrolling(grid, width)
    yield note("Average is the mean of the groups' scores. A system that lacks a group has no average.")


def _overview(rankings: Sequence[Ranking]) -> Html:
    """Return every score with its rank and interval. The systems are sorted by the first key."""
    scores = rankings[0].scores

    def cells(system: str) -> Iterator[Html]:
        for column, (cell, ranking) in enumerate(zip(scores.rows[system], rankings, strict=True)):
            number = tag("b" if scores.is_best(cell, column) else "span", scores.number(cell.value))
            rank = [tag("small", f"rank {ranking.ranks[system]}", class_="rank")] * (len(scores.rows) > 1)
            yield join([number, *rank, tag("small", scores.remarks(cell)[0])], " ")

    head = ["System", *(ranking.heading for ranking in rankings)]
    return table(head, ([system, *cells(system)] for system in rankings[0].ranks), "estimates stacking")


def _details(rankings: Sequence[Ranking]) -> Iterator[Html]:
    for ranking in rankings:
        summary = tag("summary", tag("b", f"{ranking.heading}: ranks, intervals and every pair's test"))
        yield tag(
            "details", summary, ranking.plot(), ranking.pairs(), open="" if ranking is rankings[0] else None
        )


def _method(comparison: Comparison, percent: bool) -> Iterator[str]:
    yield describe_intervals(comparison.resamples, comparison.confidence, comparison.seed)
    if comparison.baseline is not None:
        yield " A p-value is how often chance alone would give so large a gap"
        yield f" (paired test: {comparison.test}). "
        yield RANKS_NOTE
    if percent:
        yield " Scores are multiplied by 100, except those of segments."
