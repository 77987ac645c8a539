"""Lists that were saved as strings, as a CSV file or an evaluation harness makes of them."""

import ast
import json
import re
import warnings
from contextlib import suppress

# Python 2 wrote u'a', and TensorFlow Datasets gives b'a'.
_STRING = r"""[ub]?'[^'\\]*(?:\\.[^'\\]*)*'|[ub]?"[^"\\]*(?:\\.[^"\\]*)*\""""
_ITEM = rf"(?:{_STRING}|np\.str_\((?:{_STRING})\)|None|null|nan|NaN)"
# JSON's and Python's lists have commas. NumPy's, which `datasets` writes, have none. Nulls are padding.
_LIST = re.compile(rf"\[\s*(?:{_ITEM}\s*(?:,\s*)?)*\]|\((?:{_ITEM},\s*)+{_ITEM}?\)", re.DOTALL)
# A batch of one list, or NumPy's repr of a list.
_WRAPPED = re.compile(r"(?:\[|array\()(\[.*\])(?:\]|,\s*dtype=[^()]{1,20}\))", re.DOTALL)
#: How a list starts, whether or not the rest can be read.
LIST_START = re.compile(r"""\s*\[\s*['"\]]""")


def saved_list(text: str) -> list[str] | None:
    """Return the strings of a text such as "['a', 'b']", or None if it is no such list."""
    text = text.strip()
    text = wrapped[1] if (wrapped := _WRAPPED.fullmatch(text)) else text
    if text.startswith(("[", "(")) and _LIST.fullmatch(text):
        with suppress(ValueError):
            return [item for item in json.loads(text) if isinstance(item, str)]
        with suppress(SyntaxError, ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About unknown escapes, which Python leaves as they are.
            items = map(ast.literal_eval, re.findall(_STRING, text))
            return [item.decode() if isinstance(item, bytes) else item for item in items]
    return None
