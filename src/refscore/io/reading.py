"""How files are read: the user's word on it, and the table of formats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from refscore.errors import InputError, unknown_name
from refscore.io.files import InputFile, Record
from refscore.io.formats import delimited, fairseq, json_text, keyed, lines, parquet, wmt, workbook


@dataclass(frozen=True)
class Reading:
    """What the user says of the files. Each field is a flag, and a keyword of `read_corpus`."""

    prediction_column: Sequence[str] = ()
    reference_column: Sequence[str] = ()
    source_column: str | None = None
    id_column: str | None = None
    system_column: str | None = None
    human_column: str | None = None
    #: Columns to keep whatever they hold. Others are kept only if they hold numbers or short texts.
    extra_columns: Sequence[str] = ()
    input_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    subset: bool = False
    lang: str | None = None
    #: One name, or several with commas between them.
    split: str | None = None


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    #: Whether the content looks like this format.
    fits: Callable[[InputFile], bool]
    read: Callable[[InputFile], Iterator[Record]]


# A file has the first format that fits, among those that its ending allows. If none fits, it has the last.
_TABLE = {
    "parquet": Format((".parquet",), parquet.fits, parquet.read),
    "xlsx": Format((".xlsx", ".xlsm"), workbook.fits, workbook.read),
    "json": Format((".json",), json_text.fits, json_text.read),
    "jsonl": Format((".jsonl", ".ndjson"), json_text.fits, json_text.read),
    "wmt": Format((".sgm", ".sgml", ".xml", ".txt"), wmt.fits, wmt.read),
    "fairseq": Format((".txt",), fairseq.fits, fairseq.read),
    "keyed": Format((".token", ".txt", ".csv", ".tsv"), keyed.fits, keyed.read),
    "csv": Format((".csv", ".txt"), delimited.fits, delimited.read),
    "unquoted-tsv": Format((".tsv",), lambda _: False, delimited.read),
    "tsv": Format((".tsv",), lambda _: False, delimited.read),
    "groups": Format((".txt",), lines.has_groups, lines.read_groups),
    "text": Format((".txt", ".token"), lambda _: True, lines.read),
}
FORMATS = tuple(reversed(_TABLE))
SUFFIXES = (*dict.fromkeys(suffix for each in _TABLE.values() for suffix in each.suffixes), ".gz")


def read_records(file: InputFile) -> Iterator[Record]:
    """Yield each record of a file."""
    file.format = file.format or _format_of(file)
    return _TABLE[file.format].read(file)


def _format_of(file: InputFile) -> str:
    given = file.reading.input_format
    if given is not None and given not in _TABLE:
        raise InputError(unknown_name("input format", given, FORMATS))
    for name in ("parquet", "xlsx"):  # Their first bytes settle it, whatever the name.
        if _TABLE[name].fits(file):
            return name
    allowed = [name for name, each in _TABLE.items() if file.suffix in each.suffixes] or list(_TABLE)
    # One flag serves all the files of a run, so it leaves alone those whose ending tells otherwise.
    if given and (given in allowed or "text" in allowed):
        return given
    return next((name for name in allowed[:-1] if _TABLE[name].fits(file)), allowed[-1])
