"""What a demo shows for a filled form: scores, signature, explanations and the code that reproduces them."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from refscore.demo.definition import Demo
from refscore.demo.form import Form, read_corpus, read_segments
from refscore.errors import InputError, RefscoreWarning, unknown_name
from refscore.locks import Lock
from refscore.report.explain.markup import Html, join, note, tag
from refscore.report.explain.segment import Segment
from refscore.scorers.base import Scorer
from refscore.scorers.result import Result

_MOST_EXPLAINED = 10
_HANGUL = regex.compile(r"\p{Hangul}")
_CORPUS_LANGUAGES = {"en": "English", "ko": "Korean"}
# What scorers raise for bad input, a missing library or a model that cannot be had.
_EXPECTED_ERRORS = (ValueError, TypeError, ImportError, OSError, MemoryError, FloatingPointError)
# The list of caught warnings belongs to the whole process.
_CATCHING_WARNINGS = Lock()


class Answer(NamedTuple):
    scores: Html
    why: Html = Html()
    code: str = ""


def answer(demo: Demo, form: Form, module: str | None = None) -> Answer:
    """Score the form, or say what is wrong with it.

    `module` is what the code gives to `evaluate.load`. Without one, the code uses the installed package.
    """
    try:
        return work_out(demo, form, module)
    except _EXPECTED_ERRORS as error:
        return Answer(_alert(str(error), "error"))
    except Exception as error:  # A page has nowhere else to report it.
        logging.getLogger(__name__).exception("The %s demo failed.", demo.name)
        return Answer(
            _alert(f"Scoring failed with {type(error).__name__}. The server's log has more.", "error")
        )


def work_out(demo: Demo, form: Form, module: str | None) -> Answer:
    segments = read_segments(form, demo.most_rows)
    columns = _columns(segments)
    if demo.scorer_class.needs_references and "references" not in columns:
        raise InputError("Enter at least one reference.")
    options = _options(demo, form)
    remarks = []
    if demo.corpora:
        corpus, origin = _idf_corpus(demo, form, segments)
        options["idf"] = corpus
        remarks.append(note(f"IDF corpus: {origin}."))
        # Not kept: visitors' corpora would push out the scorers that hold models.
        scorer = demo.scorer_class(**{**demo.quiet_options, **options})
    else:
        scorer = _scorer(demo.scorer_class, **demo.quiet_options, **options)

    statistics = scorer.statistics(**columns)
    with _CATCHING_WARNINGS, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RefscoreWarning)
        result = scorer.result(statistics)
    remarks += [_alert(str(each.message), "warning") for each in caught if each.category is RefscoreWarning]
    return Answer(
        tag("div", _scores(demo, result, len(segments)), *remarks, class_="refscore"),
        tag("div", _why(demo, scorer, result, segments), class_="refscore"),
        _code(demo.name, module, options, columns),
    )


def _columns(segments: Sequence[Segment]) -> dict[str, Any]:
    columns: dict[str, Any] = {"predictions": [segment.prediction for segment in segments]}
    if segments[0].references:
        columns["references"] = [segment.references for segment in segments]
    if segments[0].source is not None:
        columns["sources"] = [segment.source for segment in segments]
    return columns


def _options(demo: Demo, form: Form) -> dict[str, Any]:
    options: dict[str, Any] = demo.options_from_environment(form.variant)
    offered = (
        ("variant", form.variant, demo.offered_variants()),
        ("lang", form.lang, list(demo.languages.values())),
    )
    for option, value, choices in offered:
        if value and value not in choices:
            raise InputError(unknown_name(option, value, filter(None, choices)))
        if value:
            options[option] = value
    return options


def _idf_corpus(demo: Demo, form: Form, segments: Sequence[Segment]) -> tuple[list[list[str]], str]:
    """Return the corpus, and words that say which it is."""
    if corpus := read_corpus(form.corpus):
        origin = f"the {len(corpus):,} images that you gave"
    elif form.idf == "references":
        corpus = [segment.references for segment in segments]
        origin = f"the references of these {len(corpus):,} images, as in COCO's evaluation"
    elif form.lang in ("", *demo.corpora):
        language = form.lang or ("ko" if _HANGUL.search(form.references) else "en")
        corpus = read_corpus(demo.corpora[language])
        origin = (
            f"{len(corpus)} {_CORPUS_LANGUAGES[language]} captions that a language model wrote for this demo."
            " Scores from so small a corpus cannot be compared with published ones"
        )
    else:
        raise InputError(
            "The built-in IDF corpus is in English and Korean only. Use the references, or paste one."
        )
    if len(corpus) < 2:
        raise InputError("An IDF corpus needs at least two images, one to a line. Or use the built-in one.")
    return corpus, origin


@lru_cache(maxsize=32)
def _scorer(scorer_class: type[Scorer[Any]], **options: Any) -> Scorer[Any]:
    """Keep scorers between requests, because a model stays loaded only while one of them lives."""
    return scorer_class(**options)


def _alert(message: str, kind: str) -> Html:
    return tag("p", message, class_=f"alert {kind}", role="alert")


def _scores(demo: Demo, result: Result, rows: int) -> Html:
    cards = (
        tag("div", tag("span", key), tag("output", f"{result.values[key]:.4f}"), class_="score")
        for key in result.scorer.keys
    )
    extent = "one segment" if rows == 1 else f"{rows} segments"
    return join(
        [
            tag("div", *cards, class_="scores"),
            note(
                f"For {extent}, {demo.scale}. Signature: ", tag("code", result.signature, class_="signature")
            ),
        ]
    )


def _why(demo: Demo, scorer: Scorer[Any], result: Result, segments: Sequence[Segment]) -> Html:
    if len(segments) == 1:
        return demo.view.explain(scorer, segments[0])
    parts = []
    for row, (segment, score) in enumerate(zip(segments[:_MOST_EXPLAINED], result.scores, strict=False)):
        summary = tag(
            "summary", tag("b", f"{row + 1}. {scorer.keys[0]} {score:.4f}"), " ", segment.prediction
        )
        parts.append(
            tag("details", summary, demo.view.explain(scorer, segment), open="" if row == 0 else None)
        )
    if len(segments) > len(parts):
        parts.append(note(f"Only the first {len(parts)} of the {len(segments)} segments are explained."))
    return join(parts)


def _code(name: str, module: str | None, options: Mapping[str, Any], columns: Mapping[str, Any]) -> str:
    library = "refscore" if module is None else "evaluate"
    lists = dict(columns)
    arguments = [f"{column}={column}" for column in columns]
    for option, value in options.items():
        if option == "idf":
            lists["corpus"] = value
        arguments.append("idf=corpus" if option == "idf" else f"{option}={value!r}")
    lines = [f"import {library}", "", f"metric = {library}.load({module or name!r})"]
    for variable, rows in lists.items():
        lines += [f"{variable} = [", *(f"    {row!r}," for row in rows), "]"]
    return "\n".join([*lines, f"result = metric.compute({', '.join(arguments)})", "print(result)"])
