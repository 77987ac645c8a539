"""Text that the tokenizer will misread, or that is in another script or normal form than its references."""

import re
import unicodedata
from functools import cache
from itertools import filterfalse

from refscore.messages import Option, Part
from refscore.text.inspection.sample import Notices, Sample
from refscore.text.normal_form import composed
from refscore.text.patterns import unicode_pattern
from refscore.text.tokenizer import Tokenizer

# The start of a text is enough to tell its script.
_CHARACTERS = 120
_NOT_LATIN = re.compile("[\u0370-\u1dff\u2c00-\ud7ff]")
_CJK, _SOUTH_EAST_ASIAN = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]", r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LATIN, _HANGUL = r"\p{Latin}", r"\p{Hangul}"
_OTHER_SCRIPTS = (
    "Cyrillic Greek Arabic Hebrew Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam"
    " Sinhala Thai Lao Tibetan Myanmar Khmer Georgian Armenian Ethiopic"
)
_SCRIPTS = [_CJK, _HANGUL, *(rf"\p{{{name}}}" for name in _OTHER_SCRIPTS.split())]


def scripts(sample: Sample, tokenizer: Tokenizer | None, is_chosen: bool) -> Notices:
    """Return the notices that only text beyond ASCII can deserve.

    `is_chosen` is false if the user could have named a language or a tokenizer, and did not.
    """
    texts = sample.predictions + sample.references
    if all(map(str.isascii, texts)):
        return {}
    texts = [text[:_CHARACTERS] for text in texts]
    joined = " ".join(filterfalse(str.isascii, texts))
    beyond_latin = _NOT_LATIN.search(joined) is not None
    notices = _other_script(sample) if beyond_latin else {}
    if tokenizer is None:
        return notices
    if tokenizer.name == "ascii":
        return notices | _dropped_by_ascii(sample, joined, sum(map(len, texts)))
    found = _unsplit(sample, tokenizer, texts) if beyond_latin else {}
    if not found and not unicodedata.is_normalized("NFC", joined):
        found = _normal_forms(sample, tokenizer)
    if not found and beyond_latin:
        found = _dropped_by_ptb(sample, tokenizer, joined) or ({} if is_chosen else _korean(sample))
    return notices | found


def _report(sample: Sample, kind: str, pattern: str, sign: str, *fix: Part) -> Notices:
    """Report the rows that have the pattern on either side."""
    search = unicode_pattern(pattern).search
    rows = sample.rows(lambda text, group: search(text) or any(map(search, group)))
    column = "predictions" if rows and search(sample.batch.predictions[rows[0]]) else "references"
    return sample.report(kind, column, rows, sign, *fix)


def _count(pattern: str, text: str) -> int:
    return sum(map(len, unicode_pattern(pattern + "+" * pattern.endswith("]")).findall(text)))


def _other_script(sample: Sample) -> Notices:
    sign = "The predictions are in another script than their references"
    fix = "Check the model's target language, and that the sources are not scored in their place."
    return sample.report("script", "predictions", sample.rows(_is_in_another_script, 0.1), sign, fix)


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


def _dropped_by_ascii(sample: Sample, text: str, characters: int) -> Notices:
    letters = r"[\p{L}--\p{ASCII}]"
    if _count(letters, text) < 0.005 * characters:
        return {}
    sign = "This variant's tokenizer drops every letter that is not ASCII, and this text has them"
    return _report(sample, "tokenizer", letters, sign, "Use ", Option("variant", "unicode"), " to keep them.")


def _unsplit(sample: Sample, tokenizer: Tokenizer, texts: list[str]) -> Notices:
    name = tokenizer.name.partition("+")[0]
    fix: tuple[Part, ...]
    # The lengths pass over text that was split into words beforehand.
    if not tokenizer.splits_unspaced_text and _leaves_runs(tokenizer, texts, _CJK, 5):
        sign = f"This text looks Chinese or Japanese, and the {name} tokenizer leaves whole clauses as words"
        fix = "Use ", Option("lang", "zh"), " or ", Option("lang", "ja"), ", and no tokenizer."
        return _report(sample, "tokenizer", _CJK, sign, *fix)
    if tokenizer.splits_unspaced_text and name != "unicode":
        return {}
    if _leaves_runs(tokenizer, texts, _SOUTH_EAST_ASIAN, 14):
        sign = f"This text looks Thai, Lao, Khmer or Burmese, whose words the {name} tokenizer cannot find"
        fix = "Use ", Option("lang", "th"), " (or lo, km, my) to score by character, or a word segmenter as "
        return _report(sample, "tokenizer", _SOUTH_EAST_ASIAN, sign, *fix, Option("tokenizer"), ".")
    if _leaves_runs(tokenizer, texts, r"[\p{Tibetan}]", 14):
        sign = f"This text looks Tibetan, whose syllables the {name} tokenizer does not separate"
        return _report(sample, "tokenizer", r"\p{Tibetan}", sign, "Use ", Option("tokenizer", "intl"), ".")
    return {}


def _leaves_runs(tokenizer: Tokenizer, texts: list[str], script: str, longest_word: int) -> bool:
    """Whether a twentieth of the texts come out largely as runs that are longer than a word."""
    texts_in_script = list(filter(unicode_pattern(script).search, texts))
    if not any(map(unicode_pattern(f"{script} {script}").search, texts_in_script)):
        longest_word //= 2  # Nothing was split beforehand, so short runs are clauses too.
    run = f"{script}{{{max(longest_word, 5)},}}"
    suspects = filter(unicode_pattern(run).search, texts_in_script)
    unsplit = sum(_count(run, " ".join(tokenizer.split(text))) > len(text) / 3 for text in suspects)
    return unsplit >= len(texts) / 20


def _normal_forms(sample: Sample, tokenizer: Tokenizer) -> Notices:
    if tokenizer.name.startswith("unicode") or "+words" in tokenizer.name:  # These compose the text.
        return {}
    sign = "Equal words do not match, because the two sides differ in Unicode normal form"
    fix = "Convert both to NFC."
    return sample.report("normal-form", "predictions", sample.rows(_differs_in_form), sign, fix)


def _differs_in_form(prediction: str, group: list[str]) -> bool:
    sides = prediction, " ".join(group)
    if all(composed(side) == side for side in sides):
        return False
    own, theirs = (set(unicode_pattern(r"\X").findall(side)) for side in sides)
    return len({*map(composed, own)} & {*map(composed, theirs)}) > len({*map(composed, own & theirs)})


def _dropped_by_ptb(sample: Sample, tokenizer: Tokenizer, text: str) -> Notices:
    letters, text = r"[\p{L}\p{M}]", text[:1500]
    if not tokenizer.name.startswith("ptb"):
        return {}
    if _count(letters, " ".join(tokenizer.split(text))) >= 0.9 * _count(letters, text):
        return {}
    sign = "COCO's tokenizer deletes letters or vowel signs of this script, so different words can match"
    return _report(sample, "tokenizer", _NOT_LATIN.pattern, sign, "Use ", Option("tokenizer", "unicode"), ".")


def _korean(sample: Sample) -> Notices:
    sign = (
        "This text looks Korean, and is split only at spaces, so words with different particles do not match"
    )
    fix = (
        "Use ",
        Option("lang", "ko"),
        " to score morphemes, or name a ",
        Option("tokenizer"),
        " to keep words.",
    )
    return sample.report("korean", "predictions", sample.rows(_is_unequal_korean, 0.25), sign, *fix)


def _is_unequal_korean(prediction: str, group: list[str]) -> bool:
    """A copy of the reference scores the same under any tokenizer."""
    prediction = composed(prediction)
    return _main_script(prediction[:_CHARACTERS]) == _HANGUL and prediction not in map(composed, group)
