"""What goes to standard error: progress, warnings and errors, as plain lines."""

import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from refscore.errors import RefscoreWarning
from refscore.report.printable import printable

if TYPE_CHECKING:
    from tqdm import tqdm

# The scorers' advice is worded for Python, as in: Pass lang='zh' or lang='ja'.
_KEYWORD = re.compile(r"""\b([Pp]ass|[Uu]se|or|then) ([a-z_]+)=(?:['"]([\w./-]+)['"]|(True|False))""")


def say(label: str, message: object) -> None:
    """Print a warning or an error."""
    lines = _KEYWORD.sub(_as_flag, str(message)).strip().split("\n")
    # At a terminal, first clear any progress bar from the line.
    start = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{start}{label}: " + "\n".join(map(printable, lines)), file=sys.stderr)


def _as_flag(found: re.Match[str]) -> str:
    verb, name, value = found[1], found[2], found[3] or found[4].lower()
    is_flag = name in ("lang", "tokenizer", "variant")
    return f"{verb} --{name} {value}" if is_flag else f"{verb} --option {name}={value}"


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each warning once, without Python's file name and source line."""
    shown = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            say("Warning", message)

    with warnings.catch_warnings():
        warnings.simplefilter("always", RefscoreWarning)
        warnings.showwarning = show
        yield


def progress(label: str, total: int | None = None, unit: str = "rows") -> "tqdm[Any]":
    """Return a bar that shows only at a terminal, and only once the work has lasted a second.

    It is tqdm's, as are those of the downloads and the models, so that they stack.
    """
    from tqdm import tqdm

    return tqdm(desc=label, total=total, unit=f" {unit}", delay=1, leave=False, disable=None)


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show the time spent on work that cannot tell how far it has come."""
    done = threading.Event()
    with progress(label) as bar:
        bar.bar_format = "{desc}: {elapsed}"

        def tick() -> None:
            while not done.wait(0.5):
                bar.update()

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
