"""Choosing a file's format, and reading its records in that format."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from refscore._runtime.errors import InputError, unknown_name
from refscore._runtime.messages import Option
from refscore.io.formats import delimited, json_text, keyed, lines, parquet, wmt, workbook
from refscore.io.names import plain_name
from refscore.io.reading import FORMATS
from refscore.io.source import InputFile, Record


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[InputFile], Iterator[Record]]
    #: Whether the content looks like this format.
    fits: Callable[[InputFile], bool] = lambda _: False


def _has(pattern: str) -> Callable[[InputFile], bool]:
    return lambda file: bool(re.search(pattern, file.head))


# A file has the first format that fits, among those that its ending allows. If none fits, it has the last.
_TABLE = {
    "parquet": Format((".parquet",), parquet.read, lambda file: file.start.startswith(b"PAR1\x15")),
    "xlsx": Format((".xlsx", ".xlsm"), workbook.read, lambda file: file.start.startswith(b"PK\x03\x04")),
    "json": Format((".json",), json_text.read, _has(r'\A\s*(?:(?:\[\s*)?\{\s*"|(?:\{|\[\{?) *[\r\n])')),
    "jsonl": Format((".jsonl", ".ndjson"), json_text.read),
    "wmt": Format((".sgm", ".sgml", ".xml", ".txt"), wmt.read, _has(r"(?is)\A\s*(?=<).*?<seg[\s>]")),
    "fairseq": Format((".txt",), lines.read_fairseq, _has(r"(?:^|[\r\n])[HD]-\d+\t-?(?:\d|inf)")),
    "trn": Format((".trn", ".txt"), keyed.read, keyed.fits_trn),
    "keyed": Format((".token", ".txt", ".csv", ".tsv"), keyed.read, keyed.fits),
    "csv": Format((".csv", ".txt"), delimited.read, delimited.fits),
    "unquoted-tsv": Format((".tsv",), delimited.read),
    "tsv": Format((".tsv",), delimited.read),
    "groups": Format((".txt",), lines.read_groups),
    "text": Format((".txt", ".token"), lines.read),
}
SUFFIXES = (*dict.fromkeys(suffix for each in _TABLE.values() for suffix in each.suffixes), ".gz")


def format_of(file: InputFile) -> str:
    """Return the name of a file's format."""
    given = file.reading.input_format
    if given is not None and given not in _TABLE:
        raise InputError(unknown_name("input format", given, FORMATS))
    for name in ("parquet", "xlsx"):  # Their first bytes settle it, whatever the name.
        if _TABLE[name].fits(file):
            return name
    allowed = [name for name, each in _TABLE.items() if file.suffix in each.suffixes] or list(_TABLE)
    # The flag applies to all the files of a run, except those whose ending names another format.
    if given and (given in allowed or "text" in allowed):
        return "text" if given == "groups" and file.roles[0] != "reference" else given
    return next((name for name in allowed[:-1] if _TABLE[name].fits(file)), allowed[-1])


def read_records(file: InputFile) -> Iterator[Record]:
    """Yield the records of the user's splits. A file that has no splits is kept whole."""
    wanted, seen = set((file.reading.split or "").replace(",", " ").split()), set()
    for number, record in _TABLE[file.format].read(file):
        name = next((name for name in record if plain_name(name) == "split"), None) if wanted else None
        if name:
            seen.add(split := str(record[name]).strip())
        if not name or split in wanted:
            yield number, record
    if seen and (unknown := wanted - seen):
        message = f"{file.name} has no split {min(unknown)!r}. "
        raise InputError(message, Option("split"), f" takes any of: {', '.join(sorted(seen)[:20])}.")
