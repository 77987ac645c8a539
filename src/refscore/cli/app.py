"""The commands, and how each way of failing ends."""

import importlib
from collections.abc import Sequence

from refscore._runtime.errors import RefscoreError, unknown_name
from refscore.cli.parser import Parser
from refscore.cli.terminal import Terminal
from refscore.version import __version__

#: Each is the function `run` of a module in `commands`, which is imported only when it is asked for.
_COMMANDS = {
    "score": "Score predictions against references.",
    "compare": "Compare systems, with confidence intervals and paired tests.",
    "correlate": "Measure how well metrics agree with human ratings.",
    "sacrebleu": "Take sacreBLEU's flags, and print what it prints.",
    "mbr": "Pick each input's best candidate, by minimum Bayes risk.",
    "idf": "Fit CIDEr's document frequencies on a corpus, and save them.",
    "info": "Say which metrics are ready, and what would make the others so.",
    "download": "Fetch Meteor 1.5's files or a COMET model now, so that scoring needs no network.",
    "demo": "Serve a page on this computer that explains each score.",
}


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit status: 1 for bad input, and 2 for bad flags."""
    try:
        name = _command(arguments[:1])
        parser = Parser(f"refscore {name}", _COMMANDS[name], arguments[1:])
        terminal = Terminal(parser.flag_for)
        with terminal.showing_warnings():
            importlib.import_module(f"refscore.cli.commands.{name}").run(parser, terminal)
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:
        raise
    except (RefscoreError, OSError, MemoryError) as error:  # Anything else is a bug, and shows as one.
        terminal.say("Error", error)
        return 1
    return 0


def _command(words: Sequence[str]) -> str:
    listed = "".join(f"\n  {name:11}{summary}" for name, summary in _COMMANDS.items())
    about = f"The official scorers' numbers, from files to a table.\n\ncommands:{listed}"
    parser = Parser("refscore", about, words)
    parser.usage = "refscore COMMAND [flags]"
    parser.add_argument("--version", action="version", version=f"refscore {__version__}")
    named = parser.read().files
    if not named:
        parser.exit(2, parser.format_help())
    if named[0] not in _COMMANDS:
        parser.error(unknown_name("command", named[0], _COMMANDS))
    return str(named[0])
