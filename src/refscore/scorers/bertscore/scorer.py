"""BERTScore (Zhang et al., 2020): how similar each token is to its best match in the other text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from tqdm.auto import tqdm

from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError, NonFiniteScoreError
from refscore._runtime.extras import INSTALL_COMMANDS
from refscore._runtime.kernels import Floats
from refscore._runtime.locks import cached_property
from refscore._runtime.messages import CountedWarning, Option, Place, Plural
from refscore.core.result import Result
from refscore.core.scorer import BLOCK_ROWS, Scorer
from refscore.core.statistics import Measurement, Statistics, Sums
from refscore.neural.batching import Ids
from refscore.scorers.bertscore.matching import match
from refscore.scorers.bertscore.model import TokenModel, load_model
from refscore.scorers.bertscore.options import BertOptions
from refscore.scorers.bertscore.weights import TokenCounts, given_weights
from refscore.text.batch import Batch
from refscore.text.checks import check_references
from refscore.version import __version__

#: The token ids of a row's texts: the prediction's, then each reference's.
TextIds = list[Ids]

_PARTS = ("precision", "recall", "f1")
_MOST_TOKENS = 100_000
# Rows are embedded and matched in groups whose vectors take about this much memory, beyond the cache's.
# For a large model, that still fills a GPU's batch.
_GROUP_BYTES = 64 << 20
_OWN_IDF = "With idf=True, a row's score depends on the other rows. Pass all the references as idf instead."
_WEIGHTLESS = CountedWarning(
    "weightless",
    Plural("{} row has", "{} rows have"),
    " a text in which no token has any weight, so it scores 0. With IDF, a token that is in every reference"
    " weighs nothing: score more rows at once.",
)


class Comparison(NamedTuple):
    """The tokens of a prediction and a reference, their weights, and the similarity of every pair."""

    tokens: list[list[str]]
    weights: list[Floats]
    similarities: Floats


class BertScorer(Scorer[BertOptions]):
    """BERTScore, with a model that is loaded on first use. Scorers of one model share it and its cache.

    Of several references, precision, recall and F1 each take the best, as in bert-score.
    """

    name = "bertscore"
    options_class = BertOptions
    variants: ClassVar[Mapping[str, Mapping[str, object]]] = {"default": {"keeps_empty_references": True}}
    reports_rows = True

    def __init__(self, variant: str | None = None, **options: Any) -> None:
        super().__init__(variant, **options)
        self.needs_corpus_pass = self.options.idf is True
        # The last model that this scorer, or one made from it, has loaded.
        self._kept_model: list[TokenModel] = []

    @classmethod
    def readiness(cls) -> list[tuple[str, bool, str]]:
        is_ready = all(map(find_spec, ("torch", "transformers")))
        remark = "its model is fetched on first use" if is_ready else INSTALL_COMMANDS["bertscore"]
        return [(cls.name, is_ready, remark)]

    @property
    def title(self) -> str:
        return "BERTScore"

    def count_corpus(self, batch: Batch) -> TokenCounts:
        self.check_columns(batch)
        documents, frequencies = 0, Counter[int]()
        for block in map(self.repaired, batch.blocks(BLOCK_ROWS)):
            ids = self._tokenize(block.references)
            frequencies.update(chain.from_iterable(set(ids[text]) for text in block.references))
            documents += len(block.references)
        return TokenCounts(documents, frequencies)

    def with_corpus(self, counts: TokenCounts) -> Scorer[BertOptions]:
        return self.with_options(idf=counts)

    def with_options(self, **options: Any) -> Scorer[BertOptions]:
        """A scorer that is made for one call leaves its model and vectors here for the next."""
        scorer = cast(BertScorer, super().with_options(**options))
        scorer._kept_model = self._kept_model
        return scorer

    def measure(self, batch: Batch) -> Statistics:
        if self.needs_corpus_pass:
            return replace(self.with_corpus(self.count_corpus(batch)).measure(batch), unmergeable=_OWN_IDF)
        return super().measure(batch)

    def formulas(self, sums: Sums, *, segments: bool = False) -> Mapping[str, Floats]:
        keys = {"bertscore": "f1", "bertscore_precision": "precision", "bertscore_recall": "recall"}
        return {key: sums[part] / sums["rows"] for key, part in keys.items()}

    def summary(self, result: Result) -> dict[str, Any]:
        """Add the stock module's lists. Statistics that were summed have none to give."""
        columns, report = result.statistics.columns, super().summary(result)
        for part in _PARTS if len(result.statistics) == result.sums["rows"] else ():
            layers = [column.tolist() for key, column in columns.items() if key.startswith(f"{part}_")]
            report[part] = layers or columns[part].tolist()
        return report

    def extras(self, result: Result) -> dict[str, Any]:
        options = self.options
        idf = "no-idf" if options.idf is False else "idf"
        versions = f"refscore-{__version__}(hug_trans={version('transformers')})"
        rescaled = ("-custom" * bool(options.baseline_path) + "-rescaled") * options.rescale_with_baseline
        fast = "_fast-tokenizer" * options.use_fast_tokenizer
        return {"hashcode": f"{options.model}_L{options.layer}_{idf}_version={versions}{rescaled}{fast}"}

    def compare_tokens(self, prediction: str, reference: str) -> Comparison | None:
        """Return what the score of two texts is made of, or None if one of them has no tokens."""
        ids = self._tokenize([prediction, reference])
        pair = [ids[prediction], ids[reference]]
        if min(map(len, pair)) == self._model.marks:
            return None
        vectors = self._model.embed(pair, tqdm(disable=True), None)
        ours, theirs = (vectors[text][self._layer_index] for text in pair)
        tokens = [[self._model.tokenizer.decode([token]).strip() for token in text] for text in pair]
        return Comparison(tokens, [self._weights.take(text) for text in pair], ours @ theirs.T)

    def _measure(self, batch: Batch) -> Measurement:
        baselines, model, options = self._baselines, self._model, self.options
        layers = range(model.layers + 1) if options.all_layers else [options.layer]
        if baselines is not None and len(baselines) <= layers[-1]:
            raise InputError(f"The baselines have no row for layer {layers[-1]}. The first is for layer 0.")
        if options.layer not in layers:
            raise InputError(Option("num_layers", options.layer), f" must be from 0 to {model.layers}.")
        rows = self._token_rows(batch)
        scores, weightless = np.zeros((len(rows), len(layers), len(_PARTS))), 0
        groups = list(_groups(rows, _GROUP_BYTES // model.token_bytes))
        total = sum(len(ids) for _, texts in groups for ids in texts)
        hidden = None if options.verbose is None else not options.verbose
        with tqdm(total=total, desc="BERTScore", unit="token", delay=2, leave=False, disable=hidden) as bar:
            for members, texts in groups:
                vectors = model.embed(texts, bar, options.batch_size)
                weights = {ids: self._weights.take(ids) for ids in vectors}
                for at in members:
                    ours, *references = rows[at]
                    found = [
                        match(vectors[ours], vectors[theirs], weights[ours], weights[theirs])
                        if ours in vectors and theirs in vectors
                        else np.zeros(scores.shape[1:])
                        for theirs in references
                    ]
                    scores[at] = np.max(found, axis=0)
                    weightless += any(not weights[ids].any() for ids in rows[at] if ids in weights)
        for row in np.flatnonzero(~np.isfinite(scores).all(axis=(1, 2))):
            place = Place("predictions", batch.first_row + int(row))
            raise NonFiniteScoreError("The model overflowed on ", place, ", or its weights are damaged.")
        if baselines is not None:
            scores = (scores - baselines[layers]) / (1 - baselines[layers])
        columns = dict(zip(_PARTS, scores[:, self._layer_index].T, strict=True))
        for layer in layers if options.all_layers else ():
            columns |= {f"{part}_{layer}": scores[:, layer, at] for at, part in enumerate(_PARTS)}
        return Measurement(columns, {_WEIGHTLESS: weightless})

    def _settings(self) -> Mapping[str, object]:
        options, baselines = self.options, self._baselines
        idf = "references" if isinstance(options.idf, TokenCounts) else options.idf is not False
        own_baseline = (
            baselines is not None and options.baseline_path and digest(baselines.tobytes(), length=8)
        )
        return {
            "model": self._model.signature,
            "layer": options.layer,
            "idf": digest(self._weights.tobytes(), length=8) if idf is True else idf,
            "baseline": baselines is not None and (own_baseline or options.language),
            "fast-tokenizer": options.use_fast_tokenizer or None,
            "dtype": options.dtype,
        }

    def _tokenize(self, texts: list[str]) -> dict[str, Ids]:
        return self._model.tokenize(texts, truncates=self.raw, as_fast=self.options.use_fast_tokenizer)

    def _token_rows(self, batch: Batch) -> list[TextIds]:
        ids = self._tokenize(batch.predictions + batch.references)
        pairs = zip(batch.predictions, batch.reference_groups(), strict=True)
        rows = [[ids[text] for text in (prediction, *references)] for prediction, references in pairs]
        for at, row in enumerate(rows):
            if (longest := max(map(len, row))) > _MOST_TOKENS:
                place = Place("predictions" if len(row[0]) == longest else "references", batch.first_row + at)
                raise InputError(place, f" has {longest:,} tokens. BERTScore takes up to {_MOST_TOKENS:,}.")
        return rows

    @property
    def _layer_index(self) -> int:
        return self.options.layer if self.options.all_layers else 0

    @cached_property
    def _model(self) -> TokenModel:
        model = load_model(self.options)
        self._kept_model[:] = [model]
        return model

    @cached_property
    def _baselines(self) -> Floats | None:
        return self.options.baselines()

    @cached_property
    def _weights(self) -> Floats:
        """Each token id's weight."""
        idf, tokenizer = self.options.idf, self._model.tokenizer
        if isinstance(idf, bool):
            ignored = [tokenizer.cls_token_id, tokenizer.sep_token_id]
            return np.isin(np.arange(len(tokenizer)), ignored, invert=True).astype(np.float64)
        if isinstance(idf, Mapping):
            return given_weights(idf, len(tokenizer))
        if not isinstance(idf, TokenCounts):
            idf = self.count_corpus(Batch([""] * len(idf), *check_references(idf, "idf")))
        return idf.weights(len(tokenizer))


def _groups(rows: list[TextIds], tokens: int) -> Iterator[tuple[list[int], dict[Ids, None]]]:
    """Yield groups of rows with about this many tokens: their positions, and their distinct texts.

    Rows that share a reference, as those of several systems do, follow one another. It is then embedded once
    however large the corpus is.
    """
    by_reference = defaultdict(list)
    for at, row in enumerate(rows):
        by_reference[row[1]].append(at)
    members: list[int] = []
    texts: dict[Ids, None] = {}
    size = 0
    for sharing in by_reference.values():
        for at in sharing:
            # Such rows are parted only if they are very many.
            if size >= (tokens if at == sharing[0] else 3 * tokens):
                yield members, texts
                members, texts, size = [], {}, 0
            size += sum(len(ids) for ids in rows[at] if ids not in texts)
            texts |= dict.fromkeys(rows[at])
            members.append(at)
    yield members, texts
