"""Running the scripts, and a Python that has the third-party packages and not refscore."""

import os
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from refscore.catalog import ALIASES, METRICS
from tests.hub.stand_in import TOKEN
from tests.support import ROOT

NAMES = sorted([*METRICS, *ALIASES])


def run_script(name, *arguments, env=None, root=ROOT):
    command = [sys.executable, root / "scripts" / name, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def environment(folder, hub=None, **variables):
    """Return variables under which nothing of the user's is read or written, and the only Hub is `hub`."""
    left_out = ("HF_", "NUMBA_", "PYTHONPATH", "REFSCORE_DEMO_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    own = {"HF_HOME": str(folder / "hf"), "HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}
    own["HF_HUB_DISABLE_XET"] = "1"
    if hub:  # Stanza's index has a host of its own.
        own["STANZA_RESOURCES_URL"] = hub.url
    own |= {"HF_ENDPOINT": hub.url, "HF_TOKEN": TOKEN} if hub else {"HF_HUB_OFFLINE": "1"}
    return kept | own | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"} | variables


def python_without(folder, *packages):
    """Make a virtual environment of links to this one's packages, less refscore and those named."""
    venv.create(folder, symlinks=True)
    target = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for source in filter(Path.is_dir, map(Path, site.getsitepackages())):
        for entry in source.iterdir():
            is_left_out = "refscore" in entry.name or entry.name.partition("-")[0] in packages
            if not is_left_out and not (target / entry.name).exists():
                (target / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def model_options(name, folder):
    """Return the options under which a metric needs no download, or skip if it lacks a library."""
    if name == "comet":
        pytest.importorskip("transformers")
        pytest.importorskip("torch")
        from tests.tiny_comet import build

        return {"model": str(build(folder / "xcomet", "xcomet"))}
    if name == "bertscore":
        pytest.importorskip("transformers")
        from tests.tiny_bert import options

        return options(folder / "bert")
    return {}
