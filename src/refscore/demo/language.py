"""The languages on offer, and telling from a text's script which of them it needs."""

from collections.abc import Sequence

import regex

#: The first seven have a tokenizer of their own. For the others only a stemmer differs.
LANGUAGES = {
    "ko": "Korean", "zh": "Chinese", "ja": "Japanese", "th": "Thai", "lo": "Lao", "km": "Khmer",
    "my": "Burmese", "en": "English", "cs": "Czech", "da": "Danish", "nl": "Dutch", "fi": "Finnish",
    "fr": "French", "de": "German", "hu": "Hungarian", "it": "Italian", "no": "Norwegian", "pt": "Portuguese",
    "ro": "Romanian", "ru": "Russian", "es": "Spanish", "sv": "Swedish", "tr": "Turkish",
}  # fmt: skip

_KANA = r"\p{Hiragana}\p{Katakana}"
_SCRIPTS = {
    "ko": r"\p{Hangul}",
    "zh": rf"[\p{{Han}}{_KANA}]",
    "th": r"\p{Thai}",
    "lo": r"\p{Lao}",
    "km": r"\p{Khmer}",
    "my": r"\p{Myanmar}",
}
_TEXTS, _CHARACTERS = 200, 300


def detect_language(texts: Sequence[str]) -> str | None:
    """Return the language if it is one that needs its own tokenizer."""
    sample = " ".join(text[:_CHARACTERS] for text in texts[:: len(texts) // _TEXTS + 1])
    counts = {code: len(regex.findall(script, sample)) for code, script in _SCRIPTS.items()}
    code = max(counts, key=counts.__getitem__)
    # One of these characters does the work of two or three letters, and Latin names are common among them.
    if 3 * counts[code] <= len(regex.findall(r"\p{L}", sample)) - sum(counts.values()):
        return None
    is_japanese = code == "zh" and 10 * len(regex.findall(f"[{_KANA}]", sample)) > counts[code]
    return "ja" if is_japanese else code
