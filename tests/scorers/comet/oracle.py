"""Running unbabel-comet in its own environment, and comparing our results with its."""

import json
import os
import subprocess

import pytest

from tests.support import ROOT

TOLERANCE = 1e-5


def unbabel_python():
    python = os.environ.get("REFSCORE_UNBABEL_PYTHON")
    if not python:
        pytest.skip("needs REFSCORE_UNBABEL_PYTHON, the Python of an environment with the unbabel extra")
    return python


def run_jobs(jobs, folder):
    """Run {name: (function, arguments)} of second_environment.py in `folder`, and return results by name."""
    # That environment is installed without bytecode, and compiling it anew would be most of each run.
    settings = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": str(ROOT), "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [unbabel_python(), "-m", "tests.scorers.comet.second_environment"],
        input=json.dumps(jobs),
        cwd=folder,
        env={**os.environ, **settings},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return json.loads((folder / "results.json").read_text())


def as_columns(samples):
    """Turn unbabel-comet's samples into the arguments of `compute`."""
    names = {"mt": "predictions", "src": "sources", "ref": "references"}
    return {names[key]: [sample[key] for sample in samples] for key in names if key in samples[0]}


def assert_same(ours, theirs):
    """Scores and confidences must agree to the tolerance, and the rest of each error span exactly."""
    assert ours["scores"] == pytest.approx(theirs["scores"], abs=TOLERANCE, rel=0)
    expected = theirs["error_spans"] and [
        [{**span, "confidence": pytest.approx(span["confidence"], abs=TOLERANCE, rel=0)} for span in row]
        for row in theirs["error_spans"]
    ]
    assert ours.get("comet_error_spans") == expected
