"""Plain text: a segment on each line, E2E's references between blank lines, and fairseq's log."""

import re
from collections.abc import Iterator
from itertools import groupby

from refscore._runtime.errors import InputError
from refscore.io.source import InputFile, Record

# Source, target, hypothesis and detokenised hypothesis. The last two have a score before their text.
_FAIRSEQ = re.compile(r"(?:([ST])-(\d{1,18})|([HD])-(\d{1,18})\t[^\t]*)(?:\t(.*))?", re.DOTALL)


def read(file: InputFile) -> Iterator[Record]:
    """Yield each line. An empty one is an empty segment."""
    return ((number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(file.lines(), 1))


def read_groups(file: InputFile) -> Iterator[Record]:
    """Yield each run of lines."""
    for is_blank, run in groupby(read(file), lambda record: not record[1]["text"].strip()):
        if not is_blank and (records := list(run)):
            yield records[0][0], {"text": [record["text"] for _, record in records]}


def read_fairseq(file: InputFile) -> Iterator[Record]:
    """Yield the segments in the test set's order, each with its best hypothesis."""
    segments: dict[int, dict[str, tuple[int, str]]] = {}
    for number, line in enumerate(file.lines(), 1):
        if found := _FAIRSEQ.fullmatch(line.rstrip("\r\n")):
            kind, id = found[1] or found[3], int(found[2] or found[4])
            if kind in segments.setdefault(id, {}) and kind in "ST":
                raise InputError(f"{file.place(number)} has segment {id} again. Does the log hold two runs?")
            segments[id].setdefault(kind, (number, found[5] or ""))
    for id, texts in sorted(segments.items()):
        if not (best := texts.get("D") or texts.get("H")):
            raise InputError(f"{file.place(min(texts.values())[0])} has no hypothesis. Is the log cut off?")
        others = {name: texts[key][1] for key, name in (("T", "reference"), ("S", "source")) if key in texts}
        yield best[0], {"id": id, "prediction": best[1], **others}
