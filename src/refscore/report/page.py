"""A comparison as one web page, which needs no other file and no network."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import resources

from refscore.analysis.comparison.results import Comparison
from refscore.analysis.comparison.significance import RANKS_NOTE
from refscore.analysis.resampling import describe_intervals
from refscore.io.paths import short_names, without_folders
from refscore.report.differences import segment_sections
from refscore.report.explain.markup import Html, alert, join, note, table, tag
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
        scores = comparison_table(part, percent)
        scores = replace(scores, digits=digits) if digits is not None else scores
        return [Ranking(part, scores, key) for key in part.keys]

    rankings = rankings_of(comparison)
    groups = {f", {label}": rankings_of(group) for label, group in getattr(comparison, "groups", {}).items()}
    systems = list(comparison.estimates)
    several = len(systems) > 1
    title = f"Comparison of {len(systems)} systems" if several else f"Scores of {systems[0]}"
    messages = dict.fromkeys(warnings or map(str, comparison.warnings))
    alerts = [alert(without_folders(message, files)) for message in messages]
    origin = f", from {', '.join(short_names(files).values())}" if files else ""
    body = [
        tag("h1", title),
        note(f"On {comparison.rows:,} segment{'s' * (comparison.rows > 1)}{origin}."),
        *alerts,
        *(_verdicts(rankings, bool(alerts)) if several else ()),
        tag("h2", "Scores"),
        note(*_method(comparison, percent)),
        *([_groups(by_group)] if by_group else ()),
        *([_overview(rankings)] if len(rankings) > 1 or not several else ()),
        *(_details(rankings) if several else ()),
        *segment_sections(list(rankings[0].ranks), groups or {"": rankings}),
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
    body += [tag("script", Html(script))] * several
    page = tag("html", head, tag("body", join(body, "\n"), class_="refscore"), lang="en")
    return f"<!DOCTYPE html>\n{page}\n"


def _verdicts(rankings: Sequence[Ranking], has_warnings: bool) -> Iterator[Html]:
    yield tag("h2", "Which is best?")
    if has_warnings:
        yield tag("p", "Read the warnings above first: they bear on these scores and p-values.")
    yield tag("ul", *(tag("li", ranking.verdict()) for ranking in rankings), class_="verdicts")


def _groups(scores: Table) -> Html:
    def cell(each: Cell, is_best: bool) -> Html:
        return tag("b" if is_best else "span", scores.number(each.value))

    head, *rows = scores.texts(str, cell)
    return table(head, rows, "estimates stacking")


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
