"""Run a script or a module with `import pycocoevalcap` resolving to refscore."""

import os
import runpy
import sys

from refscore.integrations.coco.imports import install

_USAGE = "Usage: python -m refscore.coco (SCRIPT | -m MODULE) [ARGUMENT ...]"


def main(arguments: list[str]) -> None:
    """Run the program as Python itself would."""
    is_module = arguments[:1] == ["-m"]
    sys.argv = arguments[is_module:]
    if not sys.argv or sys.argv[0].startswith("-"):
        print(_USAGE)
        sys.exit(0 if arguments in (["-h"], ["--help"]) else 2)
    if not is_module:
        if not os.path.exists(sys.argv[0]):
            sys.exit(f"Error: There is no script {sys.argv[0]!r}.")
        if not getattr(sys.flags, "safe_path", False):
            sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
    install()
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1:])
