"""Signs that a file was read in another way than its owner meant, though every text in it can be scored."""

import re
from collections.abc import Sequence

from refscore.errors import InputError
from refscore.io.files import InputFile
from refscore.io.names import MEDIA_FILE, holds_text, is_usual_id, plain_name
from refscore.messages import Option

_SPLIT = "Give each a column or a file of its own."
# The start of a text, and what to say if most texts have it.
_SIGNS = {
    r"[-+]?\d+([.,]\d+)?(e-\d+)?$": "are numbers. Is that the right column?",
    r"""\{\s*".*\}$""": "look like JSON, and each was read as one text. JSON Lines has the ending .jsonl.",
    r"""\[[^][{('"][^]]*, [^]]*\]$""": "look like lists without quotes, and each was read as one text.",
    r".*\|\|\|": f"hold |||, and each was read as one text. {_SPLIT}",
}
_LINE_SIGNS = {
    **_SIGNS,
    r".*\t": "hold a tab, and each was read as one text. A table needs a header and the ending .tsv.",
}
# Too like prose to be taken for an id and a text: "12. a cat", "img_7: a cat", "kite|a kite", "kite,a kite".
_NUMBERED_LINE = r"[\w-]*\d[,:.)]? +[^\W\d]+\b|[^\s|]+\|\S+ |[\w-]+,\"?[A-Za-z]\S* "


def check_texts(file: InputFile, role: str, sample: Sequence[object], system: str = "") -> None:
    """Refuse a file whose first texts are ids, and warn if they look like no texts in some other way."""
    texts = [text.strip() for text in sample if isinstance(text, str) and text.strip()]
    what = f"The first {role}s{f' of {system!r}' * bool(system)} in {file.name}"

    def mostly(sign: str) -> bool:
        return sum(bool(re.match(sign, text, re.DOTALL)) for text in texts) > 0.8 * len(texts)

    is_confirmed = getattr(file.reading, f"{role}_column") or file.reading.input_format == "text"
    if (mostly(rf"{MEDIA_FILE}(#\d+)?$") or is_usual_id(plain_name(system))) and texts and not is_confirmed:
        fix = Option("input_format", "text") if file.format == "text" else Option(f"{role}_column")
        problem = f"{what} are ids, such as {texts[0]!r:.60}. Give ids and texts a named column each"
        raise InputError(problem, ", or pass ", fix, " to say what is to be scored.")
    for sign, problem in (_LINE_SIGNS if file.format == "text" else _SIGNS).items():
        if mostly(sign):
            file.warn(f"odd-{role}s", f"{what} {problem}")
    if role == "reference" and mostly(r".* \| "):
        file.warn("odd-references", f"{what} hold |, and each was read as one text. {_SPLIT}")
    if file.format == "text" and len(texts) > 2 and mostly(_NUMBERED_LINE) and not is_confirmed:
        problem = f"{what} seem to start with an id, which was scored as a word. Put a tab after it"
        file.warn("ids-as-text", problem, ", or confirm with ", Option("input_format", "text"), ".")
    if file.format == "text" and texts and len(texts[0]) > 2 and holds_text(texts[0], file.reading):
        problem = (
            f"{file.name} starts with {texts[0]!r}, which looks like a header and was read as a segment."
        )
        file.warn("header-as-text", problem)
