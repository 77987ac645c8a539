"""`refscore idf`."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from refscore.cli.flags import OptionFlags, ReadingFlags
from refscore.cli.terminal import progress
from refscore.io.files import InputFile
from refscore.io.inputs import Reading
from refscore.io.joining import join_references
from refscore.io.rows import read_rows
from refscore.report.output import check_target
from refscore.report.printable import printable

_BLOCK_ROWS = 10_000


def idf(
    files: Annotated[
        list[str],
        Argument(metavar="FILE", help="References, in any format that score reads.", show_default=False),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="Where to save the table.")],
    options: OptionFlags,
    reading: ReadingFlags,
) -> None:
    """Fit CIDEr's document frequencies on a corpus, and save them.

    Use the table with: refscore score ... --metrics cider_d --option idf=FILE
    """
    check_target(output, None, map(Path, files))
    scorer: Any = options.choose(["cider_d"]).scorers[0]
    table = scorer.fit_idf(_documents(files, reading.reading()))
    scorer.with_options(idf=table)  # Refuses a table that could not be used.
    table.save(output)
    print(
        printable(f"Saved {output}: {table.documents:,} documents, n={table.n}, signature idf:{table.digest}")
    )


def _documents(paths: Sequence[str], how: Reading) -> Iterator[list[str]]:
    """Yield the references of each image."""
    from refscore.io.corpus import naming_lines, noting_repeats
    from refscore.text.checks import check_references

    files = [InputFile(path, how.format, how.encoding) for path in paths]
    rows = join_references([read_rows(file, how.columns, ["reference"], how.sheet) for file in files])
    rows = noting_repeats(rows)
    with progress("Counting") as bar:
        while block := list(islice(rows, _BLOCK_ROWS)):
            references = [row.references for row in block]
            with naming_lines(block):
                check_references(references, "references")
            yield from references
            bar.update(len(block))
