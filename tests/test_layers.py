"""Imports point one way, from the front ends towards `_runtime`, and never go round in a circle.

An import counts wherever it stands, also inside a function or under `TYPE_CHECKING`.
"""

import ast
from functools import cache
from graphlib import CycleError, TopologicalSorter

from tests.support import ROOT

#: The package's folders and top-level files. Each may import those before it.
LAYERS = [
    "version",
    "data",
    "_runtime",
    "text",
    "core",
    "neural",
    "scorers",
    "catalog",
    "suites",
    "analysis",
    "io",
    "report",
    "integrations",
    "demo",
    "metrics",
    "cli",
    # These only pass names on to users.
    "coco",
    "distributed",
    "__init__",
    "__main__",
]


def layer(module):
    return f"{module}.__init__".split(".")[1]


def names_imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@cache
def imports():
    """Return, for each module of the package, the package's modules that it imports."""
    paths = {
        ".".join(["refscore", *path.relative_to(base).with_suffix("").parts]).removesuffix(".__init__"): path
        for base, pattern in [(ROOT / "src" / "refscore", "**/*.py"), (ROOT, "metrics/*/*.py")]
        for path in base.glob(pattern)
    }
    return {
        module: {name if name in paths else name.rpartition(".")[0] for name in names_imported(path)}
        & paths.keys()
        for module, path in sorted(paths.items())
    }


def circles(graph):
    """Return circles of imports until, without the last import of each, none is left."""
    graph, found = {module: set(others) for module, others in graph.items()}, []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            found.append(" -> ".join(circle))
            graph[circle[-2]].remove(circle[-1])
        else:
            return found


def test_every_module_belongs_to_a_layer():
    assert {layer(module) for module in imports()} == set(LAYERS)


def test_a_layer_imports_only_those_before_it():
    wrong = [
        f"{module} imports {other}"
        for module, others in imports().items()
        for other in sorted(others)
        if LAYERS.index(layer(other)) > LAYERS.index(layer(module))
    ]
    assert not wrong, "\n".join(wrong)


def test_no_imports_go_round_in_a_circle():
    found = circles(imports())
    assert not found, "\n".join(found)


def test_a_circle_is_found():
    assert circles({"a": {"b"}, "b": {"c"}, "c": {"a"}, "d": {"a"}}) == ["a -> b -> c -> a"]


def test_every_public_name_exists():
    import refscore

    assert all(getattr(refscore, name) for name in refscore.__all__)
