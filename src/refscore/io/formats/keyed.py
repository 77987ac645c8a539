"""Lines of an id and a text, with no header: Flickr8k.token.txt, `id|caption`, `image,caption`."""

import re
from collections.abc import Iterator
from itertools import islice

from refscore.errors import InputError
from refscore.io.files import InputFile, Record
from refscore.io.formats.delimited import QUOTED, unquoted
from refscore.io.names import MEDIA_ENDING, MEDIA_FILE, count_known
from refscore.messages import Option

_NAME = r"[A-Za-z0-9_./:@+-]{1,200}"
# Clotho's sounds have names such as "Rain on a roof.wav".
_SPACED_FILE = rf'[^\t|"]{{1,200}}?{MEDIA_ENDING}'
# Flickr numbers an image's captions, as in 1000.jpg#0. One of its names has a stray ending: 1000.jpg.1#0.
_TURN = r"(?:#\w{1,8})*"
# How a line starts, and how many lines must show it. The vaguer the separator, the more an id must stand out.
_SHAPES = [
    (re.compile(rf'"?(?P<id>{id}){_TURN}"?{separator}(?P<text>.*)', re.DOTALL), least)
    for id, separator, least in (
        (rf"[^\t|]{{1,200}}{MEDIA_ENDING}|{_NAME}", r" *(?P<by>\t)", 1),
        (rf"[^\t|]{{1,200}}{MEDIA_ENDING}|{_NAME}", r" *(?P<by>\|+)", 1),
        (rf'{MEDIA_FILE}|{_SPACED_FILE}(?="?[,;]\S)', r"(?P<by>[,;]|:? )", 1),
        (_NAME, r"(?P<by>[,;])(?![\d ])", 2),
        (r"(?=\S*\d{3})(?=\S*[A-Za-z_])" + _NAME, r"(?P<by> )(?!\S*\d{3})", 3),
    )
]
_STANDS_OUT = re.compile(rf"\d|{MEDIA_ENDING}")


def fits(file: InputFile) -> bool:
    """Whether the first line and nearly all that follow start with an id."""
    return _shape(file) is not None


def read(file: InputFile) -> Iterator[Record]:
    """Yield each line. Further tabs part several references."""
    shape = _shape(file) or next((shape for shape, _ in _SHAPES if shape.match(file.head)), _SHAPES[0][0])
    if shape is _SHAPES[-1][0] and not file.reading.input_format:
        problem = f"The first word of each line of {file.name} was read as an id. If it is text, pass "
        file.warn("first-word-id", problem, Option("input_format", "text"), ".")
    for number, line in enumerate(file.lines(), 1):
        if line.isspace():
            continue
        # An editor may have trimmed the separator before an empty text.
        found = shape.match(line.rstrip("\r\n")) or re.fullmatch(rf"(?P<id>{MEDIA_FILE})\s*", line)
        if not found:
            problem = f"{file.place(number)} does not start with an id, as other lines do."
            raise InputError(problem, " If they are only text, pass ", Option("input_format", "text"), ".")
        texts = _texts(found["text"], found["by"]) if found.re is shape else [""]
        if len(texts) > 1 and file.roles[0] != "reference":
            raise InputError(
                f"{file.place(number)} has {len(texts)} texts after its id. Give the file a header."
            )
        if len(texts) > 1:
            problem = (
                f"{file.place(number)} has {len(texts)} texts after its id, and each was read as a reference."
            )
            file.warn("several-texts", problem, " A header would say which are.")
        yield number, {"id": found["id"], "text": texts if len(texts) > 1 else texts[0]}


def _shape(file: InputFile) -> re.Pattern[str] | None:
    lines = [line for line in islice(re.split("[\r\n]+", file.head, maxsplit=100), 100) if line.strip()]
    if not lines or count_known(re.split("[\t|,;]", lines[0], maxsplit=100), file.reading) > _has_id(
        lines[0]
    ):
        return None
    for shape, least in _SHAPES:
        ids = [found["id"] for found in map(shape.match, lines) if found]
        is_usual = len(ids) >= max(least, 0.6 * len(lines)) and shape.match(lines[0])
        if is_usual and _has_id(lines[0]) and sum(bool(_STANDS_OUT.search(id)) for id in ids) > len(ids) / 2:
            return shape
    return None


def _has_id(line: str) -> bool:
    return bool(_STANDS_OUT.search(re.split("[\t|,;]", line, maxsplit=1)[0]))


def _texts(rest: str, separator: str) -> list[str]:
    if separator in (",", ";"):
        is_quoted = re.fullmatch(f"{QUOTED.pattern}(?:{separator}{QUOTED.pattern})*", rest.strip())
        return [unquoted(cell[0]) for cell in QUOTED.finditer(rest)] if is_quoted else [rest.strip()]
    texts = [unquoted(text.strip()) for text in rest.split(separator)] if separator[0] in "\t|" else [rest]
    # A number beside the text is the caption's turn, or the model's score.
    return [text for text in texts if text and not re.fullmatch(r"-?[\d.]+", text)] or texts[-1:]
