"""What a cell holds: a nested value, a chat, a list that was saved as a string, an id or a number."""

import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

from refscore._runtime.errors import InputError
from refscore.io.names import plain_name
from refscore.io.source import InputFile
from refscore.text.saved_lists import LIST_START, saved_list

_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:\.0+)?")
_TEXT_KEYS = ("caption", "raw", "text", "answer", "content", "value", "generated_text")
_ASSISTANT = ("assistant", "gpt", "model", "bot")


def value_at(value: Any, path: str) -> Any:
    """Return the value at a dotted path, or None. A name that meets a list is looked up in each item."""
    step, _, rest = path.partition(".")
    if isinstance(value, dict) and path in value:
        return value[path]
    if picking := re.fullmatch(r"(.+)\[(.+)\]", path):
        at = value_at(value, picking[2])
        return [value_at(value, f"{picking[1]}.{each}") for each in (at if isinstance(at, list) else [at])]
    if isinstance(value, list) and not re.fullmatch(r"-?[0-9]{1,9}", step):
        found = [value_at(item, path) for item in value]
        return found if any(item is not None for item in found) else None
    try:
        value = value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError):
        return None
    return value_at(value, rest) if rest else value


def _unwrapped(value: Any, depth: int = 4) -> Any:
    """Return the text or texts inside a cell's objects. For a chat, return the assistant's last turn."""
    if isinstance(value, dict) and depth:
        key = next((key for key in _TEXT_KEYS if value.get(key) is not None), None)
        return _unwrapped(value[key], depth - 1) if key else value
    if not isinstance(value, list) or not depth:
        return value
    if value and all(isinstance(turn, dict) and turn.keys() & {"role", "from"} for turn in value):
        said = [turn for turn in value if str(turn.get("role", turn.get("from"))).lower() in _ASSISTANT]
        parts = _unwrapped(said[-1], depth - 1) if said else None
        return "".join(part for part in parts if isinstance(part, str)) if isinstance(parts, list) else parts
    items = [_unwrapped(item, depth - 1) for item in value]
    return items[0] if len(items) == 1 else items


def texts_in(value: Any) -> Any:
    """Return a cell's predictions. A list of one text, even if saved as a string, gives that text."""
    has_systems = type(value) is dict and "content" not in value
    value = value if type(value) is str or has_systems else _unwrapped(value)
    texts = saved_list(value) if type(value) is str and value.startswith("[") else None
    return texts[0] if texts and len(texts) == 1 else value


def references_in(value: Any, column: str, file: InputFile, number: int) -> list[Any]:
    """Return a cell's references: one text, a list that may be saved as a string, or texts between |||."""
    value = value if type(value) is str else _unwrapped(value)
    if type(value) is str and value.startswith((" ", "[", "(", "array(")) and file.format != "text":
        texts, is_list = saved_list(value), LIST_START.match(value) and plain_name(column).endswith("s")
        if is_list and texts is None:
            raise InputError(f"{file.place(number)}: the list of references {value!r:.80} cannot be read.")
        value = texts if texts or is_list else value
    given = file.reading.reference_separator
    separator = given.replace("\\n", "\n").replace("\\t", "\t") if given else "|||"
    if type(value) is str and separator in value and given != "none":
        if not given:
            file.warn("joined-references", f"The references in {file.name} were split at each |||.")
        return [text.strip() for text in value.split(separator) if text.strip()]
    return [text for text in value if text is not None] if type(value) is list else [value]


def key_of(value: object) -> str | None:
    """Return an id in a form that is equal for 12, 12.0, "12" and "0012"."""
    text = "" if value is None else str(value).strip()
    number = type(value) is not int and _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else text or None


def number_of(value: Any, place: str, what: str) -> float:
    """Read a cell's number however it is spelt. A missing one is NaN."""
    text = unicodedata.normalize("NFKC", str(int(value) if type(value) is bool else value)).strip()
    if text.lower() in ("", "-", "na", "n/a", "#n/a", "nan", "null", "none"):
        return math.nan
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{place}: the comma in the {what} {value!r} may mark decimals or thousands.")
    with suppress(ValueError):
        if math.isfinite(number := float(text.replace("−", "-").replace(",", "."))):
            return number
    raise InputError(f"{place}: the {what} must be a finite number, not {value!r:.80}.")
