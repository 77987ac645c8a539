"""The COMET demo. Run this file to serve it."""

from refscore.demo.comet import COMET
from refscore.demo.page import launch

if __name__ == "__main__":
    launch([COMET], "metrics/comet")
