"""`refscore idf`."""

from pathlib import Path
from typing import Any

from refscore._runtime.errors import InputError
from refscore.cli.flags import files_read, reading_flags, reading_of
from refscore.cli.parser import Parser
from refscore.cli.selection import metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.io.corpus import CorpusReader
from refscore.report.output import check_target
from refscore.report.printable import printable
from refscore.scorers.cider_d.idf_file import holds_other_data


def run(parser: Parser, terminal: Terminal) -> None:
    about = "FILE has references, in any format that score reads. Score with --option idf=TABLE."
    parser.files("FILE...", about, "captions_train2014.json --output train.idf")
    parser.group("output")("--output -o", "FILE", "Where to save the table.", type=Path, required=True)
    metric_flags(parser, only="cider_d")
    reading_flags(parser)
    flags = parser.read()
    if not flags.files:
        parser.error("No file of references is named.")

    scorer: Any = scorers_of(flags)[0]
    inputs = CorpusReader((), flags.files, None, reading_of(flags))
    check_target(flags.output, None, files_read(flags, inputs))
    if holds_other_data(flags.output):
        raise InputError(
            f"Cannot write {flags.output}: it exists and is not an IDF table. Name another file."
        )
    with terminal.working_on(inputs, "Counting"):
        table = scorer.fit_idf(group for corpus in inputs.blocks() for group in corpus.references or ())
    terminal.say("Read", inputs.summary(table.documents))
    scorer.with_options(idf=table)  # Refuses a table that could not be used.
    table.save(flags.output)
    saved = f"Saved {flags.output}: {table.documents:,} documents, n={table.n}, signature idf:{table.digest}"
    print(printable(saved))
