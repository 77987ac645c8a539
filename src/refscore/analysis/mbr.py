"""Minimum Bayes risk: choosing, for each input, the candidate that agrees best with the others."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from refscore._runtime.errors import (
    InputError,
    InputTypeError,
    NonFiniteScoreError,
    RefscoreWarning,
    issue,
)
from refscore._runtime.kernels import Floats, Offsets
from refscore._runtime.messages import CountedWarning, Place, Plural
from refscore.catalog import Metric, make_scorer
from refscore.core.candidate_pairs import Pairs, Pool, grouped, score_pools
from refscore.core.driver import count, fit
from refscore.core.groups import errors_moved, one_per_row
from refscore.core.labels import unlabelled
from refscore.core.languages import among_all, rows_by_language
from refscore.core.result import Result
from refscore.core.scorer import References, Scorer
from refscore.text.batch import Batch, unpadded
from refscore.text.checks import as_list, check_references, check_texts
from refscore.text.cleaning.cleaner import Cleaner
from refscore.text.inspection.shapes import emptied
from refscore.text.languages import target_language
from refscore.text.repairs import without_marks_in
from refscore.text.tokens import offsets_of

# Bounds the memory. An input with more pairs is scored in parts, each of some candidates.
_PAIRS_AT_ONCE = 1 << 20
# These warnings are dropped, because they are usual among the samples of one model.
_EXPECTED_WARNINGS = ("copies", "empty-prediction", "empty-reference")


@dataclass(frozen=True)
class Selection:
    """What `mbr` chose. Each list has an item per input."""

    best: list[str]
    #: The position of the best among its input's candidates. In a tie, the first wins.
    indices: list[int]
    #: Each candidate's mean score, on the metric's own scale.
    utilities: list[list[float]]
    signature: str


def mbr(
    candidates: Iterable[Iterable[str]],
    metric: Metric = "chrf",
    *,
    sources: Iterable[str] | None = None,
    references: References | None = None,
    lang: str | Iterable[str] | None = None,
    **options: Any,
) -> Selection:
    """Choose from each input's candidates the one with the best mean score against the other candidates.

    With `references`, it is the mean against that input's references instead. A model that reads no
    reference scores each candidate alone. `options` go to the metric. BLEU is smoothed unless `smooth=False`.
    `lang` is one code, or one for each input.

    >>> mbr([["a red kite", "the red kite", "the kite"]]).best
    ['the red kite']
    """
    code, codes = (lang, None) if isinstance(lang, str) else (None, lang)
    scorer, cleaner = _scorer_and_cleaner(metric, {**options, "lang": code})
    given = _check_candidates(candidates)
    columns = [
        None if column is None else one_per_row(column, name, len(given), "candidates")
        for name, column in (
            ("references", references),
            ("sources", sources if scorer.uses_sources else None),
        )
    ]
    languages = {"": np.arange(len(given))} if codes is None else rows_by_language(codes, len(given))
    found: dict[int, list[float]] = {}
    signatures = {}
    for label, rows in languages.items():
        own = scorer.for_language(target_language(label)) if label else scorer
        part: list[Any] = [column and [column[row] for row in rows] for column in (given, *columns)]
        with errors_moved(move := partial(among_all, rows)):
            means, warnings, signature = _utilities(own, cleaner, *part)
        found.update(zip(rows.tolist(), means, strict=True))
        signatures[label] = f"mbr|clean:{cleaner.name}|{signature}" if cleaner.steps else f"mbr|{signature}"
        for warning in RefscoreWarning.all_of(warnings, sum(map(len, means))):
            warning.move(move)
            issue(warning)
    utilities = [found[row] for row in range(len(given))]
    indices = [row.index((max if scorer.higher_is_better else min)(row)) for row in utilities]
    best = [group[index] for group, index in zip(given, indices, strict=True)]
    signature = "; ".join(f"{label}: {each}" if label else each for label, each in signatures.items())
    return Selection(best, indices, utilities, signature)


def _utilities(
    scorer: Scorer[Any], cleaner: Cleaner, given: list[list[str]], references: Any, sources: Any
) -> tuple[list[list[float]], Counter[CountedWarning], str]:
    """Return each candidate's mean score, the warnings and the metric's signature."""
    own, repairs = _repaired(given, "candidates", scorer, cleaner)
    theirs, warnings = own, Counter(repairs)
    if references is not None:
        texts, offsets = check_references(references, "references")
        theirs, repairs = _repaired([texts[a:b] for a, b in pairwise(offsets)], "references", scorer)
        warnings.update(repairs)
        if not (scorer.raw and scorer.keeps_empty_references):
            theirs = list(map(unpadded, theirs))
    origins = None if sources is None else check_texts(sources, "sources")
    # One row per input, which is how CIDEr's document frequencies count them.
    firsts, offsets = [group[0] for group in own], offsets_of(map(len, theirs))
    rows = Batch(firsts, list(chain(*theirs)), offsets, origins, is_inspected=references is None)
    scorer.repaired(rows)  # Refuses given references in a wrong shape. Candidates may have any shape.

    warnings.update(_inspect(scorer, own, theirs))
    # Some refusals, such as of a wrong language, need all of an input's texts together.
    with errors_moved(lambda place: replace(place, column="candidates") if theirs is own else place):
        scorer.check_rows(rows)
    if scorer.needs_corpus_pass:
        (scorer,) = fit([scorer], [count([scorer], rows)])
    # One pair loads the model, and finds out whether it lacks the sources.
    trial = scorer.measure(Batch(["a"], ["a"], np.arange(2), origins and ["a"], is_inspected=True))

    weights = [Counter(group) for group in theirs]
    pools = list(_pools(own, weights, origins))
    found: list[dict[str, float]] = [{} for _ in own]
    for group in grouped(pools, _PAIRS_AT_ONCE):
        scored = score_pools(scorer, group)
        warnings.update(scored.warnings)
        for pool, scores in zip(group, scored.scores, strict=True):
            means = _means(pool, scores, weights[pool.row], skips_itself=references is None)
            found[pool.row].update(zip(pool.candidates, means.tolist(), strict=True))

    warnings.update(_unranked(scorer, found))
    utilities = [[means[text] for text in group] for means, group in zip(found, own, strict=True)]
    return utilities, warnings, Result(scorer, replace(trial, warnings=warnings)).signature


def _scorer_and_cleaner(metric: Metric, options: dict[str, Any]) -> tuple[Scorer[Any], Cleaner]:
    """Take the cleaner out of the scorer, which would clean only one side of each pair."""
    clean = options.pop("clean", None)
    scorer = unlabelled(make_scorer(metric, **options))
    cleaner = scorer.cleaner if clean is None else Cleaner(clean)
    return (scorer.with_options(clean=False) if scorer.cleaner.steps else scorer).for_single_texts(), cleaner


def _check_candidates(candidates: object) -> list[list[str]]:
    groups = []
    for row, group in enumerate(as_list(candidates, "candidates")):
        place = Place("candidates", row)
        if isinstance(group, str):
            raise InputTypeError(place, " is a string. Give one list of candidates per input.")
        texts = as_list(group, place)
        if not texts:
            raise InputError(place, " is empty; every input needs at least one candidate.")
        with errors_moved(lambda inner, outer=place: replace(outer, item=inner.row)):  # type: ignore[misc]
            groups.append(check_texts(texts, "candidates"))
    if not groups:
        raise InputError("There is nothing to choose from: candidates is empty (or a used-up generator).")
    return groups


def _repaired(
    groups: list[list[str]], column: str, scorer: Scorer[Any], cleaner: Cleaner | None = None
) -> tuple[list[list[str]], dict[CountedWarning, int]]:
    """Repair each text by itself, because it will stand on both sides of many pairs."""
    starts = offsets_of(map(len, groups))
    batch = given = Batch(list(chain(*groups)), [], np.zeros(starts[-1] + 1, np.int64))
    warnings: dict[CountedWarning, int] = {}
    if not scorer.raw:
        batch, warnings, _ = without_marks_in(batch, cleaner.names if cleaner else (), always_composes=True)
    texts = [batch.predictions[start:stop] for start, stop in pairwise(starts)]
    if cleaner and cleaner.steps:
        texts = _check_candidates(map(cleaner, group) for group in texts)
    if cleaner:
        warnings |= emptied(given, replace(given, predictions=list(chain(*texts))))
    return texts, {each.moved(partial(_in_group, column, starts)): n for each, n in warnings.items()}


def _in_group(column: str, starts: Offsets, place: Place) -> Place:
    """Turn a place among all inputs' texts into one among its own input's."""
    row = int(starts.searchsorted(place.row or 0, "right")) - 1
    return Place(column, row, (place.row or 0) - int(starts[row]))


def _inspect(scorer: Scorer[Any], own: list[list[str]], theirs: list[list[str]]) -> dict[CountedWarning, int]:
    """Look at each candidate beside one of its references, and refuse now what can never be scored."""
    starts = offsets_of(map(len, own))
    pairs = zip(own, theirs, strict=True)
    beside = [others[(at + 1) % len(others)] for group, others in pairs for at in range(len(group))]
    batch = Pairs(list(chain(*own)), beside, np.arange(len(beside) + 1, dtype=np.int64), is_inspected=True)

    def original(place: Place) -> Place:
        candidate = _in_group("candidates", starts, place)
        if place.column == "predictions":
            return candidate
        return Place("candidates" if theirs is own else "references", candidate.row)

    with errors_moved(original):
        scorer.check_rows(batch)
    warnings = scorer.inspect(batch)
    return {each.moved(original): n for each, n in warnings.items() if each.kind not in _EXPECTED_WARNINGS}


def _pools(own: list[list[str]], weights: list[Counter[str]], sources: list[str] | None) -> Iterator[Pool]:
    for row, (group, references) in enumerate(zip(own, weights, strict=True)):
        texts, step = list(dict.fromkeys(group)), max(_PAIRS_AT_ONCE // len(references), 1)
        for start in range(0, len(texts), step):
            yield Pool(texts[start : start + step], list(references), sources[row] if sources else None, row)


def _means(pool: Pool, scores: Floats, times: Counter[str], *, skips_itself: bool) -> Floats:
    """Average over the references, each as often as it was given. A candidate's other copies count."""
    if not np.isfinite(scores).all():
        raise NonFiniteScoreError("The metric gave NaN or infinity for ", Place("candidates", pool.row), ".")
    if scores.shape[1] == 1:
        return scores[:, 0]
    weights = np.tile(np.fromiter(times.values(), np.float64), (len(scores), 1))
    if skips_itself:
        weights -= np.eye(len(scores), len(times), pool.references.index(pool.candidates[0]))
    means: Floats = np.average(scores, axis=1, weights=weights)
    return means


def _unranked(scorer: Scorer[Any], found: list[dict[str, float]]) -> dict[CountedWarning, int]:
    rows = [row for row, means in enumerate(found) if len(means) > 1 and not any(means.values())]
    if not rows or not scorer.higher_is_better:
        return {}
    inputs = Plural("{} input", "{} inputs")
    cause = f" every candidate's {scorer.title} is 0, so the first was taken (first "
    fix = "). The candidates have too little in common with the texts that they are scored against."
    return {CountedWarning("unranked", "For ", inputs, cause, Place("candidates", rows[0]), fix): len(rows)}
