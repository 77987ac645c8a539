"""The report's answer, for one score, to which system is best and whether its lead is real."""

import math
from collections.abc import Iterator

from refscore.analysis.comparison.results import Comparison
from refscore.analysis.comparison.significance import SIGNIFICANT
from refscore.report.explain.markup import Html, join, note, scrolling, table, tag
from refscore.report.tables import Table

# The pixels that the table of pairs needs for the names, and for each system.
_NAMES, _COLUMN = 150, 60


def p_value_text(chance: float, resamples: int) -> str:
    """Return "= 0.012", or "≤ 0.001" for the least p-value that so many resamples can give."""
    digits = max(3, math.ceil(math.log10(resamples)))
    if chance > 1 / (resamples + 1):
        return f"= {chance:.{digits}f}"
    return f"≤ {math.ceil(10**digits / (resamples + 1)) / 10**digits:.{digits}f}"


class Ranking:
    """The systems under one key, best first. `scores` is the comparison's table."""

    def __init__(self, comparison: Comparison, scores: Table, key: str) -> None:
        self.key, self.comparison, self.scores = key, comparison, scores
        self.title, self.higher_is_better = comparison.titles[key], comparison.higher_is_better[key]
        self.heading = self.title + " (lower is better)" * (not self.higher_is_better)
        self.ranks = comparison.ranks(key)
        self._cells = {system: scores.rows[system][comparison.keys.index(key)] for system in self.ranks}

    def verdict(self) -> Html:
        """Say which of several systems is best, and which others cannot be told from it."""
        best, *others = self.ranks
        rivals = [f"{name} ({self._chance(best, name)})" for name in others if not self._differ(best, name)]
        if self._cells[best].value == self._cells[others[0]].value:
            return join([tag("b", self.heading), ": no system leads. ", self.between(best, others[0])])
        start = [tag("b", self.heading), ": ", tag("b", best), f" is best, with {self._score(best)}. "]
        if rivals:
            return join([*start, f"Its lead may be chance: it cannot be told from {', '.join(rivals)}."])
        nearest = f"{others[0]}, with {self._score(others[0])} ({self._chance(best, others[0])})"
        return join([*start, f"Its lead is unlikely to be chance. Next is {nearest}."])

    def between(self, better: str, worse: str) -> str:
        """Say how two systems compare."""
        if self._cells[better].value == self._cells[worse].value:
            return f"{better} and {worse} both score {self._score(better)}."
        likely = "is unlikely to be" if self._differ(better, worse) else "may be"
        return (
            f"{better} ({self._score(better)}) is ahead of {worse} ({self._score(worse)})."
            f" The lead {likely} chance ({self._chance(better, worse)})."
        )

    def plot(self) -> Html:
        """Return a table of ranks and scores, with each interval drawn on one scale."""
        ends = [value for cell in self._cells.values() for value in (cell.low, cell.value, cell.high)]
        low, span = min(ends), max(ends) - min(ends)

        def place(value: float) -> str:
            return f"{100 * (value - low) / span if span else 50:.1f}%"

        rows = []
        for system, cell in self._cells.items():
            places = f"--low:{place(cell.low)};--score:{place(cell.value)};--high:{place(cell.high)}"
            score = join([tag("b", self._score(system)), tag("small", self.scores.remarks(cell)[0])], " ")
            bar = tag(
                "div", class_=f"interval {'blue' if self.ranks[system] % 2 else 'purple'}", style=places
            )
            rows.append([str(self.ranks[system]), system, score, bar])
        return table(["Rank", "System", self.title, "Interval"], rows, "ranking")

    def pairs(self) -> Html:
        """Return every pair's p-value. Columns are numbered, so that no name has to be shortened."""
        numbers = [str(number) for number in range(1, len(self.ranks) + 1)]
        rows = ([f"{number}. {name}", *self._row_of_pairs(name)] for number, name in enumerate(self.ranks, 1))
        width = _NAMES + _COLUMN * len(self.ranks)
        grid = tag("div", table(["p-value", *numbers], rows, "pairs"), style=f"min-width:{width}px")
        key = note(
            tag("span", "better", class_="token hit-3"),
            " or ",
            tag("span", "worse", class_="token extra"),
            f": the row's system against the column's, at p below {SIGNIFICANT}. With no colour, the"
            " difference may be chance.",
        )
        return join([scrolling(grid, width), key])

    def _row_of_pairs(self, system: str) -> Iterator[str]:
        order = list(self.ranks)
        for at, other in enumerate(order):
            if other == system:
                yield "–"
                continue
            chance = self.comparison.p_value(system, other, self.key)
            colour = ("hit-3" if at > order.index(system) else "extra") if chance < SIGNIFICANT else ""
            text = p_value_text(chance, self.comparison.resamples).lstrip("= ").replace(" ", "")
            yield tag("span", text, class_=f"token {colour}".strip(), title=f"{system} against {other}")

    def _score(self, system: str) -> str:
        return self.scores.number(self._cells[system].value)

    def _differ(self, first: str, second: str) -> bool:
        return self.comparison.p_value(first, second, self.key) < SIGNIFICANT

    def _chance(self, first: str, second: str) -> str:
        chance = self.comparison.p_value(first, second, self.key)
        return f"p {p_value_text(chance, self.comparison.resamples)}".replace(" ", "\N{NO-BREAK SPACE}")
