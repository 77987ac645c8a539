"""The `refscore` process: its streams, and how it stops when it is told to."""

import gc
import io
import os
import signal
import sys
from typing import Any, NoReturn

_REPEAT_SECONDS = 0.5
# Imports and rows make many objects and few cycles. Looking for those by default takes a fifth of a run.
_OBJECTS_PER_COLLECTION = 100_000


class _Stopping:
    """Turns Ctrl-C and SIGTERM into a KeyboardInterrupt, so that unfinished files get removed."""

    def __init__(self) -> None:
        self.signal: int | None = None
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, _frame: Any) -> NoReturn:
        if self.signal is None:
            self.signal = number
            # A callback of the compiler or a finaliser can swallow the exception, so it is raised again.
            sys.unraisablehook = lambda _: None
            sys.stderr = io.StringIO()
            if hasattr(signal, "setitimer"):
                signal.signal(signal.SIGALRM, self._interrupt)
                signal.setitimer(signal.ITIMER_REAL, _REPEAT_SECONDS, _REPEAT_SECONDS)
        raise KeyboardInterrupt


def main() -> NoReturn:
    """Run the command that the process was started with."""
    stopping = _Stopping()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # What is piped on is UTF-8 whatever the locale. A terminal gets what it can show.
            sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
        from refscore.cli.app import run

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # Whatever was reading, such as `head`, has had enough.
        os._exit(1)
    finally:
        if stopping.signal is not None:
            # Whatever was raised came of the interruption. A normal exit would wait for busy threads.
            os.write(2, b"\nInterrupted.\n")
            os._exit(128 + stopping.signal)
    gc.freeze()  # Spares the interpreter a last collection over all objects.
    sys.exit(status)
