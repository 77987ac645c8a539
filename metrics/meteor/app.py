"""The METEOR demo. Run this file to serve it."""

from refscore.demo.meteor import METEOR
from refscore.demo.page import launch

if __name__ == "__main__":
    launch([METEOR], "metrics/meteor")
