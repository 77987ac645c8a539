"""One metric's results on the input, under the settings on the page."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from refscore._runtime.errors import InputError, RefscoreWarning, recorded, unknown_name
from refscore._runtime.messages import Option, in_system
from refscore.core.driver import count, fit
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Statistics
from refscore.demo.controls import CLEANING, LANGUAGES, TOKENIZERS, worded
from refscore.demo.definition import Demo
from refscore.demo.form import Form, Texts, groups
from refscore.demo.limits import pieces, refusal
from refscore.text.batch import Batch


class Scoring:
    """Making one scores every system."""

    def __init__(self, demo: Demo, form: Form, texts: Texts, check_time: Callable[[], None]) -> None:
        self.demo, self.form, self.texts = demo, form, texts
        if texts.limits and len(form.corpus) > texts.limits.idf_characters:
            raise refusal(texts.limits.idf_characters, "characters in ", Option("idf"))
        #: All that the code must pass to get the same number.
        self.options = self._given_options()
        self.choices = ""  # What was chosen for the visitor, in words.
        if demo.scorer_class.needs_references and not texts.first.references:
            column = (", or name a ", Option("reference_column")) * bool(form.files)
            raise InputError("There are no references. Add them under ", Option("references"), *column, ".")
        if demo.takes("lang") and texts.is_korean and not form.lang:
            self.options["lang"] = "ko"
            self.choices += "Language detected: Korean. "
        if demo.corpora:
            self.choices += f"IDF corpus: {self._choose_corpus()}."
        # Visitors' corpora are not kept: they would push out the scorers that hold models.
        make = _scorer.__wrapped__ if demo.corpora else _scorer
        self.scorer, about_options = make(demo.scorer_class, **self.options)
        warnings, results = [*texts.warnings, *about_options], {}
        for system, batch in texts.batches.items():
            results[system] = Result(self.scorer, self._measure(batch, check_time))
            for warning in results[system].warnings:
                warning.move(partial(in_system, system=system))
                warnings.append(warning)
        self.warnings = list(dict.fromkeys(worded(each, demo, form, texts) for each in warnings))
        ranked = sorted(results.items(), key=lambda item: item[1].score, reverse=self.scorer.higher_is_better)
        #: By system, the best first.
        self.results = dict(ranked)

    def _given_options(self) -> dict[str, Any]:
        demo, form, variants = self.demo, self.form, self.demo.offered_variants().values()
        given = dict(demo.default_options)
        for option, name in demo.host_variables(form.variant).items():
            if value := os.environ.get(name):
                given[option] = int(value) if value.isdecimal() and option != "revision" else value
        offered = {"variant": variants, "lang": LANGUAGES, "tokenizer": TOKENIZERS, "clean": CLEANING}
        for option, choices in offered.items():
            if (value := getattr(form, option)) and value not in choices:
                raise InputError(unknown_name(option, value, choices))
            if value and demo.takes(option):
                given[option] = value
        switches = {each.name: each.value for label, each in demo.switches.items() if label in form.switches}
        return given | switches | ({"raw": True} if form.raw else {})

    def _choose_corpus(self) -> str:
        """Set the IDF corpus if the references cannot serve as one, and say which it is."""
        language, rows = self.options.get("lang", "en"), len(self.texts.first)
        corpus = [group for group in groups(self.form.corpus) if any(group)]
        if not corpus and len(set(map(frozenset, self.texts.first.reference_groups()))) > 1:
            return f"the references of these {rows:,} images, as in COCO's evaluation"
        origin = f"the {len(corpus):,} images that you gave"
        ours = self.demo.corpora.get(language, "")
        known, words = (re.findall(r"\w+", text.lower()) for text in (ours, self.texts.sample))
        # English is assumed only of references that have much in common with the English captions.
        is_alike = "lang" in self.options or 3 * sum(map(set(known).__contains__, words)) > len(words)
        if not corpus and is_alike and rows == 1:
            corpus = groups(ours)
            origin = f"{len(corpus)} {LANGUAGES[language]} captions that a language model wrote. For another"
            origin += " language, or to compare with published scores, give your own"
        if len(corpus) < 2:
            cause = "CIDEr weighs words by how rare they are in a corpus. Put the captions of many images in "
            fix = ", in your text's language. If that is English, you may instead choose "
            raise InputError(cause, Option("idf"), fix, Option("lang", "en"), ".")
        self.options["idf"] = corpus
        return origin

    def _measure(self, batch: Batch, check_time: Callable[[], None]) -> Statistics:
        """Measure a Space's rows in pieces, and inspect them as a whole, which gives the same warnings."""
        scorer, rows = self.scorer, replace(batch, is_inspected=True)
        parts = pieces(rows, self.demo.piece_characters) if self.texts.limits else [rows]

        def in_time() -> Iterator[Batch]:
            for part in parts:
                check_time()
                yield part

        fitted = fit([scorer], (count([scorer], part) for part in in_time()))[0] if parts[1:] else scorer
        whole = Statistics.merge(list(map(fitted.measure, in_time())))
        return replace(whole, warnings={**scorer.inspect(batch), **whole.warnings})


@lru_cache(maxsize=32)
def _scorer(scorer_class: type[Scorer[Any]], **options: Any) -> tuple[Scorer[Any], list[RefscoreWarning]]:
    """Keep scorers between requests, because a model stays loaded only while one of them lives."""
    with recorded() as warnings:
        return scorer_class(**options), warnings
