"""What the page calls each option, both on its control and in advice."""

from refscore._runtime.messages import Option, Place
from refscore.demo.definition import Demo
from refscore.demo.language import LANGUAGES

MORE, READING = "More options", "Columns and formats"
LABELS = {
    "predictions": "Predictions",
    "references": "References",
    "sources": "Sources",
    "variant": "Variant",
    "lang": "Language",
}
MORE_LABELS = {"clean": "Clean", "tokenizer": "Tokenizer", "idf": "IDF corpus"}
#: By the arguments of `Reading`.
READING_LABELS = {
    "prediction_column": "Prediction column",
    "reference_column": "Reference column",
    "source_column": "Source column",
    "id_column": "Id column",
    "system_column": "System column",
    "split": "Split",
    "sheet": "Sheet",
    "encoding": "Encoding",
    "input_format": "Format",
    "subset": "Leave out ids that have no prediction",
}
#: Those that need no download and are quick on any text.
TOKENIZERS = ("13a", "intl", "unicode", "zh", "char", "none")
_FLAGS = {*LABELS, *READING_LABELS, "clean", "tokenizer"}


def as_control(demo: Demo, option: Option) -> str:
    """Word an option as the control that sets it or, if there is none, as the command line's flag."""
    for label, switch in demo.switches.items():
        if switch == option:
            return f"“{label}” (under {MORE})"
    for labels, where in ((LABELS, ""), (MORE_LABELS, MORE), (READING_LABELS, READING)):
        if option.name in labels:
            value = LANGUAGES.get(str(option.value), option.value) if option.name == "lang" else option.value
            chosen = "" if value is ... or value is True else f": {value}"
            return f"“{labels[option.name]}{chosen}”" + (where and f" (under {where})")
    flag = f"option {option.name}" if option.value is ... else " ".join(as_flag(option))
    return f"the command line's {flag}"


def as_flag(option: Option) -> list[str]:
    """Return the words that give an option to `refscore score`."""
    value = option.value
    if option.name not in _FLAGS:
        return ["--option", f"{option.name}={value}"]
    flag = "--" + option.name.replace("_", "-")
    return [flag] if value is True else [flag, *value] if isinstance(value, list) else [flag, str(value)]


def as_line(place: Place) -> str:
    """Word a place in the text boxes."""
    box = {**LABELS, **MORE_LABELS}.get(place.column, place.column)
    if place.row is None:
        return box
    if place.item is not None:  # A single prediction's references may be on one line or on several.
        return f"reference {place.item + 1} of prediction {place.row + 1}"
    return f"line {place.row + 1} of {box}"
