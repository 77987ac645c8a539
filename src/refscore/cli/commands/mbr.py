"""`refscore mbr`."""

import sys
from pathlib import Path

from refscore._runtime.errors import InputError
from refscore.analysis.mbr import mbr
from refscore.cli.flags import files_read, input_flags, open_inputs
from refscore.cli.parser import Parser
from refscore.cli.selection import metric_flags, scorers_of
from refscore.cli.terminal import Terminal
from refscore.io.corpus import Corpus
from refscore.report.output import as_json, check_target, write_text
from refscore.report.printable import printable

_MOST_SAMPLES = 1_000_000


def run(parser: Parser, terminal: Terminal) -> None:
    add = input_flags(parser, "samples.txt --num-samples 64 --metrics chrf")
    about = "Each N lines are one input's candidates. Without it: a list in each row, or a file each."
    add("--num-samples --num_samples", "N", about, type=int)
    metric_flags(parser, default=["chrf"])
    add = parser.group("output")
    add("--json", None, "Give JSON Lines: each input's id, best candidate, its index and all utilities.")
    add("--output -o", "FILE", "Write to this file, and print nothing.", type=Path)
    flags = parser.read()

    (scorer, *others), inputs = scorers_of(flags), open_inputs(flags)
    if others:
        raise InputError("mbr chooses by one metric. Name only one after --metrics.")
    if flags.output:
        check_target(flags.output, None, files_read(flags, inputs))
    if flags.num_samples is not None and not 1 <= flags.num_samples <= _MOST_SAMPLES:
        raise InputError(f"--num-samples must be from 1 to {_MOST_SAMPLES:,}, not {flags.num_samples}.")
    corpus = Corpus(list(inputs.segments(by_system=not flags.num_samples, per_input=flags.num_samples)))
    pools = corpus.candidates()
    terminal.say("Read", inputs.summary(len(pools)))
    if max(map(len, pools)) == 1:
        raise InputError("Each input has only one candidate. If they follow each other, pass --num-samples.")
    with terminal.working_on(corpus, "Scoring the candidates"):
        languages = corpus.languages  # Reading them checks them against --lang.
        lang = None if "lang" in scorer.given else languages
        found = mbr(pools, scorer, sources=corpus.sources, references=corpus.references, lang=lang)
    if flags.json:
        rows = zip(corpus.ids, found.best, found.indices, found.utilities, strict=True)
        text = "".join(
            as_json(dict(zip(("id", "best", "index", "utilities"), row, strict=True))) for row in rows
        )
    else:
        shown = printable if sys.stdout.isatty() and not flags.output else str
        text = "".join(shown(" ".join(best.splitlines())) + "\n" for best in found.best)
    if flags.output:
        write_text(flags.output, text)
    else:
        sys.stdout.write(text)
