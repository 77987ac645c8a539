"""The module paths of pycocoevalcap and its forks, and making them resolve to refscore."""

import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from refscore.integrations.coco.accumulators import BleuScorer, CiderScorer
from refscore.integrations.coco.cider import Cider, CiderD, PlainCider
from refscore.integrations.coco.evaluation import COCOEvalCap
from refscore.integrations.coco.scorers import Bleu, Meteor, Rouge, Spice
from refscore.integrations.coco.tokenizer import PTBTokenizer

#: What scripts import from each module.
Modules = Mapping[str, Mapping[str, Callable[..., Any]]]


def _named(*classes: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return {each.__name__: each for each in classes}


CAPTION_MODULES: Modules = {
    "eval": _named(COCOEvalCap, PTBTokenizer, Bleu, Meteor, Rouge, Cider, Spice),
    "bleu.bleu": _named(Bleu, BleuScorer),
    "bleu.bleu_scorer": _named(BleuScorer),
    "cider.cider": _named(Cider, CiderScorer),
    "cider.cider_scorer": _named(CiderScorer),
    "ciderD.ciderD": _named(CiderD),
    "meteor.meteor": _named(Meteor),
    "rouge.rouge": _named(Rouge),
    "spice.spice": _named(Spice),
    "tokenizer.ptbtokenizer": _named(PTBTokenizer),
}
_PACKAGES: Mapping[str, Modules] = {
    "pycocoevalcap": CAPTION_MODULES,
    # Self-critical training's package, whose Cider is the paper's, without the D.
    "pyciderevalcap": {
        "cider.cider": {"Cider": PlainCider},
        "ciderD.ciderD": _named(CiderD),
    },
}
_STAND_INS = str(Path(__file__).with_name("stand_ins"))


class _RealFolders:
    """A real copy still supplies METEOR's files, and a fork's further metrics.

    It is looked for at each use, because a script adds its own copy to the path after `install`.
    """

    def __init__(self, package: str) -> None:
        self._package = package

    def __iter__(self) -> Iterator[str]:
        real = PathFinder.find_spec(self._package, [folder for folder in sys.path if folder != _STAND_INS])
        return iter((real and real.submodule_search_locations) or ())

    def __getitem__(self, at: int) -> str:
        return list(self)[at]


def install() -> None:
    """From now on, make `import pycocoevalcap` and `import pyciderevalcap` give refscore's classes."""
    for package, modules in _PACKAGES.items():
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = _RealFolders(package)  # type: ignore[assignment]
        sys.modules[package] = module_from_spec(spec)
        register(package, modules)
    # A spawned child, such as a data loader's worker, inherits the path and not the modules.
    sys.path[:] = [_STAND_INS, *(folder for folder in sys.path if folder != _STAND_INS)]


def register(package: str, modules: Modules) -> None:
    """Create the modules under a package that has been imported."""
    for path, classes in modules.items():
        parent = sys.modules[package]
        # Folders get the classes too, as in the forks' `from pycocoevalcap.meteor import Meteor`.
        for name in path.split("."):
            spec = ModuleSpec(f"{parent.__name__}.{name}", None, is_package=True)
            module = sys.modules.setdefault(spec.name, module_from_spec(spec))
            vars(module).update(classes)
            setattr(parent, name, module)
            parent = module
