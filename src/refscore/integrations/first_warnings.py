"""Warning once in a loop that scores at every step."""

from typing import Any

from refscore._runtime.errors import RefscoreWarning, issue
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.text.batch import Batch


class FirstWarnings:
    """Issues each kind of warning once. Python's own filter cannot, as the counts in the text differ."""

    def __init__(self) -> None:
        self._given: set[tuple[object, ...]] = set()

    def issue(self, warning: RefscoreWarning) -> None:
        """Issue the warning, unless one like it has been."""
        if (sort := (warning.kind, warning.column)) not in self._given:
            self._given.add(sort)
            issue(warning)

    def score(self, scorer: Scorer[Any], batch: Batch) -> Result:
        """Score a batch, and issue those of its warnings that are new."""
        result = Result(scorer, scorer.measure(batch))
        for warning in result.warnings:
            self.issue(warning)
        return result
