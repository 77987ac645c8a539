"""Packing the package into the one file that lies beside a Space's script. unpack.py is its first part."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from publishing.checkout import METRICS, PACKAGE, ROOT, BuildError, read

FILE = "refscore_library.py"

_TEXT_SUFFIXES = (".py", ".css", ".js", ".html")
_IMPORT = re.compile(r"^ *from refscore\.([\w.]+) import", re.MULTILINE)


@cache
def text_files() -> dict[str, str]:
    """Return the package's code, laid out as in a wheel, less the command line."""
    paths = {path.relative_to(PACKAGE): path for path in PACKAGE.rglob("*")}
    paths |= {path.relative_to(ROOT): path for name in METRICS for path in ROOT.glob(f"metrics/{name}/**/*")}
    names = sorted(name for name in paths if name.suffix in _TEXT_SUFFIXES and name.parts[0] != "cli")
    return {name.as_posix(): read(paths[name]) for name in names}


def _data_files() -> list[Path]:
    paths = (path for path in (PACKAGE / "data").glob("[!.]*") if path.is_file())
    return sorted(path for path in paths if path.suffix not in ("", *_TEXT_SUFFIXES))


def data_files(metric: str) -> list[Path]:
    """Return the data files that are named in the modules which a metric's script can come to import."""
    reached: dict[str, str] = {}
    waiting = [f"metrics/{metric}/{metric}.py"]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached[name] = text_files().get(name, "")
            waiting += [f"{module.replace('.', '/')}.py" for module in _IMPORT.findall(reached[name])]
    return [path for path in _data_files() if any(path.name in code for code in reached.values())]


def notices(metric: str) -> dict[str, str]:
    """Return the licences of a metric's data by file name. That of wordnet-3.0.npz is WORDNET-LICENSE."""
    found = {}
    for path in data_files(metric):
        notice = path.with_name(f"{re.split('[-_.]', path.name)[0].upper()}-LICENSE")
        if not notice.is_file():
            raise BuildError(f"The data file {path.name} cannot be published without its licence, {notice}.")
        found[notice.name] = read(notice)
    return found


@cache
def package_name() -> str:
    """Return the name of the unpacked package, which changes with any of its files."""
    digest = hashlib.sha256(repr([read(Path(__file__).with_name("unpack.py")), text_files()]).encode())
    for path in _data_files():
        digest.update(path.read_bytes())
    return f"refscore_{digest.hexdigest()[:12]}"


def library(metric: str) -> str:
    """Return the library of a metric's Space. It holds the data's licences, since it is fetched alone."""
    parts = [read(Path(__file__).with_name("unpack.py")).replace('"refscore_"', f'"{package_name()}"')]
    parts += [f'TEXT["{name}"] = {_literal(text)}\n' for name, text in text_files().items()]
    parts += [re.sub(r"(?m)^(?=.)", "# ", text) for text in notices(metric).values()]
    for path in data_files(metric):
        # Long lines, because evaluate passes over each line of this file at every load.
        lines = re.findall(".{1,1000}", base64.b64encode(path.read_bytes()).decode())
        parts.append(f'DATA["data/{path.name}"] = """\n' + "\n".join(lines) + '\n"""\n')
    return "\n\n".join(parts)


def _literal(text: str) -> str:
    """Return a string literal that reads like the text itself."""
    if "'''" not in text and text.endswith("\n"):
        return f"r'''{text}'''"
    return "'''" + text.replace("\\", "\\\\").replace("'", "\\'") + "'''"
