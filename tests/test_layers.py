"""Imports point one way."""

import ast

from tests.support import ROOT

PACKAGE = ROOT / "src" / "refscore"
LAYERS = ["text", "scorers", "analysis", "io", "report", "integrations", "demo", "cli"]


def test_no_layer_imports_a_later_one():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {node.module}"
        for level, layer in enumerate(LAYERS)
        for path in (PACKAGE / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom)
        and (node.module or "").startswith(tuple(f"refscore.{later}." for later in LAYERS[level + 1 :]))
    ]
    assert backwards == []


def test_every_public_name_exists():
    import refscore

    assert all(getattr(refscore, name) for name in refscore.__all__)
