"""Hatch's build hook: compiles the kernels into the wheel, so that the first run is as fast as any."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OBJECTS = "refscore/_runtime/native/objects"


class KernelHook(BuildHookInterface):
    """The wheel stays one for any platform: where its objects do not fit, kernels compile on first use."""

    def initialize(self, version, build_data):
        self._folder, source = TemporaryDirectory(), Path(self.root, "src")
        if version == "editable":
            folder = source / OBJECTS
            shutil.rmtree(folder, ignore_errors=True)
        else:
            folder = self._folder.name
            build_data["force_include"][folder] = OBJECTS
        # pip's isolated environment is on PYTHONPATH too.
        path = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, Path(self.root, "scripts", "build_kernels.py"), folder]
        if subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=False).returncode:
            self.app.display_warning("Some kernels were not compiled now, so they will be on first use.")

    def finalize(self, version, build_data, artifact_path):
        self._folder.cleanup()
