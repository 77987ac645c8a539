"""From a filled form to results, by the command line's readers and scorers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from refscore._runtime.errors import InputError, RefscoreWarning, WordedException, recorded, unknown_name
from refscore._runtime.messages import Option, Place, in_system
from refscore.core.driver import count, fit
from refscore.core.result import Result
from refscore.core.scorer import Scorer
from refscore.core.statistics import Statistics
from refscore.demo.controls import TOKENIZERS, as_control, as_line
from refscore.demo.definition import Demo
from refscore.demo.form import Files, Form, groups, typed_rows
from refscore.demo.language import LANGUAGES, detect_language
from refscore.demo.limits import Limits, pieces
from refscore.io.corpus import CorpusReader
from refscore.io.reading import Reading
from refscore.text.batch import Batch

#: The metrics and variants that have scored something, and so have loaded what they need.
_READY: set[tuple[str, str]] = set()


def is_ready(demo: Demo, variant: str) -> bool:
    """Whether a score has nothing to load first."""
    return (demo.name, variant or demo.default_variant) in _READY


class Scoring:
    """One request. What it has found out so far stays here, so that a failure can be worded too."""

    def __init__(self, demo: Demo, form: Form, limits: Limits | None) -> None:
        self.demo, self.form, self.limits = demo, form, limits
        #: All that the code must pass to get the same number.
        self.options: dict[str, Any] = {}
        #: What was chosen for the visitor.
        self.choices: list[str] = []
        self.warnings: list[RefscoreWarning] = []
        #: By system. Typed text is one system, with no name.
        self.batches: Mapping[str, Batch] = {}
        self.results: dict[str, Result] = {}
        self.ids: list[Any] = []
        self._inputs: CorpusReader | None = None

    def run(self, check_time: Callable[[], None]) -> Scorer[Any]:
        """Fill in the results, and return their scorer."""
        self._choose_options()
        with recorded() as self.warnings:
            self.batches = self._read(self.form.files) if self.form.files else {"": typed_rows(self.form)}
        if self.limits:
            self.limits.check(self.batches)
        first = next(iter(self.batches.values()))
        if self.demo.scorer_class.needs_references and not first.references:
            raise InputError(*self._no_references())
        if self.demo.takes("lang"):
            self._choose_language(first)
        if self.demo.corpora:
            self._choose_corpus(first)
        # Visitors' corpora are not kept: they would push out the scorers that hold models.
        make = _scorer.__wrapped__ if self.demo.corpora else _scorer
        scorer = make(self.demo.scorer_class, **self.demo.quiet_options, **self.options)
        for system, batch in self.batches.items():
            self.results[system] = Result(scorer, self._measure(scorer, batch, check_time))
            for warning in self.results[system].warnings:
                if len(self.batches) > 1:
                    warning.move(partial(in_system, system=system))
                self.warnings.append(warning)
        return scorer

    def worded(self, message: WordedException) -> str:
        """Return a message that names the page's controls, and the lines of its boxes or files."""

        def wording(part: Option | Place) -> str:
            if isinstance(part, Option):
                return as_control(self.demo, part)
            return (self._inputs and self._inputs.locate(part)) or as_line(part)

        return message.worded(wording)

    def _choose_options(self) -> None:
        demo, form = self.demo, self.form
        self.options |= demo.options_from_environment(form.variant)
        offered = {"variant": demo.offered_variants().values(), "lang": LANGUAGES, "tokenizer": TOKENIZERS}
        for option, choices in offered.items():
            if (value := getattr(form, option)) and value not in choices:
                raise InputError(unknown_name(option, value, choices))
            if value and demo.takes(option) and (option, value) != ("variant", demo.default_variant):
                self.options[option] = value
        if form.clean:
            self.options["clean"] = ",".join(form.clean)
        self.options |= {
            each.name: each.value for label, each in demo.switches.items() if label in form.switches
        }

    def _read(self, files: Files) -> Mapping[str, Batch]:
        if not files.predictions:
            raise InputError("Upload a file under ", Option("predictions"), ".")
        limits = self.limits
        inputs = self._inputs = CorpusReader(
            [files.predictions],
            files.references,
            files.sources,
            Reading(**files.reading, lang=self.options.get("lang")),
            base_names=True,
            max_bytes=limits.file_bytes if limits else None,
        )
        with inputs.naming_lines():
            # One row too many is enough to refuse a file.
            corpus = next(inputs.blocks(limits.rows + 1)) if limits else inputs.read(by_system=False)
            self.ids = corpus.ids
            return corpus.batches(with_sources=self.demo.scorer_class.uses_sources)

    def _no_references(self) -> tuple[str | Option, ...]:
        if not self.form.files:
            return ("Enter at least one reference.",)
        fix = "Upload them under ", Option("references"), ", or use ", Option("reference_column"), "."
        return "The file has no references. ", *fix

    def _choose_language(self, batch: Batch) -> None:
        if self.form.lang:
            self.choices.append(f"Language: {LANGUAGES[self.form.lang]}, as chosen.")
        elif code := detect_language(batch.references or batch.predictions):
            self.options["lang"] = code
            self.choices.append(f"Language detected: {LANGUAGES[code]}.")
        else:
            self.choices.append("Language detected: English, or another that is written with spaces.")

    def _choose_corpus(self, batch: Batch) -> None:
        """Leave the references as the corpus, unless there is another or a single typed row needs one."""
        language = self.options.get("lang", "en")
        if self.limits:
            self.limits.check_corpus(self.form.corpus)
        if corpus := [group for group in groups(self.form.corpus) if any(group)]:
            origin = f"the {len(corpus):,} images that you gave"
        elif len(batch) == 1 and not self.form.files and language in self.demo.corpora:
            corpus = groups(self.demo.corpora[language])
            origin = (
                f"{len(corpus)} {LANGUAGES[language]} captions that a language model wrote, because one image"
                " is no corpus. Such a score cannot be compared with published ones"
            )
        else:
            origin = f"the references of these {len(batch):,} images, as in COCO's evaluation"
        if corpus:
            self.options["idf"] = corpus
        self.choices.append(f"IDF corpus: {origin}.")

    def _measure(self, scorer: Scorer[Any], batch: Batch, check_time: Callable[[], None]) -> Statistics:
        """Measure a Space's rows in pieces, and inspect them as a whole, which gives the same warnings."""
        rows = replace(batch, is_inspected=True)
        parts = pieces(rows, self.demo.piece_characters) if self.limits else [rows]

        def in_time() -> Iterator[Batch]:
            for part in parts:
                check_time()
                yield part

        fitted = fit([scorer], (count([scorer], part) for part in in_time()))[0] if parts[1:] else scorer
        measured = []
        for part in in_time():
            measured.append(fitted.measure(part))
            _READY.add((scorer.name, scorer.variant))
        whole = Statistics.merge(measured)
        return replace(whole, warnings={**scorer.inspect(batch), **whole.warnings})


@lru_cache(maxsize=32)
def _scorer(scorer_class: type[Scorer[Any]], **options: Any) -> Scorer[Any]:
    """Keep scorers between requests, because a model stays loaded only while one of them lives."""
    return scorer_class(**options)
