"""A comparison as one web page, which needs no other file, no network and no script."""

from collections.abc import Iterator
from dataclasses import replace

from refscore.analysis.comparison import Comparison
from refscore.report.differences import segment_sections
from refscore.report.explain.markup import Html, join, note, table, tag
from refscore.report.explain.style import STYLE
from refscore.report.plot import interval_plot

_SIGNIFICANT = 0.05
_TESTS = {
    "bootstrap": "a paired bootstrap test",
    "randomization": "approximate randomisation",
    "sacrebleu-bootstrap": "sacreBLEU's paired bootstrap test",
}

_HEAD = f"""\
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root {{ color-scheme: light dark; }}
body {{ max-width: 70rem; margin: 2rem auto; padding: 0 1.2rem; font: 15px system-ui, sans-serif; }}
h1 {{ margin-bottom: 0; }}
h2 {{ margin: 1.8em 0 .3em; }}
code {{ font-size: .85em; }}
h1, h4, p, code {{ overflow-wrap: anywhere; }}
{STYLE}
.refscore .estimates td:first-child {{ min-width: 7em; overflow-wrap: anywhere; }}
.refscore .estimates small {{ display: block; white-space: nowrap; opacity: .75; }}
.refscore .estimates small.significant {{ font-weight: 600; opacity: 1; }}
.refscore .estimates.roomy td {{ white-space: nowrap; }}
.refscore .estimates.roomy small {{ display: inline-block; margin-left: 1.2em; }}
.refscore .plots {{ display: flex; flex-wrap: wrap; gap: 0 1.5em; }}
.refscore .plots > div {{ max-width: 100%; }}
.refscore .plots svg text {{ font-size: 12px; }}
.refscore .plots .grid {{ stroke: var(--line); }}
.refscore .plots .baseline {{ stroke: #888; stroke-dasharray: 4 3; }}
.refscore .plots .interval {{ fill: rgb(var(--hue)); stroke: rgb(var(--hue)); stroke-width: 2; }}
details {{ margin: .4em 0; padding: .45em .8em; border: 1px solid var(--line); border-radius: 8px; }}
summary {{ overflow: hidden; white-space: nowrap; text-overflow: ellipsis; cursor: pointer; }}
.pair {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(min(30em, 100%), 1fr)); gap: 0 2em; }}
.pair > div {{ min-width: 0; }}
.pair > div > h4:first-child {{ padding-bottom: .2em; border-bottom: 2px solid var(--line);
  font-size: 1.05em; }}
</style>"""


def render_report(comparison: Comparison, *, percent: bool = False) -> str:
    """Return a page with the table, the signatures, a plot of the intervals and the telling segments."""
    systems = list(comparison.estimates)
    title = f"Comparison of {len(systems)} systems" if len(systems) > 1 else f"Scores of {systems[0]}"
    is_roomy = len(comparison.keys) <= 2
    shown, digits = (_times_100(comparison), 2) if percent else (comparison, 4)
    plots = (interval_plot(shown, key, 540 if is_roomy else 355, digits) for key in comparison.keys)
    dashes = " The dashed line is the baseline's score." if comparison.baseline is not None else ""
    body = [
        tag("h1", title),
        tag("p", _method(comparison)),
        tag("h2", "Scores"),
        table(
            ["System", *comparison.keys], _rows(shown, digits), "estimates roomy" if is_roomy else "estimates"
        ),
        _table_key(comparison, percent),
        tag("h2", "Confidence intervals"),
        tag("div", *plots, class_="plots"),
        note(f"A dot is a score, and its line the {_percent(comparison)} interval.{dashes}"),
        tag("h2", "Signatures"),
        tag("ul", *(tag("li", tag("code", signature)) for signature in comparison.signatures)),
        *segment_sections(comparison),
    ]
    head = tag("head", Html(_HEAD), tag("title", title))
    page = tag("html", head, tag("body", join(body, "\n"), class_="refscore"), lang="en")
    return f"<!DOCTYPE html>\n{page}\n"


def _times_100(comparison: Comparison) -> Comparison:
    estimates = {
        system: {
            key: replace(each, score=100 * each.score, low=100 * each.low, high=100 * each.high)
            for key, each in row.items()
        }
        for system, row in comparison.estimates.items()
    }
    return replace(comparison, estimates=estimates)


def _method(comparison: Comparison) -> str:
    rows = len(next(iter(comparison.predictions.values())))
    method = (
        f"{rows:,} segment{'s' * (rows > 1)}. The {_percent(comparison)} intervals come from"
        f" {comparison.resamples:,} bootstrap resamples (seed {comparison.seed})."
    )
    if comparison.baseline is None:
        return method
    return f"{method} Each system is held against {comparison.baseline} by {_TESTS[comparison.test]}."


def _rows(comparison: Comparison, digits: int) -> Iterator[list[str]]:
    for system in comparison.estimates:
        role = tag("small", "baseline") if system == comparison.baseline else ""
        cells = (_cell(comparison, system, key, digits) for key in comparison.keys)
        yield [join([system, role], " "), *cells]


def _cell(comparison: Comparison, system: str, key: str, digits: int) -> Html:
    estimate = comparison.estimates[system][key]
    scores = [row[key].score for row in comparison.estimates.values()]
    is_best = len(scores) > 1 and estimate.score == max(scores)
    parts = [
        tag("b" if is_best else "span", f"{estimate.score:.{digits}f}"),
        tag("small", f"{estimate.low:.{digits}f} – {estimate.high:.{digits}f}"),
    ]
    if (chance := estimate.p_value) is not None:
        text = f"p = {chance:.4f}" if chance >= 0.0001 else "p < 0.0001"
        is_significant = chance < _SIGNIFICANT
        parts.append(
            tag("small", text + " *" * is_significant, class_="significant" if is_significant else None)
        )
    return join(parts, " ")


def _table_key(comparison: Comparison, percent: bool) -> Html:
    key = "After each score comes its interval."
    if comparison.baseline is not None:
        key += (
            f" The highest score is bold. * marks a difference from the baseline with p < {_SIGNIFICANT},"
            " not corrected for the number of tests."
        )
    return note(key + " Scores are multiplied by 100 here and in the plots, but not for segments." * percent)


def _percent(comparison: Comparison) -> str:
    return f"{comparison.confidence * 100:g}%"
