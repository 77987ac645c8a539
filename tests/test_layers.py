"""Imports point one way: cli and demo -> integrations, report and io -> analysis -> scorers -> text."""

import ast

from tests.support import ROOT

PACKAGE = ROOT / "src" / "refscore"
#: A layer may import those of the levels before its own, and none beside it.
LEVELS = [["text"], ["scorers"], ["analysis"], ["integrations", "report", "io"], ["cli", "demo"]]
LEVEL = {layer: level for level, layers in enumerate(LEVELS) for layer in layers}
#: What every layer may use, and public paths that only pass names on.
BENEATH, ENTRANCES = {"data", "native"}, {"coco", "metrics"}
#: `refscore demo` starts the demo's server.
BESIDE = {("cli", "refscore.demo.app")}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module or ""
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_a_layer_imports_only_those_below_it():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {module}"
        for layer, level in LEVEL.items()
        for path in (PACKAGE / layer).rglob("*.py")
        for module in imports(path)
        for other in LEVEL
        if f"{module}.".startswith(f"refscore.{other}.")
        and other != layer
        and LEVEL[other] >= level
        and (layer, module) not in BESIDE
    ]
    assert wrong == []


def test_every_folder_of_code_is_a_layer():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert folders - BENEATH - ENTRANCES == LEVEL.keys()


def test_every_public_name_exists():
    import refscore

    assert all(getattr(refscore, name) for name in refscore.__all__)
