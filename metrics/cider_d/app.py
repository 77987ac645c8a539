"""The CIDEr-D demo. Run this file to serve it."""

from refscore.demo.cider_d import CIDER_D
from refscore.demo.page import launch

if __name__ == "__main__":
    launch([CIDER_D], "metrics/cider_d")
