"""`refscore download`."""

from pathlib import Path

from refscore.cli.parser import Parser
from refscore.cli.terminal import Terminal
from refscore.errors import InputError, unknown_name
from refscore.report.printable import printable
from refscore.scorers.meteor.resources import download


def run(parser: Parser, terminal: Terminal) -> None:
    parser.files("meteor", "Models are fetched on first use.", "meteor --from FOLDER")
    about = "Take meteor-1.5.jar and paraphrase-en.gz from this folder."
    parser.group("offline")("--from", "FOLDER", about, type=Path, dest="folder")
    flags = parser.read()
    if len(flags.files) != 1:
        parser.error("Name one thing to fetch: meteor.")
    if flags.files != ["meteor"]:
        raise InputError(unknown_name("download", flags.files[0], ["meteor"]), " Models come on first use.")
    print(printable(f"Meteor 1.5 is ready, in {download(flags.folder)}"))
