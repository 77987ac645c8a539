"""Settings for the whole suite."""

import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from refscore._runtime.native.kernel import Kernel
from tests.support import NO_REAL_DATA, ROOT

os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
# No test may fetch Stanza's pretrained models by accident. Those of downloading name their own server.
os.environ["STANZA_RESOURCES_URL"] = "nowhere:"
# The workers already fill the cores, and torch's threads would spin while they wait for one.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
# Compiled kernels are named by their source, so tests that move the cache can still share them.
os.environ.setdefault("NUMBA_CACHE_DIR", os.path.expanduser("~/.cache"))
# Indexes that are slow to build are kept between runs, away from the user's own cache.
os.environ.setdefault("REFSCORE_CACHE", str(ROOT / ".tools" / "test-cache"))
_SCRATCH = tempfile.TemporaryDirectory(prefix="refscore-tests-")
os.environ["HF_MODULES_CACHE"] = os.path.join(_SCRATCH.name, "modules")
os.environ["HF_METRICS_CACHE"] = os.path.join(_SCRATCH.name, "metrics")

# Most inputs here are small, and would otherwise leave the compiled kernels untested.
Kernel.plain_steps = 0

# No deadline, because the first example compiles the kernels.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips, unless marked optional")
    parser.addoption(
        "--without-real-data", action="store_true", help="let --no-skips allow missing real data"
    )


def _may_skip(report, node):
    if not node.config.getoption("--no-skips") or node.get_closest_marker("optional"):
        return True
    return node.config.getoption("--without-real-data") and NO_REAL_DATA in report.longrepr[-1]


def _fail_if_skipped(report, node):
    if report.skipped and not _may_skip(report, node):
        report.outcome = "failed"
        report.longrepr = f"Skipped, which --no-skips forbids: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector)


def pytest_unconfigure():
    _SCRATCH.cleanup()
