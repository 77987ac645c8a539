"""Signs that a file was read in another way than its owner meant, though every text in it can be scored."""

import re
from collections.abc import Sequence

from refscore.errors import warn
from refscore.io.columns import Columns
from refscore.io.files import InputFile

SAMPLE_ROWS = 100

_SEVERAL = "Several texts need a column or a file each, or a true list in a column 'references'."
# The start of a text, and what to say if most texts have it.
_SIGNS = {
    r"[-+]?\d+([.,]\d+)?(e-\d+)?$": "are numbers. Is that the right column?",
    r"""[\[(]\s*['"].*[\])]$""": f"look like lists, and each was read as one text. {_SEVERAL}",
    r"""\{\s*".*\}$""": "look like JSON, and each was read as one text. JSON Lines has the ending .jsonl.",
    r".*\|\|\|": f"hold |||, and each was read as one text. {_SEVERAL}",
}
_LINE_SIGNS = {
    **_SIGNS,
    r".*\t": "hold a tab, and each was read as one text. A table needs a header and the ending .tsv.",
}


def note_doubts(file: InputFile, what: str, sample: Sequence[object], columns: Columns) -> None:
    """Warn if a file's first texts do not look like texts."""
    texts = [text.strip() for text in sample if isinstance(text, str) and text.strip()]
    for sign, problem in (_LINE_SIGNS if file.format == "text" else _SIGNS).items():
        if sum(bool(re.match(sign, text, re.DOTALL)) for text in texts) > 0.8 * len(texts):
            warn(f"The first {what} in {file.name} {problem}")
            break
    if file.format == "text" and texts and columns.holds_text(texts[0]):
        warn(f"{file.name} starts with {texts[0]!r}, which looks like a header and was read as a segment.")
