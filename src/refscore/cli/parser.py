"""Reading a command's flags and the names of its input files."""

import argparse
import difflib
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NoReturn

from refscore._runtime.messages import Option
from refscore.io.formats.records import SUFFIXES
from refscore.report.printable import printable

#: A flag with one of these placeholders takes all words up to the next flag. Input files may follow such a
#: list, so a word that matches the placeholder's pattern ends it. The name of a column or a system can look
#: like a file, as llama.cpp does, so there the file must also exist.
_LISTS = {
    "FILE...": "(?!)",
    "NAME...": r"^-$|[/\\]|^[^:]*\.",
    "COLUMN...": "^-$|/",
    "SYSTEM...": r"^-$|\.[A-Za-z]+$",
    "NAME=VALUE...": r"^(?![\w-][\w.:+-]*=)",
}


class Parser(argparse.ArgumentParser):
    """A command declares its flags, in groups, and then reads them. Other words are its `files`."""

    def __init__(self, name: str, summary: str, words: Sequence[str]) -> None:
        layout = partial(argparse.RawDescriptionHelpFormatter, max_help_position=32)
        super().__init__(name, f"{name} [flags]", summary, formatter_class=layout, allow_abbrev=False)
        self._words = list(words)
        self._flags: dict[str, argparse.Action] = {}
        self._takes_files = name == "refscore"

    def files(self, placeholder: str, help: str, example: str) -> None:
        """Say that the command takes words beside its flags, and what they are."""
        self._takes_files = True
        self.usage = f"{self.prog} {placeholder} [flags]"
        self.description = f"{self.description}\n\n  {self.prog} {example}\n\n{help}"

    def group(self, title: str) -> Callable[..., None]:
        """Return a function that adds a flag under this heading. One with no placeholder is a switch."""
        group = self.add_argument_group(title)

        def add(names: str, placeholder: str | None, help: str, **more: Any) -> None:
            several = {"action": "append", "default": []} if placeholder in _LISTS else {}
            kind = {"metavar": placeholder, **several} if placeholder else {"action": "store_true"}
            action = group.add_argument(*names.split(), help=help, **{**kind, **more})
            self._flags |= dict.fromkeys(action.option_strings, action)

        return add

    def read(self) -> argparse.Namespace:
        """Return the flags. Words after -- are files, whatever they look like."""
        end = self._words.index("--") if "--" in self._words else len(self._words)
        flags, others = self.parse_known_args(list(self._one_value_each(self._words[:end])))
        for word in others:
            if _is_flag(word) or not self._takes_files:
                name, _, value = word.lstrip("-").replace("-", "_").partition("=")
                if "--option" in self._flags and (kind := _option_type(name)):
                    value = value or ("true" if kind in (bool, bool | None) else "...")
                    self.error(f"Unexpected {word}. A metric's option is written --option {name}={value}.")
                nearest = difflib.get_close_matches(word.partition("=")[0], self._flags, n=1)
                self.error(f"Unexpected {word}." + "".join(f" Did you mean {name}?" for name in nearest))
        flags.files = others + self._words[end + 1 :]
        return flags

    def flag_for(self, option: Option) -> str:
        """Return what a user of this command would type for an option."""
        values = option.value if isinstance(option.value, list | tuple) else [option.value]
        words = [
            str(each).lower() if each is None or isinstance(each, bool) else str(each) for each in values
        ]
        for action in self._flags.values():
            if action.dest == option.name:
                is_bare = option.value is ... or action.nargs == 0
                return " ".join([action.option_strings[0], *([] if is_bare else map(shlex.quote, words))])
        elsewhere = "" if "--option" in self._flags else "refscore score "
        return f"{elsewhere}--option {option.name}={'...' if option.value is ... else ','.join(words)}"

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {printable(message)}\nSee {self.prog} --help.\n")

    def _one_value_each(self, words: Sequence[str]) -> Iterator[str]:
        """Turn `-m bleu rouge a.csv` into `-m bleu -m rouge a.csv`."""
        flag, kind, previous = "", "", ""
        has_files = bool(words and not _is_flag(words[0])) or bool(
            {"--", "-p", "--predictions"} & {*self._words}
        )
        for word in words:
            if _is_flag(word):
                flag = word.partition("=")[0]
                kind = str(self._flags[flag].metavar) if flag in self._flags else ""
            elif kind in _LISTS and previous != flag:
                is_free = kind in ("COLUMN...", "SYSTEM...")
                is_file = is_free and (word == "-" or word.lower().endswith(SUFFIXES))
                is_name = is_free and (has_files or os.path.isdir(word) or not os.path.exists(word))
                if is_file or (re.search(_LISTS[kind], word) and not is_name):
                    kind = ""
                else:
                    yield flag
            yield word
            previous = word


def _option_type(name: str) -> object:
    """Return the type of any metric's option of this name, or None."""
    from refscore.catalog import METRICS, scorer_class  # It imports NumPy, which --version need not wait for.

    return next(filter(None, (scorer_class(each).option_types().get(name) for each in METRICS)), None)


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"
