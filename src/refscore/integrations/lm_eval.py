"""A task for lm-evaluation-harness, which a YAML file names with `class:`.

A metric function in `metric_list` would not do. The harness calls it once for each reference, and keeps only
whether any of the results was above 0.
"""

from functools import partial
from typing import Any

from lm_eval.api.task import ConfigurableTask

from refscore._runtime.errors import InputError
from refscore.catalog import make_scorers
from refscore.core.driver import score_blocks, uses_sources
from refscore.text.batch import Batch


class Task(ConfigurableTask):  # type: ignore[misc]
    """A task that also reports the corpus scores of the metrics under its YAML file's key `refscore`."""

    def __init__(self, config: dict[str, Any]) -> None:
        config = {"metric_list": [], **config}
        del config["class"]
        request = config.pop("refscore", None)
        if not isinstance(request, dict) or "metrics" not in request:
            raise InputError(f"The task {config['task']} needs a line such as `refscore: {{metrics: bleu}}`.")
        options = dict(request)
        self._source_column = options.pop("source_column", "source")
        self._scorers = make_scorers(options.pop("metrics"), **options)
        self._directions = {key: each.higher_is_better for each in self._scorers for key in each.table_keys}
        self._rows: list[Any] = []
        self._scores: dict[str, float] = {}
        super().__init__(config=config)
        if self.OUTPUT_TYPE != "generate_until":
            raise InputError("refscore scores generated text, so it needs `output_type: generate_until`.")
        if both := sorted(self._directions.keys() & super().aggregation().keys()):
            raise InputError(f"metric_list and refscore both give {both[0]}. Take it out of metric_list.")
        # The harness saves the metadata with its results.
        self.config.metadata["refscore"] = {**request, "signatures": []}
        for scorer in self._scorers:  # A wrong column must show before the model has run for hours.
            scorer.check_rows(_batch([self._row(self.eval_docs[0], "")]))

    def process_results(self, doc: dict[str, Any], results: list[Any]) -> dict[str, Any]:
        """Keep a document's texts as its value for each metric, as the harness does for its own BLEU."""
        row = self._row(doc, results[0])
        return {**super().process_results(doc, results), **dict.fromkeys(self._directions, row)}

    def aggregation(self) -> dict[str, Any]:
        return {**super().aggregation(), **{key: partial(self._score, key) for key in self._directions}}

    def higher_is_better(self) -> dict[str, bool]:
        return {**super().higher_is_better(), **self._directions}

    def _row(self, doc: dict[str, Any], prediction: str) -> tuple[Any, ...]:
        row = prediction, self.doc_to_target(doc)
        if not uses_sources(self._scorers):
            return row
        if self._source_column not in doc:
            raise InputError(f"There is no column {self._source_column!r}. Set source_column under refscore.")
        return *row, doc[self._source_column]

    def _score(self, key: str, rows: list[Any]) -> float:
        if rows != self._rows:  # The harness asks for one key at a time.
            (results,) = score_blocks(self._scorers, lambda: [{"": _batch(rows)}]).values()
            self._scores = {key: result.values[key] for result in results for key in result.scorer.table_keys}
            self._rows = rows
            self.config.metadata["refscore"]["signatures"] += [result.signature for result in results]
        return self._scores[key]


def _batch(rows: list[Any]) -> Batch:
    predictions, references, *sources = zip(*rows, strict=True)
    return Batch.check(predictions, references, sources[0] if sources else None)
