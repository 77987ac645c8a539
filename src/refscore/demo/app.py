"""Every metric's demo on one page. Each is defined in `metrics/<name>/app.py`."""

from importlib import import_module

from refscore.catalog import METRICS, metric_name
from refscore.demo.definition import Demo


def find_demo(name: str) -> Demo:
    """Return the named metric's demo."""
    found: Demo = import_module(f"refscore.metrics.{metric_name(name)}.app").DEMO
    return found


def serve(host: str = "127.0.0.1", port: int | None = None) -> None:
    """Serve the page until the process is interrupted. Models load on first use."""
    from refscore.demo.page import launch

    launch(list(map(find_demo, METRICS)), host=host, port=port)
