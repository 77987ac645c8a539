"""A metric as a per-sample reward, for TRL's trainers and for self-critical training."""

from collections.abc import Iterable, Mapping
from typing import Any

from refscore._runtime.errors import InputError, unknown_name
from refscore.catalog import Metric, make_scorer
from refscore.core.blend import terms_of
from refscore.integrations.first_warnings import FirstWarnings
from refscore.integrations.training.conversations import texts_of
from refscore.integrations.training.scoring import score
from refscore.text.batch import Batch
from refscore.text.checks import as_list

_NEEDS_IDF = (
    "This reward needs fixed document frequencies: taken from each batch, they would change a text's reward"
    " with the batch. Pass idf= with the training set's references, or for CIDEr with a saved table:"
    ' reward("cider_d", idf=training_references).'
)


class Reward:
    """A function that gives each completion its own score. It can be pickled, for other processes.

    `scorer` is any one metric, or maps several to their weights. Each of `options` goes to the metrics that
    have it. `key` picks one of a metric's results, such as "rougeL"; the default is the first. The columns
    name the keywords that hold references and sources, if not "references" or "reference", and "sources" or
    "source". `lang_column` names the one with each row's language. BLEU is smoothed unless `smooth=False`.

    >>> rouge_l = reward("rouge", key="rougeL")
    >>> rouge_l(["a red kite", "a dog"], ["a red kite", "a cat"])
    [1.0, 0.5]
    """

    def __init__(
        self,
        scorer: Metric,
        *,
        key: str | None = None,
        reference_column: str | None = None,
        source_column: str | None = None,
        lang_column: str | None = None,
        **options: Any,
    ) -> None:
        chosen = make_scorer(scorer, **options)
        if chosen.needs_corpus_pass:
            raise InputError(_NEEDS_IDF)
        self.scorer = chosen.for_single_texts()
        key = key or self.scorer.keys[0]
        # A blend's key may be that of one of its terms.
        owners = {own: term for term, own, _ in terms_of(self.scorer)} | {self.scorer.name: self.scorer}
        self._ascends = owners.get(key, self.scorer).higher_is_better
        #: TRL logs the reward under this name.
        self.__name__ = key if self._ascends else f"negative_{key}"
        self._key = key
        self._reference_column = reference_column
        self._source_column = source_column
        self._lang_column = lang_column
        self._warnings = FirstWarnings()

    def __call__(
        self,
        completions: Iterable[Any],
        references: Iterable[Any] | None = None,
        sources: Iterable[Any] | None = None,
        *,
        samples_per_row: int = 1,
        **columns: Any,
    ) -> list[Any]:
        """Return one float per completion, which is a text or a list of chat messages.

        With `samples_per_row`, each row of references serves that many consecutive completions, the order
        of `generate(num_return_sequences=...)`. When TRL calls, a row whose references are None gets None.
        """
        texts = texts_of(completions, "completions", "assistant")
        columns_given = {"references": references, "sources": sources, **columns}
        references = _find(columns_given, "reference", self._reference_column, self.scorer.needs_references)
        sources = (
            _find(columns_given, "source", self._source_column, False) if self.scorer.uses_sources else None
        )
        groups = None if references is None else texts_of(references, "references", "assistant")
        origins = None if sources is None else texts_of(sources, "sources", "user")
        groups, origins = (_repeat(rows, samples_per_row, len(texts)) for rows in (groups, origins))
        lang = self._languages(columns, samples_per_row, len(texts))

        # In TRL's mixed-task datasets, None means that this reward does not apply to the row.
        if groups is None or "prompts" not in columns or not any(group is None for group in groups):
            return self._score(Batch.check(texts, groups, origins), lang)
        rows = [row for row, group in enumerate(groups) if group is not None]
        kept: list[Any] = [each and [each[row] for row in rows] for each in (texts, groups, origins, lang)]
        scores = dict(zip(rows, self._score(Batch.check(*kept[:3]), kept[3]), strict=True))
        return [scores.get(row) for row in range(len(texts))]

    def __repr__(self) -> str:
        return f"reward({self.scorer!r}, key={self._key!r})"

    def _languages(self, columns: Mapping[str, Any], times: int, completions: int) -> list[str] | None:
        """Return each completion's language, if they are given."""
        if self._lang_column is not None and self._lang_column not in columns:
            raise InputError(unknown_name("lang_column", self._lang_column, columns))
        # When TRL calls, "lang" is only some column of the dataset, which may be the prompts' language.
        if self._lang_column is None and ("prompts" in columns or columns.get("lang") is None):
            return None
        lang = columns[self._lang_column or "lang"]
        return (
            [lang] * completions
            if isinstance(lang, str)
            else _repeat(as_list(lang, "lang"), times, completions)
        )

    def _score(self, batch: Batch, lang: list[str] | None) -> list[float]:
        if not len(batch):
            return []
        result = score(self.scorer, batch, self._warnings, lang)
        if self._key not in result.values:
            raise InputError(unknown_name("key", self._key, result.values))
        scores = result.segment_scores(self._key)
        # Trainers maximise a reward, so an error rate must count downwards.
        return scores if self._ascends else [0.0 - each for each in scores]


reward = Reward


def _find(columns: Mapping[str, Any], kind: str, chosen: str | None, required: bool) -> Any:
    """Return the column of references or of sources."""
    given = [name for name, column in columns.items() if column is not None]
    # A plain call has no dataset columns, so the chosen one's name does not apply to it.
    is_plain = set(given) <= {"references", "sources"}
    names = [chosen] if chosen and not is_plain else [f"{kind}s", kind]
    for name in names:
        if name in given:
            return columns[name]
    if required or chosen:
        raise InputError(
            f"The reward was given no {names[0]!r}, only {', '.join(['completions', *given])}. Name the"
            f" dataset's column of {kind}s with reward(..., {kind}_column=...)."
        )
    return None


def _repeat(rows: list[Any] | None, times: int, completions: int) -> list[Any] | None:
    if rows is None:
        return None
    if times < 1 or len(rows) * times != completions:
        raise InputError(
            f"There are {completions} completions for {len(rows)} rows of the other columns, and"
            f" samples_per_row is {times}. Set it to the number of consecutive completions that share a row."
        )
    return rows if times == 1 else [row for row in rows for _ in range(times)]
