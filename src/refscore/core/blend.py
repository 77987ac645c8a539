"""A weighted sum of several metrics, which is itself a scorer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from refscore._runtime.errors import InputError, unknown_name
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning
from refscore.core.driver import Counts, count, fit, uses_sources
from refscore.core.labels import Labelled
from refscore.core.options import share_out
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Statistics, Sums
from refscore.text.batch import Batch


class Term(NamedTuple):
    """One of a scorer's results, and its weight."""

    scorer: Scorer[Any]
    key: str
    weight: float


@dataclass(frozen=True)
class _NoOptions:
    """A blend has no options of its own. It passes them on to its terms."""


class Blend(Scorer[_NoOptions]):
    """A weighted sum of terms. They are not rescaled, so CIDEr's runs to 10 where BLEU's runs to 1."""

    options_class = _NoOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {"blend": {}}

    def __init__(self, terms: Sequence[Term], name: str | None = None, title: str | None = None) -> None:
        self.name = name or "+".join(term.key for term in terms)  # type: ignore[misc]
        super().__init__()
        self.terms = list(terms)
        self._plain_options = {term.key: (term.weight, term.scorer._plain_options) for term in terms}
        self._title = title or " + ".join(term.scorer.title_of(term.key) for term in terms)
        self._scorers = scorers = [term.scorer for term in terms]
        self.raw = all(scorer.raw for scorer in scorers)
        self.needs_references = any(scorer.needs_references for scorer in scorers)
        self.uses_sources = uses_sources(scorers)
        self.needs_corpus_pass = any(scorer.needs_corpus_pass for scorer in scorers)
        errors = [term.key for term in terms if term.weight > 0 and not term.scorer.higher_is_better]
        self.higher_is_better = len(errors) < len(terms)
        if errors and self.higher_is_better:
            raise InputError(
                f"A lower {errors[0]} is better, so beside other metrics it needs a negative weight."
            )

    @property
    def title(self) -> str:
        return self._title

    @property
    def option_names(self) -> Collection[str]:
        return dict.fromkeys(name for scorer in self._scorers for name in scorer.option_names)

    def measure(self, batch: Batch) -> Statistics:
        parts = [scorer.measure(batch) for scorer in self._scorers]
        columns = {
            f"{at}.{name}": each for at, part in enumerate(parts) for name, each in part.columns.items()
        }
        settings = (
            f"{term.weight:g}*{term.key}({part.settings})"
            for term, part in zip(self.terms, parts, strict=True)
        )
        return Statistics(
            {**columns, "rows": parts[0].columns["rows"], "nrefs": parts[0].columns["nrefs"]},
            f"{self.name}|{'+'.join(settings)}",
            self._plain_options,
            parts[0].reference_range,
            {warning: rows for part in parts for warning, rows in part.warnings.items()},
            (),
            next((part.unmergeable for part in parts if part.unmergeable), None),
        )

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        values = []
        for at, (scorer, key, _) in enumerate(self.terms):
            own = {name.partition(".")[2]: each for name, each in sums.items() if name.startswith(f"{at}.")}
            found = scorer.formulas(own, segments=segments)
            if key not in found:
                raise InputError(unknown_name("key", key, found))
            values.append(found[key])
        total: Any = sum(term.weight * value for term, value in zip(self.terms, values, strict=True))
        return {**dict(zip((term.key for term in self.terms), values, strict=True)), self.name: total}

    def check_rows(self, batch: Batch) -> None:
        for scorer in self._scorers:
            scorer.check_rows(batch)

    def inspect(self, batch: Batch) -> dict[CountedWarning, int]:
        return {warning: rows for scorer in self._scorers for warning, rows in scorer.inspect(batch).items()}

    def count_corpus(self, batch: Batch) -> Counts:
        return count(self._scorers, batch)

    def with_corpus(self, counts: Counts) -> "Blend":
        return self._with(fit(self._scorers, [counts]))

    def with_options(self, **options: Any) -> "Blend":
        """Give each option to the terms that have it, and a variant to those that have that one."""
        shares = share_out(options, [scorer.option_names for scorer in self._scorers], self.name)
        has_variant = [str(options.get("variant")) in scorer.variants for scorer in self._scorers]
        for share, has_it in zip(shares, has_variant, strict=True):
            if any(has_variant) and not has_it:
                del share["variant"]
        pairs = zip(self._scorers, shares, strict=True)
        return self._with([scorer.with_options(**share) if share else scorer for scorer, share in pairs])

    def with_defaults(self, **options: Any) -> "Blend":
        return self._with([scorer.with_defaults(**options) for scorer in self._scorers])

    def for_single_texts(self) -> "Blend":
        scorers = [scorer.for_single_texts() for scorer in self._scorers]
        return self if scorers == self._scorers else self._with(scorers)

    def _with(self, scorers: Sequence[Scorer[Any]]) -> "Blend":
        terms = [term._replace(scorer=scorer) for term, scorer in zip(self.terms, scorers, strict=True)]
        return Blend(terms, self.name, self._title)

    def _measure(self, batch: Batch) -> Measurement:
        raise NotImplementedError("The terms measure the rows.")

    def _settings(self) -> Mapping[str, object]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Blend, (self.terms, self.name, self._title)

    def __repr__(self) -> str:
        return " + ".join(f"{term.weight:g} * {term.scorer!r}" for term in self.terms)


def terms_of(scorer: Scorer[Any]) -> list[Term]:
    """Return a blend's terms. Any other scorer has a term of weight 1 for each of its keys."""
    if isinstance(scorer, Labelled):
        return [term._replace(key=scorer.key_of(term.key)) for term in terms_of(scorer.inner)]
    return scorer.terms if isinstance(scorer, Blend) else [Term(scorer, key, 1) for key in scorer.keys]
