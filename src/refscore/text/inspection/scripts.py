"""Warnings about scripts: text without spaces, the wrong language, or a tokenizer that does not fit."""

import re
from collections import Counter
from functools import cache
from itertools import filterfalse

from refscore._runtime.messages import ROWS, CountedWarning, Option, Part, Place
from refscore.text.inspection.sample import Sample, WarningCounts, counted
from refscore.text.normal_form import composed
from refscore.text.patterns import unicode_pattern
from refscore.text.tokenizers.base import Tokenizer
from refscore.text.unspaced import Script, script_of, words_by_script

# The start of a text is enough to tell its script.
_CHARACTERS = 120
_NOT_LATIN = re.compile("[\u0370-\u1dff\u2c00-\ud7ff]")
_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
_LATIN, _HANGUL = r"\p{Latin}", r"\p{Hangul}"
_OTHER_SCRIPTS = (
    "Cyrillic Greek Arabic Hebrew Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam"
    " Sinhala Thai Lao Tibetan Myanmar Khmer Georgian Armenian Ethiopic"
)
_SCRIPTS = [_CJK, _HANGUL, *(rf"\p{{{name}}}" for name in _OTHER_SCRIPTS.split())]
# The languages that have a tokenizer of their own, and how to tell each.
LANGUAGES = {
    "zh": ("Chinese", r"\p{Han}"), "ja": ("Japanese", _CJK), "ko": ("Korean", _HANGUL),
    "th": ("Thai", r"\p{Thai}"), "lo": ("Lao", r"\p{Lao}"), "km": ("Khmer", r"\p{Khmer}"),
    "my": ("Burmese", r"\p{Myanmar}"),
}  # fmt: skip
# A token as long as this many average words is taken for an unsplit clause.
_CLAUSE = 2.5


def scripts(sample: Sample, tokenizer: Tokenizer | None, is_chosen: bool) -> WarningCounts:
    """Return the warnings about scripts."""
    warnings = _segmented(sample, tokenizer) | _absent_language(sample, tokenizer) if tokenizer else {}
    texts = sample.predictions + sample.references
    if all(map(str.isascii, texts)):
        return warnings
    texts = [text[:_CHARACTERS] for text in texts]
    joined = " ".join(filterfalse(str.isascii, texts))
    is_ascii_only = tokenizer is not None and tokenizer.name == "ascii"
    if is_ascii_only:
        warnings |= _dropped_by_ascii(sample, joined, sum(map(len, texts)))
    if not _NOT_LATIN.search(joined):
        return warnings
    warnings |= _other_script(sample)
    if tokenizer is None or is_ascii_only:
        return warnings
    is_chosen = is_chosen or tokenizer.language is not None
    return warnings | _unsplit(sample, tokenizer) | ({} if is_chosen else _korean(sample))


def _segmented(sample: Sample, tokenizer: Tokenizer) -> WarningCounts:
    found = sample.batch.scripts if tokenizer.by_script else None
    if found is None:
        return {}
    warnings: Counter[CountedWarning] = Counter()
    for script, rows in Counter(found.tolist()).items():
        if script in tokenizer.by_script:
            unit = "syllables" if script == Script.TIBETAN else "characters"
            first = Place("references", sample.batch.first_row + int((found == script).argmax()))
            cause = f"Text written without spaces was scored by {unit} (", ROWS, ", first ", first, ")."
            warnings[CountedWarning("segmented", *cause, signature=("segmented", unit))] += rows
    return dict(warnings)


def _absent_language(sample: Sample, tokenizer: Tokenizer) -> WarningCounts:
    if tokenizer.language is None:
        return {}
    name, script = LANGUAGES[tokenizer.language]
    if any(map(unicode_pattern(script).search, sample.batch.references)):
        return {}
    cause = Option("lang", tokenizer.language), f" splits text as {name}, and the references of ", ROWS
    return {
        CountedWarning("lang", *cause, f" have no {name}. Give the references' language."): len(sample.batch)
    }


def _other_script(sample: Sample) -> WarningCounts:
    cause = "The predictions are in another script than their references"
    fix = "Check the model's target language, and that the sources are not scored in their place."
    return counted("script", sample.batch, "predictions", sample.rows(_is_in_another_script, 0.1), cause, fix)


def _is_in_another_script(prediction: str, group: list[str]) -> bool:
    own = _main_script(prediction[:_CHARACTERS])
    for reference in group if own else ():
        script = _main_script(reference[:_CHARACTERS])
        if script in (None, own) or unicode_pattern(script).search(prediction):
            return False
    return bool(own and group)


def _main_script(text: str) -> str | None:
    """Return the pattern of a script that has most of the letters. Latin names are common in all others."""
    beyond_latin = _NOT_LATIN.findall(text)
    # A character of these scripts does the work of two or three Latin letters.
    if 3 * len(beyond_latin) <= (latin := len(re.findall("[a-zA-Z]", text))):
        return _LATIN if latin > 3 else None
    return _script_of(beyond_latin[len(beyond_latin) // 2]) if len(beyond_latin) > 1 else None


@cache
def _script_of(character: str) -> str | None:
    return next((script for script in _SCRIPTS if unicode_pattern(script).match(character)), None)


def _dropped_by_ascii(sample: Sample, text: str, characters: int) -> WarningCounts:
    letter = unicode_pattern(r"[\p{L}--\p{ASCII}]")
    if len(letter.findall(text)) < 0.005 * characters:
        return {}
    rows = sample.rows(lambda own, group: any(map(letter.search, [own, *group])))
    column = "predictions" if letter.search(sample.batch.predictions[rows[0]]) else "references"
    cause = "This tokenizer drops every letter that is not ASCII, and this text has them"
    fix = "Use ", Option("tokenizer", "unicode"), " to keep them."
    return counted("tokenizer", sample.batch, column, rows, cause, *fix)


def _unsplit(sample: Sample, tokenizer: Tokenizer) -> WarningCounts:
    """Find predictions that are not split into words, because of the tokenizer or of pre-split references."""
    if tokenizer.splits_unspaced_text and tokenizer.name != "unicode":
        return {}

    def has_clause(prediction: str, group: list[str]) -> bool:
        script = script_of(prediction)
        if not script or (script in tokenizer.by_script and any(map(script_of, group))):
            return False
        if not any(any(words_by_script(text).values()) for text in group):
            return False
        return any(sum(words_by_script(word).values()) >= _CLAUSE for word in tokenizer.split(prediction))

    rows = sample.rows(has_clause, 0.05)
    if not rows:
        return {}
    script = script_of(sample.batch.predictions[rows[0]])
    if script in tokenizer.by_script:
        cause = "The references were cut into words and the predictions were not, so few words match"
        remedy = "Cut both sides alike, or neither."
        return counted("tokenizer", sample.batch, "predictions", rows, cause, remedy)
    cause = "This text is written without spaces, and the tokenizer leaves whole clauses as words"
    fix: tuple[Part, ...] = (Option("tokenizer", "zh" if script == Script.CHINESE else "char"),)
    if tokenizer.name == "tercom":
        fix = Option("normalized", True), " and ", Option("support_zh_ja_chars", True)
    return counted("tokenizer", sample.batch, "predictions", rows, cause, "Use ", *fix, ".")


def _korean(sample: Sample) -> WarningCounts:
    cause = (
        "This text looks Korean, and is split only at spaces, so words with different particles do not match"
    )
    by_morphemes = "Use ", Option("lang", "ko"), " to score morphemes"
    fix = *by_morphemes, ", or name a ", Option("tokenizer"), " to keep words."
    return counted("korean", sample.batch, "predictions", sample.rows(_is_unequal_korean, 0.25), cause, *fix)


def _is_unequal_korean(prediction: str, group: list[str]) -> bool:
    """Whether it is Korean and differs from its references. A copy scores the same with any tokenizer."""
    prediction = composed(prediction)
    return _main_script(prediction[:_CHARACTERS]) == _HANGUL and prediction not in map(composed, group)
