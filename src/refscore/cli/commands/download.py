"""`refscore download`."""

from pathlib import Path

from refscore._runtime.errors import InputError, unknown_name
from refscore.cli.parser import Parser
from refscore.cli.terminal import Terminal
from refscore.report.printable import printable
from refscore.scorers.comet.files import DEFAULT_MODEL
from refscore.scorers.comet.loading import download_model
from refscore.scorers.meteor.resources import download


def run(parser: Parser, terminal: Terminal) -> None:
    parser.files("meteor | comet", "Otherwise, files are fetched on first use.", "comet")
    about = "Take meteor-1.5.jar and paraphrase-en.gz from this folder."
    parser.group("meteor")("--from", "FOLDER", about, type=Path, dest="folder")
    add = parser.group("comet")
    add("--model", "ID", f"A Hub id or a folder. By default {DEFAULT_MODEL}.")
    add("--revision", "NAME", "A branch, tag or commit of that model.")
    flags = parser.read()
    if len(flags.files) != 1:
        parser.error("Name one thing to fetch: meteor or comet.")
    if flags.files == ["meteor"]:
        if flags.model or flags.revision:
            parser.error("--model and --revision are for comet.")
        print(printable(f"Meteor 1.5 is ready, in {download(flags.folder)}"))
    elif flags.files == ["comet"]:
        if flags.folder:
            parser.error("--from is for meteor. Give a COMET model's folder as --model.")
        files = download_model(flags.model or DEFAULT_MODEL, flags.revision)
        print(printable(f"{files.name} is ready, in {files.folder}"))
    else:
        raise InputError(unknown_name("download", flags.files[0], ["meteor", "comet"]))
