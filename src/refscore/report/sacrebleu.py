"""Results of BLEU, chrF and TER in the forms that sacreBLEU prints, for the scripts that read those."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from refscore.analysis.comparison.significance import SIGNIFICANT, PairedResamples
from refscore.analysis.resampling import check_resampling
from refscore.core.result import Result
from refscore.report.printable import printable
from refscore.report.tables import booktabs, for_latex
from refscore.text.tokenizers.wrappers import Wrapper
from refscore.version import __version__

Results = Mapping[str, Sequence[Result]]

_SHORT = {
    "nrefs": "#", "seed": "rs", "case": "c", "eff": "e", "smooth": "s", "space": "s", "norm": "nr",
    "punct": "pn", "asian": "as", "version": "v",
}  # fmt: skip
_TESTS: dict[str, Any] = {"bs": "sacrebleu-bootstrap", "ar": "randomization"}


@dataclass(frozen=True)
class Printer:
    """Each method returns the whole output of one of sacreBLEU's modes."""

    format: str
    width: int
    score_only: bool
    short: bool
    seed: int

    def sentences(self, result: Result) -> str:
        """A line for each segment, which is text in every format."""
        lines = [self._number(100 * score) for score in result.scores]
        if self.score_only:
            return "\n".join(lines)
        start = f"{_name(result)}|{self._signature(result, {})} = "
        if result.scorer.name == "bleu":
            rows = result.by(range(len(lines))).values()
            lines = [f"{line} {_verbose(row)}" for line, row in zip(lines, rows, strict=True)]
        return "\n".join(start + line for line in lines)

    def one_system(self, results: Sequence[Result], resamples: int | None) -> str:
        """Each metric's score, with its interval if there are resamples."""
        parts = [self._metric(result, resamples) for result in results]
        if self.format == "json":
            return parts[0] if len(parts) == 1 else "[\n" + ",\n".join(parts) + "\n]"
        column = max(part.find("=") for part in parts)
        return "\n".join(" " * (column - part.find("=")) + part for part in parts)

    def systems(self, results: Results) -> str:
        """Several systems' scores."""
        rows = {name: {_name(r): self._number(100 * r.score) for r in row} for name, row in results.items()}
        return _json(rows) if self.format == "json" else self._table(rows, results, {})

    def paired(self, results: Results, test: str, resamples: int) -> str:
        """Several systems' scores, each tested against the first by "bs" or "ar"."""
        rows: dict[str, dict[str, Any]] = {system: {} for system in results}
        baseline = next(iter(results))
        for column in zip(*results.values(), strict=True):
            by_system = dict(zip(results, column, strict=True))
            paired, key = self._resampled(by_system, test, resamples), column[0].scorer.keys[0]
            for system, result in by_system.items():
                chance = None if system == baseline else paired.p_value(system, baseline, key)
                mean, spread = _spread(paired, system, key) if test == "bs" else (None, None)
                found = {"score": 100 * result.score, "p_value": chance, "mean": mean, "ci": spread}
                rows[system][_name(result)] = found
        if self.format == "json":
            return _json(rows)
        more = " (μ ± 95% CI)" * (test == "bs")
        cells = {
            system: {name + more: self._cell(**row[name]) for name in row} for system, row in rows.items()
        }
        return self._table(cells, results, {test: resamples, "seed": self.seed})

    def _number(self, value: float) -> str:
        return f"{value:.{self.width}f}"

    def _resampled(self, results: Mapping[str, Result], test: str, resamples: int) -> PairedResamples:
        check_resampling(resamples, 0.95, self.seed, least_resamples=2)
        return PairedResamples(results, _TESTS[test], resamples, self.seed)

    def _signature(self, result: Result, resampling: Mapping[str, int]) -> str:
        names = _SHORT | ({"tok": "t"} if result.scorer.name == "ter" else {}) if self.short else {}
        return "|".join(
            f"{names.get(name, name)}:{each}" for name, each in _fields(result, resampling).items()
        )

    def _metric(self, result: Result, resamples: int | None) -> str:
        score, resampling = self._number(100 * result.score), {}
        found: dict[str, Any] = {"name": _name(result), "score": float(score), "signature": None}
        if resamples is not None:
            paired = self._resampled({"": result}, "bs", resamples)
            resampling = {"bs": resamples, "seed": self.seed}
            mean, spread = map(self._number, _spread(paired, "", result.scorer.keys[0]))
            found |= {"confidence_mean": float(mean), "confidence_var": float(spread)}
            found["confidence"] = f"μ = {mean} ± {spread}"
            score += f" ({found['confidence']})"
        if self.score_only:
            return score
        if result.scorer.name == "bleu":
            found["verbose_score"] = _verbose(result)
            score += f" {found['verbose_score']}"
        if self.format != "json":
            return f"{found['name']}|{self._signature(result, resampling)} = {score}"
        fields = _fields(result, resampling)
        found["signature"] = "|".join(map(":".join, fields.items()))
        return json.dumps(found | fields, indent=1, ensure_ascii=False)

    def _cell(self, score: float, p_value: float | None, mean: float | None, ci: float) -> str:
        spread = "" if mean is None else f" ({self._number(mean)} ± {self._number(ci)})"
        chance = "" if p_value is None else f"\n(p = {p_value:.4f})" + "*" * (p_value < SIGNIFICANT)
        return self._number(score) + spread + chance

    def _table(
        self, rows: Mapping[str, Mapping[str, str]], results: Results, resampling: Mapping[str, int]
    ) -> str:
        grid = [
            ["System", *next(iter(rows.values()))],
            *([printable(s), *row.values()] for s, row in rows.items()),
        ]
        signatures = (
            f" - {_name(r):10} {self._signature(r, resampling)}" for r in next(iter(results.values()))
        )
        lines = [_latex(grid)] if self.format == "latex" else _boxes(grid)
        return "\n".join([*lines, "", "-" * 17, "Metric signatures", "-" * 17, *signatures])


def _name(result: Result) -> str:
    scorer: Any = result.scorer
    if scorer.name == "chrf":
        return f"chrF{scorer.options.beta:g}{'+' * scorer.options.word_order}"
    return str(scorer.title)


def _fields(result: Result, resampling: Mapping[str, int]) -> dict[str, str]:
    scorer: Any = result.scorer
    options = scorer.options
    own: dict[str, object]
    if scorer.name == "bleu":
        value = f"[{scorer.smooth_value:.2f}]" * (scorer.smoothing in ("floor", "add-k"))
        own = {"case": not options.lowercase, "eff": bool(options.effective_order)}
        tokenizer = scorer.tokenizer.inner if isinstance(scorer.tokenizer, Wrapper) else scorer.tokenizer
        own |= {"tok": tokenizer.name, "smooth": scorer.smoothing + value}
    elif scorer.name == "chrf":
        own = {"case": not options.lowercase, "eff": not options.eps_smoothing}
        own |= {"nc": options.char_order, "nw": options.word_order, "space": options.whitespace}
    else:
        own = {"case": options.case_sensitive, "tok": "tercom", "norm": bool(options.normalized)}
        own |= {"punct": not options.ignore_punct, "asian": bool(options.support_zh_ja_chars)}
    own |= {"case": "mixed" if own["case"] else "lc", "clean": scorer.cleaner.name}
    fields = {
        "nrefs": result.statistics.reference_range[1],
        **resampling,
        **own,
        "version": f"refscore-{__version__}",
    }
    return {
        name: ("yes" if value else "no") if isinstance(value, bool) else str(value)
        for name, value in fields.items()
        if value is not None
    }


def _verbose(result: Result) -> str:
    found = result.to_dict()
    # Rounded first, so that 12.25% is not printed as 12.250000000000002 would be.
    precisions = "/".join(f"{round(100 * each, 10):.1f}" for each in found["precisions"])
    return (
        f"{precisions} (BP = {found['brevity_penalty']:.3f} ratio = {found['length_ratio']:.3f}"
        f" hyp_len = {found['translation_length']} ref_len = {found['reference_length']})"
    )


def _spread(paired: PairedResamples, system: str, key: str) -> tuple[float, float]:
    """Return the resamples' mean, and half the width of their 95% interval."""
    low, high = paired.interval(system, key, 0.95)
    return 100 * float(paired.scores[system][key].mean()), 50 * (high - low)


def _json(rows: Mapping[str, Mapping[str, object]]) -> str:
    return json.dumps([{"system": system, **row} for system, row in rows.items()], indent=4)


def _boxes(grid: Sequence[Sequence[str]]) -> Iterator[str]:
    """A cell's second line, if it has one, is its p-value."""
    widths = [
        max(len(line) for cell in column for line in cell.split("\n")) + 2
        for column in zip(*grid, strict=True)
    ]

    def rule(left: str, fill: str, cross: str, right: str) -> str:
        return left + cross.join(fill * (width + 2) for width in widths) + right

    for at, row in enumerate(grid):
        yield rule(*("╒═╤╕", "╞═╪╡", "├─┼┤")[min(at, 2)])
        for name, *cells in filter(any, zip(*(cell.partition("\n")[::2] for cell in row), strict=True)):
            yield "│ " + " │ ".join([name.rjust(widths[0]), *map(str.center, cells, widths[1:])]) + " │"
    yield rule(*"╘═╧╛")


def _latex(grid: Sequence[Sequence[str]]) -> str:
    rows = [[for_latex(cell.replace("\n", " ")) for cell in row] for row in grid]
    return booktabs(rows, "r" + "c" * (len(grid[0]) - 1)).replace("μ", r"$\mu$").replace("±", r"$\pm$")
