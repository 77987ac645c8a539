"""Hatch's build hook: compiles the kernels into the wheel, so that the first run is as fast as any."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILD = "import pathlib, sys; from refscore.native.build import *; build_kernels(pathlib.Path(sys.argv[1]))"


class KernelHook(BuildHookInterface):
    """The wheel stays one for any platform: where its objects do not fit, kernels compile on first use."""

    def initialize(self, version, build_data):
        self._folder = TemporaryDirectory()
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_BOUNDSCHECK"}
        command = [sys.executable, "-c", BUILD, self._folder.name]
        if subprocess.run(command, cwd=Path(self.root, "src"), env=environment, check=False).returncode:
            self.app.display_warning("Some kernels were not compiled now, so they will be on first use.")
        # An editable install finds the same objects in the cache, where compiling has put them.
        if version != "editable":
            build_data["force_include"][self._folder.name] = "refscore/native/prebuilt"

    def finalize(self, version, build_data, artifact_path):
        self._folder.cleanup()
