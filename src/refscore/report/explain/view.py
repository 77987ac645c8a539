"""How a metric explains itself. Its own `View` is in `metrics/<name>/explain.py`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from refscore._runtime.kernels import Floats
from refscore.catalog import METRICS, scorer_class
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.report.explain.markup import Html, equation, excerpt, join, lines, note
from refscore.report.explain.segment import Segment
from refscore.text.batch import Batch

# A view of more than this is unreadable, and ROUGE's takes the product of two lengths.
_MOST_CHARACTERS = 5_000
_MOST_REFERENCES = 50


def texts_and_numbers(scorer: Scorer[Any], segment: Segment) -> Html:
    """Show what any scorer can tell of a row: its texts, and each number that it computes."""
    values = segment.result(scorer).values
    numbers = (equation(key, f"{value:.4f}") for key, value in values.items() if not math.isnan(value))
    return join([*numbers, lines(segment.labelled_texts(with_source=scorer.uses_sources))])


def starts_of(segment: Segment) -> Html:
    """Show the start of the prediction and of the first reference."""
    return lines((label, excerpt(text)) for label, text in segment.labelled_texts()[:2])


def mean_or_pooled(result: Result) -> Html:
    """Say in which of the two ways the rows make the score."""
    title, scores = result.scorer.title_of(result.scorer.keys[0]), result.scores
    if not math.isclose(result.score, np.mean(scores)):
        return note(f"{title} is computed once, from counts summed over the segments. It is not their mean.")
    return equation(
        title, "the segments' mean", f"{sum(scores):,.4f} / {len(scores):,}", f"{result.score:.4f}"
    )


@dataclass(frozen=True)
class View:
    """The parts of an explanation. Those left out suit any scorer."""

    #: What matched in one row, and how that makes its score.
    segment: Callable[[Any, Segment], Html] = texts_and_numbers
    #: How several rows make the corpus score.
    corpus: Callable[[Result], Html] = mean_or_pooled
    #: Each row's score in a form that tells rows apart, where many of the plain ones are 0.
    smoothed: Callable[[Result], Floats] | None = None

    def explain(self, scorer: Scorer[Any], segment: Segment) -> Html:
        """Explain a row as the scorer saw it, which is after repairs and cleaning."""
        row = scorer.repaired(
            Batch.check([segment.prediction], [segment.references] if segment.references else None)
        )
        filled = [at for at, text in enumerate(segment.references) if text.strip()]
        positions = filled if len(filled) == len(row.references) else ()
        segment = Segment(row.predictions[0], row.references, segment.source, positions)
        if scorer.cleaner.steps:
            scorer = scorer.with_options(clean=False)
        longest = max(map(len, [segment.prediction, *segment.references]))
        if longest > _MOST_CHARACTERS or len(segment.references) > _MOST_REFERENCES:
            return join([starts_of(segment), note("This segment is too large to explain.")])
        return self.segment(scorer, segment)


def view_of(scorer: Scorer[Any]) -> View:
    """Return the metric's own view. A blend or a user's scorer gets the general one."""
    if scorer.name not in METRICS or not isinstance(scorer, scorer_class(scorer.name)):
        return View()
    module = f"refscore.metrics.{scorer.name}.explain"
    found: View = import_module(module).VIEW if find_spec(module) else View()
    return found
