"""`refscore sacrebleu`: sacreBLEU's flags, as names for our own options."""

import os
import random
from argparse import SUPPRESS, Namespace
from functools import partial
from typing import Any

from refscore._runtime.errors import InputError, RefscoreWarning, issue
from refscore._runtime.messages import in_system
from refscore.catalog import scorer_class
from refscore.cli.parser import Parser
from refscore.cli.terminal import Terminal
from refscore.core.driver import Block, Scorers, score_blocks
from refscore.core.scorer import Scorer
from refscore.io.parallel import ParallelLines
from refscore.report.sacrebleu import Printer
from refscore.text.inspection.inspector import inspect, unrepaired
from refscore.version import __version__

#: By metric: the flags, the type of their value (None for a switch), and our option.
_OPTIONS: dict[str, list[tuple[str, type | None, str]]] = {
    "bleu": [
        ("--language-pair -l", str, "lang"),
        ("--tokenize -tok", str, "tokenizer"),
        ("--lowercase -lc", None, "lowercase"),
        ("--smooth-method -s", str, "smooth_method"),
        ("--smooth-value -sv", float, "smooth_value"),
        ("--force", None, "force"),
    ],
    "chrf": [
        ("--chrf-char-order -cc", int, "char_order"),
        ("--chrf-word-order -cw", int, "word_order"),
        ("--chrf-beta", int, "beta"),
        ("--chrf-whitespace", None, "whitespace"),
        ("--chrf-lowercase", None, "chrf.lowercase"),
        ("--chrf-eps-smoothing", None, "eps_smoothing"),
    ],
    "ter": [
        ("--ter-case-sensitive", None, "case_sensitive"),
        ("--ter-asian-support", None, "support_zh_ja_chars"),
        ("--ter-no-punct", None, "ignore_punct"),
        ("--ter-normalized", None, "normalized"),
    ],
}
_FOR_TEST_SETS = (
    "--test-set -t --list --download --echo --citation --cite --origlang -ol --subset --detail -d"
)
_FORMATS = ("json", "text", "latex")


def run(parser: Parser, terminal: Terminal) -> None:
    flags = _read_flags(parser)
    if flags.test_set is not None:
        raise InputError(
            "Test sets are not downloaded. Save the references with `sacrebleu -t SET -l PAIR --echo ref`,"
            " and name that file in place of -t."
        )
    if not flags.files:
        raise InputError(
            "No file of references is named. Name those first: refscore sacrebleu REF... -i HYP..."
        )
    test = "bs" if flags.paired_bs else "ar" if flags.paired_ar else None
    if test and flags.predictions:  # A pattern that names all systems names the baseline again.
        flags.predictions[1:] = [path for path in flags.predictions[1:] if path != flags.predictions[0]]
    files = ParallelLines(flags.predictions, flags.files, flags.num_refs, flags.encoding)
    _check_mode(flags, len(files.systems))

    names = dict.fromkeys(flags.metrics if test else sorted(flags.metrics))
    scorers = [_scorer(name, flags) for name in names]
    with terminal.working_on(files, "Scoring"):
        block = files.batches()
        results = score_blocks(scorers, lambda: [block])
        _advise(scorers, block)
    format = os.environ.get("SACREBLEU_FORMAT", "").lower()
    seed = os.environ.get("SACREBLEU_SEED", "12345")
    printer = Printer(
        format if format in _FORMATS else flags.format,
        flags.width,
        flags.score_only,
        flags.short,
        int(seed) if seed.isdecimal() else random.getrandbits(32),
    )
    first = next(iter(results.values()))
    if flags.sentence_level:
        print(printer.sentences(first[0]))
    elif len(results) == 1:
        print(printer.one_system(first, flags.confidence_n if flags.confidence else None))
    elif test is None:
        print(printer.systems(results))
    else:
        roles = [f"Baseline: {name}" if at == 0 else name for at, name in enumerate(results)]
        roles = roles if flags.predictions else ["Baseline", *results][:-1]
        by_role = dict(zip(roles, results.values(), strict=True))
        print(printer.paired(by_role, test, getattr(flags, f"paired_{test}_n")))


def _read_flags(parser: Parser) -> Namespace:
    parser.files("REF... -i HYP...", "Each file has a segment per line.", "ref.de -i hyp.de -m bleu chrf ter")
    parser.allow_abbrev = True
    add = parser.group("input")
    add(
        "--input -i",
        "HYP",
        "By default standard input, with tabs between systems.",
        nargs="*",
        dest="predictions",
    )
    add("--num-refs -nr", "N", "Each line of REF has N references, with tabs between.", type=int, default=1)
    add("--encoding -e", "NAME", "For files that are not Unicode.")
    add("--metrics -m", "NAME", "Of bleu, chrf and ter.", nargs="+", choices=_OPTIONS, default=["bleu"])
    add("--clean", "NAMES", "Repair the predictions, as score does.")
    add(_FOR_TEST_SETS, "SET", SUPPRESS, nargs="*")
    for metric, options in _OPTIONS.items():
        add = parser.group(f"{metric}, whose card describes each option")
        for names, kind, option in options:
            value = {"type": kind} if kind else {"default": None}
            add(names, kind and "VALUE", f"Sets {option.rpartition('.')[2]}.", dest=option, **value)
    add = parser.group("resampling")
    for names, count, about, resamples in (
        ("--confidence -ci", "--confidence-n -cin", "Give one system's bootstrap interval.", 1000),
        ("--paired-bs -pbs", "--paired-bs-n -pbsn", "Test against the first system, by bootstrap.", 1000),
        ("--paired-ar -par", "--paired-ar-n -parn", "The same by approximate randomisation.", 10_000),
    ):
        add(names, None, about)
        add(count, "N", f"Its resamples: {resamples}.", type=int, default=resamples)
    add("--paired-jobs -j", "N", SUPPRESS)
    add = parser.group("output")
    add("--format -f", "FORMAT", "json (the default), text or latex.", choices=_FORMATS, default="json")
    add("--sentence-level -sl", None, "Print a line for each segment.")
    add("--score-only -b", None, "Print the numbers alone.")
    add("--width -w", "N", "Decimal places: 1.", type=int, default=1)
    add("--short -sh", None, "Shorten the signatures.")
    add("--quiet -q --no-color -nc", None, SUPPRESS)
    parser.add_argument("--version", "-V", action="version", version=f"refscore {__version__}")
    return parser.read()


def _check_mode(flags: Namespace, systems: int) -> None:
    is_paired = flags.paired_bs or flags.paired_ar
    for is_wrong, message in (
        (not 0 <= flags.width <= 100, "--width must be from 0 to 100."),
        (flags.paired_bs and flags.paired_ar, "Give --paired-bs or --paired-ar, not both."),
        (is_paired and systems == 1, "A paired test needs several systems after --input."),
        (flags.confidence and systems > 1, "--confidence is for one system. For several, use --paired-bs."),
        (
            flags.sentence_level and (systems > 1 or len(flags.metrics) > 1 or flags.confidence),
            "--sentence-level takes one system and one metric, and no --confidence.",
        ),
    ):
        if is_wrong:
            raise InputError(message)


def _scorer(metric: str, flags: Namespace) -> Scorer[Any]:
    options = {option.rpartition(".")[2]: getattr(flags, option) for _, _, option in _OPTIONS[metric]}
    if metric == "bleu":
        options["effective_order"] = flags.sentence_level
        if flags.smooth_method not in ("floor", "add-k"):
            options["smooth_value"] = None
        if "-" in (flags.lang or ""):  # sacreBLEU has a tokenizer for these three, and uses 13a for the rest.
            target = flags.lang.split("-")[1]
            options["lang"] = target if target in ("zh", "ja", "ko") else "en"
    return scorer_class(metric)("sacrebleu", clean=flags.clean, raw=True, **options)


def _advise(scorers: Scorers, block: Block) -> None:
    """Warn about text that `refscore score` would treat differently. Raw scorers do not warn."""
    for system, batch in block.items():
        seen = scorers[0].repaired(batch)  # All of them are raw, and clean alike.
        warnings = unrepaired(seen, "`refscore score` repairs that.")
        for scorer in scorers:
            is_chosen = scorer.name != "bleu" or "tokenizer" in scorer.given
            warnings |= inspect(seen, scorer.tokenizer, is_chosen=is_chosen)
        for warning in RefscoreWarning.all_of(warnings, len(seen)):
            warning.move(partial(in_system, system=system))
            issue(warning)
