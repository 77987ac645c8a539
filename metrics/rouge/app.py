"""The ROUGE demo. Run this file to serve it."""

from refscore.demo.page import launch
from refscore.demo.rouge import ROUGE

if __name__ == "__main__":
    launch([ROUGE], "metrics/rouge")
