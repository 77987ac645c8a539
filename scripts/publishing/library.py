"""Packing the package into the two files that lie beside a Space's script.

The first starts with unpack.py and holds what scoring needs. The second adds what only the demo page needs,
and `evaluate.load` does not fetch it.
"""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from publishing.checkout import BuildError, read
from publishing.sources import data_files, data_named_in, needed_by, text_files

FILE = "refscore_library.py"
PAGE_FILE = "refscore_page.py"

_UNPACK = Path(__file__).with_name("unpack.py")
_PAGE_START = '''\
"""The files that the demo page needs in addition to those in refscore_library.py."""

from refscore_library import DATA, TEXT, unpack
'''


@cache
def package_name() -> str:
    """Return the name of the unpacked package. All Spaces of a release share it, and any change alters it."""
    digest = hashlib.sha256(repr([read(_UNPACK), text_files()]).encode())
    for path in data_files():
        digest.update(path.read_bytes())
    return f"refscore_{digest.hexdigest()[:12]}"


def library(metric: str) -> dict[str, str]:
    """Return the file that a metric's script imports, and the licences of its data, by file name."""
    start = read(_UNPACK).replace('"refscore_"', f'"{package_name()}"')
    code = _for_scoring(metric)
    return _packed(FILE, start, code, data_named_in(code))


def page_library(metric: str) -> dict[str, str]:
    """Return the file that a metric's app.py imports, and the licences of its data, by file name."""
    scoring, page = _for_scoring(metric), needed_by(f"metrics/{metric}/app.py")
    code = {name: text for name, text in page.items() if name not in scoring}
    data = [path for path in data_named_in(page) if path not in data_named_in(scoring)]
    return _packed(PAGE_FILE, _PAGE_START, code, data)


def _for_scoring(metric: str) -> dict[str, str]:
    return needed_by(f"metrics/{metric}/{metric}.py")


def _packed(file: str, start: str, code: dict[str, str], data: list[Path]) -> dict[str, str]:
    licences = dict(map(_licence, data))
    parts = [start, *(f'TEXT["{name}"] = {_literal(text)}\n' for name, text in code.items())]
    # The file is fetched alone, so it holds the licences too.
    parts += [re.sub(r"(?m)^(?=.)", "# ", text) for text in licences.values()]
    for path in data:
        # Long lines, because evaluate passes over each line of this file at every load.
        lines = re.findall(".{1,1000}", base64.b64encode(path.read_bytes()).decode())
        parts.append(f'DATA["data/{path.name}"] = """\n' + "\n".join(lines) + '\n"""\n')
    return {**licences, file: "\n\n".join(parts)}


def _licence(data: Path) -> tuple[str, str]:
    """Return the name and text of a data file's licence. That of wordnet-3.0.npz is WORDNET-LICENSE."""
    path = data.with_name(f"{re.split('[-_.]', data.name)[0].upper()}-LICENSE")
    if not path.is_file():
        raise BuildError(f"The data file {data.name} cannot be published without its licence, {path}.")
    return path.name, read(path)


def _literal(text: str) -> str:
    """Return a string literal that reads like the text itself."""
    if "'''" not in text and text.endswith("\n"):
        return f"r'''{text}'''"
    return "'''" + text.replace("\\", "\\\\").replace("'", "\\'") + "'''"
