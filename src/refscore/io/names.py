"""The usual names of columns. Each role has tiers, and a later tier counts only if no earlier one does."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from refscore.io.reading import Reading

_KIND = "(text|caption|summary|summaries|translation|answer|report|sentence)s?"
PREDICTION = (
    "predictions?|preds?|hypothes[ie]s|hyps?|candidates?|cands?|mt|predict|predicted|filtered_resps",
    f"(generated|predicted|prediction|pred|candidate)_?{_KIND}|{_KIND}_(predicted|prediction|pred|generated)"
    "|generated|generations?|(system|model)_?(outputs?|responses?)|resps",
    "outputs?|responses?|completions?",
)
NUMBERED = r"(_?\d+|_[a-z])?"
REFERENCE = (
    rf"(references?|refs?)(_?{_KIND}|_strs)?{NUMBERED}|ref[a-d]|{_KIND}_(reference|ref|gt)s?{NUMBERED}",
    rf"(target|tgt|gold|ground_?truth|gt)s?(_?{_KIND})?{NUMBERED}",
    rf"(caption|cap|label|answer)s?{NUMBERED}",
)
#: These say only that there is text, so they serve a file that is given for one role.
ANY_TEXT = (
    "captions?|translations?|summary|summaries|highlights",
    "texts?|sentences?",
    "reports?|comment|(summary|translation)_text",
)
SOURCE = ("sources?|src|(source|src)_?(text|sentence)", "inputs?|input_text", "mr|meaning_representation")
ID = ("id", "image_?id|img_?id", "(segment|seg|sample|example|item|question|video|audio)_?id")
HUMAN = ("human|human_?(score|rating)s?", "ratings?|mqm|mqm_score")
SYSTEM = ("system|system_?(name|id)", "model|model_name")

#: What a caption describes. Rows that name the same one belong together.
MEDIUM = re.compile("(image|img|video|audio|clip|youtube|file)_?(name|path|file|id)?|fname")
MEDIA_ENDING = r"\.(?i:jpe?g|png|gif|webp|bmp|tiff?|dcm|mp[34]|avi|webm|mkv|mov|wav|flac|ogg)"
#: The name of an image, a video or a sound.
MEDIA_FILE = rf"[^\s,;|\"]{{1,200}}{MEDIA_ENDING}"
#: These may name a segment, and may also repeat. Rows that differ in one are not the same segment.
LABEL = re.compile(
    "|".join((*ID, MEDIUM.pattern, "(doc|utt|sent|sentence)_?id|key|uid|uuid|guid|qid|idx|index|path|url"))
)
_TEXT = re.compile("|".join((*PREDICTION, *REFERENCE, *ANY_TEXT)))
_KNOWN = re.compile("|".join((*SOURCE, *HUMAN, *SYSTEM, LABEL.pattern, "[a-z]+_id")))

# Not "id" or "no", which after "caption" name no language.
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
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def without_language(name: str, wanted: str | None = None) -> tuple[str, str | None]:
    """Return a plain name such as caption_ko or VATEX's enCap as "caption" or "cap", and the language.

    The `wanted` language is known even if the table lacks it.
    """
    known = {wanted: wanted, **_LANGUAGES} if wanted and wanted not in ("id", "no") else _LANGUAGES
    words = re.sub("^(en|ch)cap$", r"\1_cap", plain_name(name)).split("_")
    at = next((at for at, word in enumerate(words) if word in known), None)
    if at is None:
        return "_".join(words), None
    return "_".join(words[:at] + words[at + 1 :]) or "text", known[words[at]]


def wanted_language(reading: "Reading") -> str | None:
    """Return the language of the user's tag, such as "ko" for ko_KR."""
    tag = plain_name(reading.lang or "").partition("_")[0]
    return _LANGUAGES.get(tag, tag or None)


def is_usual_id(name: str) -> bool:
    """Whether a plain name is always taken for an id."""
    return any(re.fullmatch(tier, name) for tier in ID)


def looks_like_id(name: str) -> bool:
    """Whether a plain name is that of something that may tell segments apart."""
    return bool(LABEL.fullmatch(name)) or name.endswith("_id")


def holds_text(name: str, reading: "Reading") -> bool:
    """Whether a column of this name could have predictions or references."""
    is_given = name in (*reading.prediction_column, *reading.reference_column)
    return is_given or (len(name) < 200 and bool(_TEXT.fullmatch(without_language(name)[0])))


def count_known(cells: Sequence[str], reading: "Reading") -> int:
    """Count the cells that look like column names, to tell a header from a title or a text."""
    single = (reading.source_column, reading.id_column, reading.human_column, reading.system_column)
    given = {
        plain_name(name) for name in (*reading.prediction_column, *reading.reference_column, *single) if name
    }
    # A short word such as "it" or "de" is a language only beside a kind of text.
    names = [(cell, plain_name(cell)) for cell in cells if len(cell) < 200]
    return sum(
        name in given
        or bool(_KNOWN.fullmatch(name))
        or (name not in _LANGUAGES and holds_text(cell, reading))
        for cell, name in names
    )
