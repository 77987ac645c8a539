"""Lines of an id and a text, with no header: Flickr8k.token.txt, `id|caption`, Kaldi's text, sclite's trn."""

import re
from collections.abc import Iterator

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.formats.delimited import QUOTED, unquoted
from refscore.io.names import MEDIA_ENDING, MEDIA_FILE, count_known
from refscore.io.source import InputFile, Record

# A word with a digit, but not a date.
_CODE = r"(?!\d{4}-\d\d-\d\d\b)(?=[A-Za-z_./@+-]*\d)[A-Za-z0-9_./@+-]{1,200}"
_LONG_CODE = rf"(?=\S{{6}})(?=\S*\d{{3}})(?=\S*[A-Za-z_]|\d+-\d+-){_CODE}"
#: An id, its separator, and what must follow. With a common separator, the id must be unmistakable.
_CERTAIN = [
    (rf"[^\t|]{{1,200}}{MEDIA_ENDING}", r" *(?P<by>\t|\|+)", ""),
    (rf"(?![A-Za-z]\d\d?\|){_CODE}", r"(?P<by> *\t|\|+| \|\|\|)", ""),
    # Clotho's sounds have names such as "Rain on a roof.wav".
    (rf'{MEDIA_FILE}|[^\t|"]{{1,200}}?{MEDIA_ENDING}(?="?[,;]\S)', r"(?P<by>[,;]|:? )", ""),
    (rf"(?![A-Za-z]\d\d?\W){_CODE}", "(?P<by>[,;])", r"(?! |[\w#]*\d)"),
    (_LONG_CODE, "(?P<by> )", r"(?!\S*\d{3})"),
]
#: These could as well be text: "12. a cat", "utt7 a cat", "kite|a kite", "kite,a kite".
_POSSIBLE = [
    (r"(?!\d{4}-\d\d-)[\w-]{0,200}\d", r"(?P<by>[,:.)]? +)", r"(?![^\s\d]+\d)(?=.*[^\W\d])"),
    (r"[^\s|]{1,200}", r"(?P<by> *\t|\|+)", ""),
    (r"[\w-]{1,200}", "(?P<by>,)", r'(?="?[A-Za-z]+ )'),
]
_TRN = re.compile(r"(?P<text>.*)\((?P<id>[^\s()]+)(?: -?\d+)?\)\s*", re.DOTALL)
_OR_TEXT = ". If the lines are only text, pass ", Option("input_format", "text"), "."


def fits(file: InputFile) -> bool:
    """Whether the lines start with ids. If that is uncertain, raise an error that asks the user."""
    lines = _first_lines(file)
    cells = re.split("[\t|,;]", lines[0], maxsplit=100)
    if re.fullmatch(r"[A-Za-z]\w*", cells[0]) and count_known(cells, file.reading):
        return False
    is_keyed = bool(_shape(lines, _CERTAIN))
    may_be = _shape(lines, _POSSIBLE) if lines[1:] else re.match(rf"({_LONG_CODE}|utt\S*\d) ", lines[0])
    if may_be and not is_keyed and file.suffix not in (".csv", ".tsv"):
        message = f"The lines of {file.name} may start with an id, as in {lines[0]!r:.80}. If so, pass "
        raise InputError(message, Option("input_format", "keyed"), *_OR_TEXT)
    return is_keyed


def fits_trn(file: InputFile) -> bool:
    """Whether every line ends with an utterance's id in brackets."""
    ids = [found["id"] if found else "" for found in map(_TRN.fullmatch, _first_lines(file))]
    are_codes = len(set(ids)) > 1 and all(re.fullmatch(f"{_LONG_CODE}|(?=[A-Za-z]){_CODE}", id) for id in ids)
    return are_codes or (file.suffix == ".trn" and bool(ids[0]))


def read(file: InputFile) -> Iterator[Record]:
    """Yield each line's id and text."""
    id, separator, _ = _shape(_first_lines(file), _CERTAIN + _POSSIBLE) or (r"\S+", r"(?P<by>\s)", "")
    pattern = _TRN if file.format == "trn" else _pattern(id, f"(?:{separator}|$)")
    for number, line in enumerate(file.lines(), 1):
        if found := pattern.fullmatch(line.rstrip("\r\n")):
            texts = _texts(found["text"].strip(), (found.groupdict().get("by") or "").strip(" "))
            if texts[1:] and not (file.roles[0] == "reference" and file.reading.input_format):
                message = f"{file.place(number)} has {len(texts)} texts after its id. Give the file a header,"
                raise InputError(message, " or for references pass ", Option("input_format", "keyed"), ".")
            yield number, {"id": found["id"], "text": texts}
        elif line.strip():
            raise InputError(f"{file.place(number)} has no id, unlike other lines", *_OR_TEXT)


def _first_lines(file: InputFile) -> list[str]:
    lines = re.split("[\r\n]+", file.head.strip(), maxsplit=100)
    return lines[:100] if len(file.head) < 100_000 else lines[:-1] or lines  # The last may be cut off.


def _pattern(id: str, separator: str, after: str = "") -> re.Pattern[str]:
    # Flickr numbers an image's captions, as in 1000.jpg#0.
    return re.compile(rf'"?(?P<id>{id})(?:#\w{{1,8}})*"?{separator}{after}(?P<text>.*)', re.DOTALL)


def _shape(lines: list[str], shapes: list[tuple[str, str, str]]) -> tuple[str, str, str] | None:
    """Return the first shape that fits the first line and most others. A vague one needs distinct ids."""
    for shape in shapes:
        ids = [found["id"] for found in map(_pattern(*shape).match, lines) if found]
        count = len(set(ids)) * (len(ids) > 1) if shape in (_CERTAIN[-1], *_POSSIBLE) else len(ids)
        share = 0.7 if shape in _POSSIBLE else 0.6
        if count > share * len(lines) and _pattern(shape[0], f"(?:{shape[1]}|$)").match(lines[0]):
            return shape
    return None


def _texts(rest: str, separator: str) -> list[str]:
    if separator in (",", ";") and re.fullmatch(f"{QUOTED.pattern}(?:[,;]{QUOTED.pattern})*", rest):
        return [unquoted(cell[0]) for cell in QUOTED.finditer(rest)]
    if not separator.startswith(("\t", "|")):
        return [rest]
    texts = [unquoted(text.strip()) for text in rest.split(separator)]
    # A number beside the text is the caption's number, or the model's score.
    return [text for text in texts if text and not re.fullmatch(r"-?[\d.]+", text)] or texts[-1:]
