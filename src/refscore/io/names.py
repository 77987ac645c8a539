"""The usual names of columns."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from refscore.io.reading import Reading

KIND = "(text|caption|summary|summaries|translation|answer|report|sentence|output|response|transcript)s?"
_MADE = "(generated|predicted|prediction|pred|candidate|hyp|model|system)"
_TRUE = "(target|tgt|gold|golden|ground_?truth|gt|expected|true|correct|ideal)s?"
_GENRE = "captions?|translations?|summary|summaries|highlights"
_OUTPUT = "outputs?|responses?|completions?"
NUMBERED = r"(_?\d+|_[a-z])?"

#: Patterns for each role, best first. A later one counts only if no column has an earlier one.
USUAL_NAMES = {
    "prediction": (
        "predictions?|preds?|hypothes[ie]s|hyps?|candidates?|cands?|mt|predict|predicted|filtered_resps",
        f"{_MADE}_?{KIND}|{KIND}_{_MADE}|generated|generations?|resps",
        f"{_OUTPUT}|actual_?{KIND}",
    ),
    "reference": (
        rf"((references?|refs?)(_?{KIND}|_strs)?|{KIND}_(reference|ref|gt|gold)s?){NUMBERED}|ref[a-d]",
        rf"{_TRUE}(_?{KIND})?{NUMBERED}",
        rf"({_GENRE}|caps?|labels?|answers?|actual(_?{KIND})?){NUMBERED}",
        rf"({_OUTPUT}|reports?|transcript(ion)?s?){NUMBERED}",
        "messages|conversations?",
    ),
    "source": (
        "sources?|src|(source|src)_?(text|sentence)",
        "inputs?|input_text",
        "mr|meaning_representation",
    ),
    "id": ("id", "image_?id|img_?id", "(segment|seg|sample|example|item|question|video|audio)_?id"),
    "system": ("system|system_?(name|id)", "model|model_?(name|id)", "method|approach|engine|checkpoint|run"),
    "human": ("human|human_?(score|rating)s?", "ratings?|mqm|mqm_score"),
    "lang": (
        "lp|(lang|language)_?pair",
        "(tgt|target|trg)_?(lang|language)",
        "(lang|language)(_?code)?|locale",
    ),
}
#: These names could mean a prediction or a reference, so they take the role that their file was given for.
ANY_TEXT = (
    _GENRE,
    "texts?|sentences?",
    "reports?|comment|answers?|transcript(ion)?|(summary|translation)_text",
    "messages|conversations?",
)
#: What a model was given. These are never scored.
INPUT = re.compile(
    "|".join(USUAL_NAMES["source"]) + "|(user_|system_)?(prompt|input)|question|query|instruction"
    "|(retrieved_)?contexts?|passage|document|article|dialogue"
)
#: What a caption describes.
MEDIUM = re.compile("(image|img|video|audio|clip|youtube|file)_?(name|path|file|filepath|id|key)?|fname")
MEDIA_ENDING = r"\.(?i:jpe?g|png|gif|webp|bmp|tiff?|dcm|mp[34]|avi|webm|mkv|mov|wav|flac|ogg)"
MEDIA_FILE = rf"[^\s,;|\"]{{1,200}}{MEDIA_ENDING}"

_OTHER_ID = r"\w+_id|(doc|utt|sent|sentence)id|key|uid|uuid|guid|qid|idx|index|path|url"
_ID = re.compile("|".join((*USUAL_NAMES["id"], MEDIUM.pattern, _OTHER_ID)))
_TEXT = re.compile("|".join((*USUAL_NAMES["prediction"], *USUAL_NAMES["reference"], *ANY_TEXT)))
_KNOWN = re.compile("|".join((*USUAL_NAMES["system"], *USUAL_NAMES["human"], INPUT.pattern, _ID.pattern)))
_LANGUAGES = {
    tag: tags.split()[0]
    for tags in (
        "en eng english", "ko kor kr korean", "zh zho cn ch chinese", "ja jpn jp japanese", "de deu german",
        "fr fra french", "es spa spanish", "ru rus russian", "pt por portuguese", "it ita italian",
        "ar ara arabic", "cs ces czech", "hi hin hindi", "nl dutch", "pl polish", "tr turkish", "th thai",
        "vi vietnamese", "uk ukrainian", "bn bengali bangla", "bg", "da", "el", "et", "fa persian", "fi",
        "he", "hr", "hu", "lt", "lv", "ro", "sk", "sl", "sr", "sv", "sw", "ta tamil", "te", "ur urdu",
    )
    for tag in tags.split()
}  # fmt: skip


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Return a column's name without its letter case, spacing and punctuation."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", "_", words.casefold()).strip("_")


def without_language(name: str, wanted: str | None = None) -> tuple[str, str | None]:
    """Split a name such as caption_ko or enCap into the rest of its plain name and the language."""
    words = plain_name(name).split("_")
    for at, word in enumerate(words):
        is_code = 0 < at == len(words) - 1 and re.fullmatch("[a-z]{2}", word)
        if (word in _LANGUAGES or word == wanted or is_code) and word not in ("id", "no", "gt", "mt"):
            return "_".join(words[:at] + words[at + 1 :]) or "text", _LANGUAGES.get(word, word)
    return "_".join(words), None


def language_of(tag: str | None) -> str | None:
    """Return the language of a tag such as ko_KR, or the target of a pair such as de-en."""
    pair = re.fullmatch("[a-z]{2}-([a-z]{2})", tag or "")
    code = pair[1] if pair and pair[1] in _LANGUAGES else plain_name(tag or "").partition("_")[0]
    return _LANGUAGES.get(code, code or None)


def is_id(name: str) -> bool:
    """Whether a plain name is that of a column that files may be joined by."""
    return bool(_ID.fullmatch(name))


def is_sentence(value: object) -> bool:
    """Whether a cell is a sentence rather than a name or a label. Scripts above U+0E00 may lack spaces."""
    text = value if isinstance(value, str) else ""
    return len(text.split()) + text.endswith(tuple(".!?")) > 2 or (len(text) > 7 and max(text) >= "\u0e00")


def holds_text(name: str, reading: Reading) -> bool:
    """Whether a column of this name could have predictions or references."""
    is_given = name in (*reading.prediction_column, *reading.reference_column) and not name.isdigit()
    return is_given or (len(name) < 200 and bool(_TEXT.fullmatch(without_language(name)[0])))


def count_known(cells: Sequence[str], reading: Reading) -> int:
    """Count the cells that are usual names of columns, or that the user named."""
    given = {plain_name(name) for role in USUAL_NAMES for name in reading.named(role) if not name.isdigit()}
    # A short word such as "it" or "de" is a language only beside a kind of text.
    names = [(cell, plain_name(cell)) for cell in cells if len(cell) < 200]
    return sum(
        name in given
        or bool(_KNOWN.fullmatch(name))
        or (name not in _LANGUAGES and holds_text(cell, reading))
        for cell, name in names
    )
