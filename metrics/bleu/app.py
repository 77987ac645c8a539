"""The BLEU demo. Run this file to serve it."""

from refscore.demo.bleu import BLEU
from refscore.demo.page import launch

if __name__ == "__main__":
    launch([BLEU], "metrics/bleu")
