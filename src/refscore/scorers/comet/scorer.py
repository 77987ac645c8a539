"""COMET: a trained model's estimate of a translation's quality."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from refscore._runtime.errors import InputError, NonFiniteScoreError
from refscore._runtime.extras import INSTALL_COMMANDS
from refscore._runtime.kernels import Floats
from refscore._runtime.messages import CountedWarning, Option, Part, Place, Plural
from refscore.core.candidate_pairs import Pool, PoolScores
from refscore.core.options import replacing
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Measurement, Statistics, Sums, divide
from refscore.scorers.comet.files import DEFAULT_MODEL, default_model_lacks
from refscore.scorers.comet.loading import LoadedModel, load_model
from refscore.scorers.comet.rows import ErrorSpan, Row
from refscore.scorers.comet.settings import Inputs, inputs_of
from refscore.text.batch import Batch

_COLUMNS = {"src": "sources", "ref": "references"}


@dataclass(frozen=True)
class CometOptions:
    #: A Hub id, a model's folder, or a .ckpt file in such a folder.
    model: str | Path = DEFAULT_MODEL
    #: A branch, tag or commit of a model on the Hub.
    revision: str | None = None
    backend: Literal["native", "unbabel"] = "native"
    #: "cpu", "cuda", "cuda:N" or "mps". By default, the best one present.
    device: str | None = replacing("gpus", default=None)
    dtype: Literal["float32", "float16", "bfloat16"] = "float32"
    #: The most tokens in a batch, padding included. The default suits the device.
    batch_tokens: int | None = None
    #: As in the stock module, 0 means the CPU.
    gpus: int | None = None
    progress_bar: bool = False

    def __post_init__(self) -> None:
        if self.model == "":
            raise InputError(f"model is empty. Give a folder, or a Hub id such as {DEFAULT_MODEL}.")
        if self.batch_tokens is not None and self.batch_tokens < 1:
            raise InputError(f"batch_tokens must be at least 1, not {self.batch_tokens}.")
        if self.gpus is not None and self.gpus < 0:
            raise InputError(f"gpus must not be negative, but it is {self.gpus}.")
        names_both = self.gpus is not None and self.device not in (None, "auto")
        if names_both and (self.gpus == 0) != (self.device == "cpu"):
            raise InputError(
                Option("gpus", self.gpus), " and ", Option("device", self.device), " disagree. Give only one."
            )
        if self.backend == "unbabel" and (self.dtype != "float32" or self.batch_tokens):
            raise InputError("dtype and batch_tokens do not apply to ", Option("backend", "unbabel"), ".")


class CometScorer(Scorer[CometOptions]):
    """Scores translations with a COMET model, which is loaded on first use.

    Scorers with the same model, backend, device and dtype share one copy of it, and its cache of encoded
    texts, for as long as any of them lives. A row with several references scores the mean over them.
    """

    name = "comet"
    options_class = CometOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {"default": {}}
    needs_references = False
    uses_sources = True
    reports_rows = True

    _loaded: LoadedModel | None = None

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        if variant is not None and variant not in self.variants:
            raise InputError(
                "comet has no variants. To choose a model, pass ", Option("model", str(variant)), "."
            )
        super().__init__(variant, **options)

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        if not all(map(find_spec, ("torch", "transformers", "yaml"))):
            return [(cls.name, False, INSTALL_COMMANDS["comet"])]
        if lack := default_model_lacks():
            return [(cls.name, False, f"{lack}, or now by `refscore download comet`")]
        return [(cls.name, True, DEFAULT_MODEL)]

    def with_options(self, **options: Any) -> Scorer[CometOptions]:
        """A later `gpus` replaces an earlier device only if they disagree: gpus=1 keeps "cuda:1"."""
        gpus = options.get("gpus")
        if (
            gpus is not None
            and options.get("device") is None
            and (gpus == 0) != (self.options.device == "cpu")
        ):
            options["device"] = "auto"
        return super().with_options(**options)

    def measure(self, batch: Batch) -> Statistics:
        """Measure the rows. Texts that the model does not read are dropped, and are not in the signature."""
        self.check_columns(batch)
        if self.options.model == DEFAULT_MODEL:  # Check its inputs before 2 GB are downloaded.
            self._check_inputs(batch, inputs_of("regression_metric", ()))
        inputs = self._model().model.inputs
        self._check_inputs(batch, inputs)
        if "src" not in inputs.used:
            batch = replace(batch, sources=None)
        if "ref" not in inputs.used:
            batch = replace(batch, references=[], reference_offsets=np.zeros_like(batch.reference_offsets))
        statistics = super().measure(batch)
        read = ",".join(["mt", *_given_columns(batch)])
        return replace(statistics, settings=f"{statistics.settings}|inputs:{read}")

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        return {"comet": divide(sums["score"], sums["rows"]), "comet_truncated_rows": sums["truncated"]}

    def summary(self, result: Result) -> dict[str, Any]:
        """Add the stock module's keys. Statistics that were summed have no `scores` to give."""
        has_rows = len(result.statistics) == result.sums["rows"]
        report: dict[str, Any] = {"comet": result.score, "mean_score": result.score}
        return {**report, "scores": result.scores} if has_rows else report

    def score_pools(self, pools: Sequence[Pool]) -> PoolScores | None:
        """Score every pair of each pool, whose texts are embedded once."""
        model, options = self._model().model, self.options
        from refscore.scorers.comet.pairs import score_pools

        return score_pools(model, pools, batch_tokens=options.batch_tokens, progress_bar=options.progress_bar)

    def _measure(self, batch: Batch) -> Measurement:
        options, loaded = self.options, self._model()
        model = loaded.model
        sources: Sequence[str | None] = batch.sources or (None,) * len(batch)
        groups: list[Sequence[str | None]] = [group or (None,) for group in batch.reference_groups()]
        rows = [
            Row(prediction, source, reference)
            for prediction, source, group in zip(batch.predictions, sources, groups, strict=True)
            for reference in group
        ]
        found = model.predict(rows, batch_tokens=options.batch_tokens, progress_bar=options.progress_bar)
        if loaded.is_outdated():
            raise OSError(
                f"The model in {loaded.files.folder} changed while it was scoring, so the scores could mix "
                "two sets of weights. If it is still being trained, score with a copy."
            )

        counts = np.maximum(batch.reference_counts(), 1)
        firsts = counts.cumsum() - counts
        scores = np.add.reduceat([each.score for each in found], firsts) / counts
        truncated = np.logical_or.reduceat([each.truncated for each in found], firsts)
        self._check_finite(scores, batch.first_row)
        cut = CountedWarning(
            "truncated",
            Plural("{} row was", "{} rows were"),
            f" cut to the model's limit of {model.max_tokens} tokens, and what lies beyond it was"
            " not scored. Split long texts into sentences or paragraphs.",
        )
        one_device = CountedWarning(
            "one-device",
            Option("gpus", options.gpus),
            " was given, but one process uses one device. To use more, start a process for each"
            " device, and give each a share of the rows.",
        )
        warnings = {cut: int(truncated.sum()), one_device: int((options.gpus or 0) > 1)}
        spans = [found[first].error_spans for first in firsts]
        details = None if spans[0] is None else partial(_span_details, spans)
        return Measurement({"score": scores, "truncated": truncated}, warnings, details)

    def _settings(self) -> Mapping[str, object]:
        loaded = self._model()
        return {
            "model": loaded.files.name,
            "revision": loaded.files.commit,
            "checkpoint": loaded.digest,
            "encoder": loaded.model.encoder_digest,
            "mix": loaded.model.layer_transformation,
            "dtype": self.options.dtype,
            "backend": self.options.backend,
        }

    def _model(self) -> LoadedModel:
        loaded, options = self._loaded, self.options
        if loaded is None or loaded.is_outdated():
            device = "cpu" if options.gpus == 0 else options.device
            loaded = self._loaded = load_model(
                os.fspath(options.model), options.revision, options.backend, device, options.dtype
            )
        return loaded

    def _check_inputs(self, batch: Batch, inputs: Inputs) -> None:
        given = _given_columns(batch)
        missing = [column for name, column in _COLUMNS.items() if name in inputs.required - set(given)]
        if missing:
            hint = " Models such as CometKiwi need no references." if missing == ["references"] else ""
            raise InputError(f"The COMET model {self.options.model} needs {' and '.join(missing)}.{hint}")
        if inputs.used and inputs.used.isdisjoint(given):
            raise InputError(f"The COMET model {self.options.model} needs sources, references or both.")

    def _check_finite(self, scores: Floats, first_row: int) -> None:
        for row in np.flatnonzero(~np.isfinite(scores)):
            cause: list[Part] = ["its weights may be damaged"]
            if self.options.dtype == "float16":
                cause = ["float16 overflowed: use ", Option("dtype", "float32")]
            place = Place("predictions", first_row + int(row))
            raise NonFiniteScoreError("The model scored ", place, f" as {scores[row]}; ", *cause, ".")


def _given_columns(batch: Batch) -> list[str]:
    return [name for name, column in _COLUMNS.items() if getattr(batch, column)]


def _span_details(spans: list[list[ErrorSpan] | None]) -> dict[str, list[Any]]:
    return {"comet_error_spans": [[dict(span) for span in row or ()] for row in spans]}
