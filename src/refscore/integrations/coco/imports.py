"""The module paths of pycocoevalcap and its forks, and making them resolve to refscore."""

import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path

from refscore.integrations.coco.accumulators import BleuScorer, CiderScorer
from refscore.integrations.coco.cider import Cider, CiderD, PlainCider
from refscore.integrations.coco.evaluation import COCOEvalCap
from refscore.integrations.coco.scorers import Bleu, Meteor, Rouge, Spice
from refscore.integrations.coco.tokenizer import PTBTokenizer

#: What scripts import from each module.
Modules = Mapping[str, Mapping[str, type]]


def _named(*classes: type) -> dict[str, type]:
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
        "ciderD.ciderD_scorer": _named(CiderScorer),
    },
}
_STAND_INS = str(Path(__file__).with_name("stand_ins"))


def install() -> None:
    """From now on, make `import pycocoevalcap` and `import pyciderevalcap` give refscore's classes."""
    elsewhere = [folder for folder in sys.path if folder != _STAND_INS]
    for package, modules in _PACKAGES.items():
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]
        spec = ModuleSpec(package, None, is_package=True)
        # An installed copy still supplies METEOR's files, and a fork's further metrics.
        if (real := PathFinder.find_spec(package, elsewhere)) and real.submodule_search_locations:
            spec.submodule_search_locations = list(real.submodule_search_locations)
        sys.modules[package] = module_from_spec(spec)
        register(package, modules)
    # A spawned child, such as a data loader's worker, inherits the path and not the modules.
    sys.path[:] = [_STAND_INS, *elsewhere]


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
