"""What the page calls each option, both on its control and in advice."""

from refscore._runtime.errors import WordedException
from refscore._runtime.messages import Option, Place
from refscore.demo.definition import Demo
from refscore.demo.form import Form, Texts

LABELS = {
    "predictions": "Prediction", "references": "References", "sources": "Source", "by_line": "One to a line",
    "variant": "Variant", "tokenizer": "Tokenizer", "idf": "IDF corpus",
}  # fmt: skip
MORE_LABELS = {"lang": "Language", "clean": "Clean", "raw": "Repair nothing, as the official tools do"}
#: By the arguments of `Reading`.
FORMAT_LABELS = {
    **{f"{role}_column": f"{role.title()} column" for role in ("prediction", "reference", "source", "id")},
    "system_column": "System column", "reference_separator": "Reference separator", "split": "Split",
    "sheet": "Sheet", "encoding": "Encoding", "input_format": "Format",
    "subset": "Leave out ids that have no prediction",
}  # fmt: skip
#: The first seven have a tokenizer of their own. For the others only a stemmer differs.
LANGUAGES = {
    "ko": "Korean", "zh": "Chinese", "ja": "Japanese", "th": "Thai", "lo": "Lao", "km": "Khmer",
    "my": "Burmese", "en": "English", "cs": "Czech", "da": "Danish", "nl": "Dutch", "fi": "Finnish",
    "fr": "French", "de": "German", "hu": "Hungarian", "it": "Italian", "no": "Norwegian", "pt": "Portuguese",
    "ro": "Romanian", "ru": "Russian", "es": "Spanish", "sv": "Swedish", "tr": "Turkish",
}  # fmt: skip
#: Those that need no download and are quick on any text.
TOKENIZERS = ("13a", "intl", "unicode", "zh", "char", "none")
CLEANING = {
    "": "Only remove reasoning blocks and control tokens, and join word pieces",
    "llm": "llm: also remove Markdown, and openings such as “Here is the translation:”",
    "moses": "moses: also put punctuation that a tokenizer split off back on its word",
}


def worded(message: WordedException, demo: Demo, form: Form, texts: Texts | None) -> str:
    """Return a message that names the page's controls, and the lines of its boxes or files."""

    def wording(part: Option | Place) -> str:
        if isinstance(part, Option):
            return _as_control(demo, form.variant, part)
        box = f"“{LABELS.get(part.column, part.column)}”"
        line = f"line {part.row + 1} of {box}" if form.by_line and part.row is not None else box
        typed = line if part.item is None else f"reference {part.item + 1} in {line}"
        return (texts and texts.reader and texts.reader.locate(part)) or typed

    return message.worded(wording)


def _as_control(demo: Demo, variant: str, option: Option) -> str:
    for label, switch in demo.switches.items():
        if switch.name == option.name:
            return f"“{label.partition(': ')[0]}”" + " turned off" * (option.value is False)
    groups = {"": LABELS, "Language and cleaning": MORE_LABELS, "Columns and formats": FORMAT_LABELS}
    for where, labels in groups.items():
        if option.name in labels:
            value = LANGUAGES.get(str(option.value), option.value) if option.name == "lang" else option.value
            chosen = "" if value is ... or value is True else f": {value}"
            return f"“{labels[option.name]}{chosen}”" + (where and f" (under {where})")
    if variable := demo.host_variables(variant).get(option.name):
        return f"the server's {variable}" + f"={option.value}" * (option.value is not ...)
    return f"{' '.join(as_flag(option))} on the command line (here, choose another variant)"


def as_flag(option: Option) -> list[str]:
    """Return the words that give an option to `refscore score`."""
    value = option.value
    if option.name not in ("metrics", *LABELS, *MORE_LABELS, *FORMAT_LABELS):
        return ["--option", f"{option.name}={'…' if value is ... else value}"]
    flag = "--" + option.name.replace("_", "-")
    return [flag] if value is True else [flag, *value] if isinstance(value, tuple) else [flag, str(value)]
