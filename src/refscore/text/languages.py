"""Reading language codes. `lang=` refuses a pair such as "en-de". In a column, a pair means its target."""

import re

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option

_TAG = re.compile("[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*", re.IGNORECASE | re.ASCII)
_LONG_CODES = {
    "zho": "zh", "chi": "zh", "cmn": "zh", "yue": "zh", "jpn": "ja", "kor": "ko",
    "tha": "th", "lao": "lo", "khm": "km", "mya": "my", "eng": "en",
}  # fmt: skip
_COUNTRY_CODES = {"cn": "zh", "jp": "ja", "kr": "ko"}
# Languages that are translated into. After another language's code, each makes a pair.
TARGETS = (
    "af am ar az be bg bn bs ca cs cy da de el en es et eu fa fi fr ga gl gu ha he hi hr hu hy id ig is it iu"
    " ja jv ka kk km kn ko ky lo lt lv mk ml mn mr ms mt my nb ne nl no pa pl ps pt ro ru si sk sl so sq sr"
    " sv sw ta te tg th tl tr uk ur uz vi xh yo zh zu"
)
_OFTEN_PAIRED = frozenset(("cs", "en", "ja", "ko", "uk", "zh"))
# Each language's regions whose codes look like a language's, as in "fr-ca". But "en-uk" is a pair.
# "en-sci" is BERTScore's name for scientific English.
_REGIONS = {
    "ar": "ps so", "ca": "es", "de": "be", "el": "cy", "en": "ca my sci UK", "es": "ar pa", "eu": "es",
    "fa": "af", "fr": "be ca", "gl": "es", "ms": "my", "nl": "be", "no": "nb", "ps": "af", "sl": "si",
    "sv": "fi", "zh": "my",
}  # fmt: skip


def language_code(lang: str) -> str:
    """Return the language of a tag such as "ko", "zh-CN", "jpn_Jpan" or mBART's "ja_XX"."""
    code = _first_language(lang)
    if (target := target_language(lang)) != lang:
        message = " looks like a pair. Give only the predictions' language: "
        raise InputError(Option("lang", lang), message, Option("lang", _first_language(target)), ".")
    return code


def target_language(lang: str) -> str:
    """Return the target of a pair such as "en-de" or "eng_Latn-zho_Hans", and any other tag as it is."""
    code = _first_language(lang)
    first, *others = re.split("[-_]", lang)
    for at, other in enumerate(others):
        second = _LONG_CODES.get(other.lower(), other.lower())
        # As in "de-IT", capitals after small letters write a region.
        is_region = other.isupper() and first.islower() and _OFTEN_PAIRED.isdisjoint((code, second))
        is_language = second in TARGETS.split() or (len(second) == 3 and second.isalpha())
        is_at_home = not {second, other}.isdisjoint((code, *_REGIONS.get(code, "").split()))
        if is_language and not is_region and not is_at_home:
            return "-".join(others[at:])
    return lang


def _first_language(lang: str) -> str:
    if not _TAG.fullmatch(lang):
        raise InputError(f"lang must be a language code such as 'en', 'ko' or 'zh-CN', not {lang!r}.")
    first = re.split("[-_]", lang)[0].lower()
    if meant := _COUNTRY_CODES.get(first):
        raise InputError(Option("lang", lang), f" is a country's code; the language's is {meant!r}.")
    return _LONG_CODES.get(first, first)
