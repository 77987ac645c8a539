"""The package as a user gets it: built into a wheel, and installed by pip."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Process, run_process


class Installation:
    """Runs Python with the installed package in place of the checkout's, and a kernel cache of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        run_process(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        (wheel,) = folder.glob("*.whl")
        flags = ("--quiet", "--no-deps", "--no-index", "--root-user-action=ignore")
        run_process(sys.executable, "-m", "pip", "install", *flags, "--target", folder / "installed", wheel)
        self._copy_installation()

    def run(self, *arguments: str | Path) -> Process:
        """Run it as the last run left it."""
        environment = {"PYTHONPATH": str(self._copy), "NUMBA_CACHE_DIR": str(self._copy / "cache")}
        return run_process(sys.executable, *arguments, environment=environment)

    def run_first(self, *arguments: str | Path) -> Process:
        """Run it as pip left it."""
        self._copy_installation()
        return self.run(*arguments)

    def run_bare(self, *arguments: str | Path) -> Process:
        """Run it without the wheel's machine code, as on another platform or from the Hub."""
        self._copy_installation()
        shutil.rmtree(self._copy / "refscore" / "_runtime" / "native" / "objects")
        return self.run(*arguments)

    def _copy_installation(self) -> None:
        self._copy = Path(tempfile.mkdtemp(dir=self._folder))
        shutil.copytree(self._folder / "installed", self._copy, dirs_exist_ok=True)
