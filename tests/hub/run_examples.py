"""Run each page's examples with only the packages that its install line brings, and print what fails.

Standard input has JSON: for each page, its packages and its examples.
"""

import contextlib
import doctest
import io
import json
import multiprocessing
import sys
import traceback
import warnings
from importlib import metadata

import evaluate
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import refscore

OWNERS = metadata.packages_distributions()


def installed_by(packages):
    """Return the names of these packages and of all that they depend on."""
    found, waiting = set(), [(name, "") for name in packages]
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            for need in map(Requirement, metadata.requires(each[0]) or ()):
                if not need.marker or need.marker.evaluate({"extra": each[1]}):
                    waiting += [(need.name, extra) for extra in ("", *need.extras)]
    return {canonicalize_name(name) for name, _ in found}


def failure(page):
    allowed = installed_by(page["packages"]) | {"refscore"}
    absent = {name for name, owners in OWNERS.items() if allowed.isdisjoint(map(canonicalize_name, owners))}
    absent -= {"__main__", *sys.stdlib_module_names}
    for name in [name for name in sys.modules if name.partition(".")[0] in absent]:
        del sys.modules[name]
    # Python takes a None for a module that is not installed.
    sys.modules.update(dict.fromkeys(absent))
    names = {}
    try:
        for code in page["examples"]:
            prompts = doctest.DocTestParser().get_examples(code)
            with contextlib.redirect_stdout(io.StringIO()):
                exec("".join(each.source for each in prompts) or code, names)
    except Exception:
        return traceback.format_exc()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # The package's modules have their kernels compiled, and test_loading.py holds them equal to the Spaces'.
    evaluate.load = lambda path, *variant, **options: refscore.load(path.split("/")[1], *variant, **options)
    pages = json.load(sys.stdin)
    # A process for each page, so that none finds what another has loaded.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        print(json.dumps(dict(zip(pages, pool.map(failure, pages.values(), 1), strict=True))))
