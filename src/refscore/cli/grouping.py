"""From each language's findings and `--group-by` to the groups that the table shows."""

from collections.abc import Callable, Mapping
from typing import Any

from refscore.core.driver import Scorers
from refscore.core.groups import rows_by_label
from refscore.io.corpus import Corpus
from refscore.report.groups import Grouped
from refscore.text.languages import target_language


def scorers_for(scorers: Scorers, language: str | None) -> Scorers:
    """Return the scorers for a corpus's language or pair. One that was given a language keeps it."""
    code = language and target_language(language)
    return [scorer if "lang" in scorer.given else scorer.for_language(code) for scorer in scorers]


def labels_of(corpus: Corpus, column: str | None) -> list[Any]:
    """Return each row's group."""
    return corpus.column(column) if column else [None] * len(corpus)


def grouped(
    found: Mapping[str | None, Any],
    labels: Mapping[str | None, list[Any]],
    split: Callable[[Any, list[Any]], Mapping[Any, Any]] | None,
    average: Callable[[Mapping[Any, Any]], Any],
) -> Grouped:
    """Make a group of each language or, with `split`, of each label within each language."""
    whole = next(iter(found.values())) if len(found) == 1 else None
    groups, rows = {}, {}
    for language, part in found.items() if split or whole is None else ():
        parts = split(part, labels[language]) if split else {None: part}
        for label, positions in rows_by_label(labels[language], len(labels[language])).items():
            within = f"{language} {'(none)' if label is None else label}" if len(parts) > 1 else language
            name = within if whole is None else label
            groups[name], rows[name] = parts[label], len(positions)
    return Grouped(groups, rows, average(groups) if groups else None, whole)
