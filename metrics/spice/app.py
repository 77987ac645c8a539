"""The SPICE demo. Run this file to serve it."""

from refscore.demo.page import launch
from refscore.demo.spice import SPICE

if __name__ == "__main__":
    launch([SPICE], "metrics/spice")
