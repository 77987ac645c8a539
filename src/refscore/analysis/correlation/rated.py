"""The former home of `correlate_outputs`."""

from refscore.analysis.correlation.correlate import correlate_outputs

__all__ = ["correlate_outputs"]
