"""The log of fairseq-generate, whose segments come in batches by length."""

import re
from collections.abc import Iterator

from refscore.errors import InputError
from refscore.io.files import InputFile, Record

# Source, target, hypothesis and detokenised hypothesis. The last two have a score before their text.
_LINE = re.compile(r"(?:([ST])-(\d{1,18})|([HD])-(\d{1,18})\t[^\t]*)(?:\t(.*))?", re.DOTALL)


def fits(file: InputFile) -> bool:
    """Whether it has a hypothesis line."""
    return bool(re.search(r"(?:^|[\r\n])[HD]-\d+\t-?(?:\d|inf)", file.head))


def read(file: InputFile) -> Iterator[Record]:
    """Yield the segments in the test set's order, each with its best hypothesis."""
    segments: dict[int, dict[str, tuple[int, str]]] = {}
    for number, line in enumerate(file.lines(), 1):
        if found := _LINE.fullmatch(line.rstrip("\r\n")):
            kind, id = found[1] or found[3], int(found[2] or found[4])
            texts = segments.setdefault(id, {})
            if kind in "ST" and kind in texts:
                raise InputError(f"{file.place(number)} has segment {id} again. Does the log hold two runs?")
            texts.setdefault(kind, (number, found[5] or ""))
    for id, texts in sorted(segments.items()):
        if not (best := texts.get("D") or texts.get("H")):
            raise InputError(f"{file.place(min(texts.values())[0])} has no hypothesis. Is the log cut off?")
        others = {
            name: texts[kind][1] for name, kind in (("reference", "T"), ("source", "S")) if kind in texts
        }
        yield best[0], {"id": id, "prediction": best[1], **others}
