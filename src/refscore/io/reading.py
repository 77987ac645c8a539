"""What the user says about how to read the files."""

from collections.abc import Sequence
from dataclasses import dataclass

FORMATS = (
    "text", "groups", "keyed", "trn", "csv", "tsv", "unquoted-tsv", "xlsx", "jsonl", "json", "parquet", "wmt",
    "fairseq",
)  # fmt: skip


@dataclass(frozen=True)
class Reading:
    """The options for reading. Each field is a flag of the commands and a keyword of `read_corpus`."""

    prediction_column: Sequence[str] = ()
    reference_column: Sequence[str] = ()
    source_column: str | None = None
    id_column: str | None = None
    system_column: str | None = None
    human_column: str | None = None
    #: Columns to keep whatever they hold. Others are kept only if they hold numbers or short texts.
    extra_columns: Sequence[str] = ()
    reference_separator: str | None = None
    input_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    subset: bool = False
    lang: str | None = None
    #: One name, or several with commas between them.
    split: str | None = None
    lang_column: str | None = None

    def named(self, role: str) -> list[str]:
        """Return the columns that the user named for a role."""
        given = getattr(self, f"{role}_column") or ()
        return [given] if isinstance(given, str) else list(given)
