"""Finding the files of the package that a Space needs."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from publishing.checkout import METRICS, PACKAGE, ROOT, read

_TEXT_SUFFIXES = (".py", ".css", ".js", ".html")


@cache
def text_files() -> dict[str, str]:
    """Return the package's code by path, laid out as in a wheel."""
    paths = {path.relative_to(PACKAGE): path for path in PACKAGE.rglob("*")}
    paths |= {path.relative_to(ROOT): path for name in METRICS for path in ROOT.glob(f"metrics/{name}/**/*")}
    return {name.as_posix(): read(paths[name]) for name in sorted(paths) if name.suffix in _TEXT_SUFFIXES}


def data_files() -> list[Path]:
    """Return the package's binary files, such as WordNet."""
    paths = (path for path in (PACKAGE / "data").glob("[!.]*") if path.is_file())
    return sorted(path for path in paths if path.suffix not in ("", *_TEXT_SUFFIXES))


def needed_by(script: str) -> dict[str, str]:
    """Return a script and every text file that running it may need.

    The package's own `__init__.py` is left out. It only offers users the names of everything else.
    """
    needed: set[str] = set()
    waiting = [script]
    while waiting:
        name = waiting.pop()
        if name not in needed and name in text_files():
            needed.add(name)
            waiting += _used_by(name)
    return {name: text for name, text in text_files().items() if name in needed}


def data_named_in(files: dict[str, str]) -> list[Path]:
    """Return the data files whose names appear in these text files."""
    return [path for path in data_files() if any(path.name in text for text in files.values())]


@cache
def _used_by(name: str) -> list[str]:
    """Return the paths of the files that a module may import or read. Not all of them exist."""
    path, code = PurePosixPath(name), text_files()[name]
    if path.suffix != ".py":
        return []
    packages = [f"{folder}/__init__.py" for folder in path.parents[:-1]]
    modules = [module.replace(".", "/") for module in _imports(ast.parse(code))]
    imported = [module + ending for module in modules for ending in (".py", "/__init__.py")]
    styles = [other for other in text_files() if not other.endswith(".py") and other.split("/")[-1] in code]
    return [*packages, *imported, *styles]


def _imports(node: ast.AST) -> Iterator[str]:
    """Yield what code imports from the package, also inside functions, but not for type checkers alone."""
    if isinstance(node, ast.ImportFrom):
        package, _, module = (node.module or "").partition(".")
        if package == "refscore" and module:
            yield from [module, *(f"{module}.{alias.name}" for alias in node.names)]
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imports(child)
