"""What goes to standard error: progress, warnings and errors, as plain lines."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from refscore._runtime.errors import RefscoreWarning, WordedException
from refscore._runtime.messages import Option, Place
from refscore.report.printable import printable


class Files(Protocol):
    """Rows that know which line of which file they came from."""

    def locate(self, place: Place) -> str | None: ...
    def naming_lines(self) -> AbstractContextManager[None]: ...


class Terminal:
    """Prints messages, with options written as flags and rows as the lines of files."""

    def __init__(self, flag_for: Callable[[Option], str]) -> None:
        self._flag_for = flag_for
        self._files: Files | None = None
        #: The warnings that have been shown.
        self.warnings: list[str] = []
        #: What the progress line says.
        self.status = ""
        #: The language that messages are about, while one of several is being worked on.
        self.language: str | None = None

    def say(self, label: str, message: object) -> None:
        """Print a warning or an error."""
        # At a terminal, first clear any progress bar from the line.
        start = "\r\x1b[K" if sys.stderr.isatty() else ""
        lines = self._worded(message).strip().split("\n")
        print(f"{start}{label}: " + "\n  ".join(map(printable, lines)), file=sys.stderr)

    @contextmanager
    def showing_warnings(self) -> Iterator[None]:
        """Show each warning once, without Python's file name and source line."""

        def show(message: Warning | str, *_: object, **__: object) -> None:
            if (text := self._worded(message)) not in self.warnings:
                self.warnings.append(text)
                self.say("Warning", text)

        with warnings.catch_warnings():
            warnings.simplefilter("always", RefscoreWarning)
            warnings.showwarning = show
            yield

    @contextmanager
    def working_on(self, files: Files, status: str) -> Iterator[None]:
        """Name these files' lines in messages, and show `status` once the work has lasted a second."""
        self._files, self.status = files, status
        done = threading.Event()
        ticker = threading.Thread(target=self._tick, args=[done], daemon=True)
        ticker.start()
        try:
            with files.naming_lines():
                yield
        finally:
            done.set()
            ticker.join()

    def _tick(self, done: threading.Event) -> None:
        if sys.stderr.isatty() and not done.wait(1):
            from tqdm import tqdm  # Downloads and models have its bars too, so they stack.

            with tqdm(desc=self.status, bar_format="{desc} [{elapsed}]", leave=False) as bar:
                while not done.wait(0.5):
                    bar.set_description_str(self.status)

    def _worded(self, message: object) -> str:
        if isinstance(message, WordedException):
            return f"In {self.language}: " * bool(self.language) + message.worded(self._wording)
        return str(message) or type(message).__name__

    def _wording(self, part: Option | Place) -> str:
        if isinstance(part, Option):
            return self._flag_for(part)
        return (None if self._files is None else self._files.locate(part)) or str(part)
