"""A stand-in for pycocoevalcap that needs no Java.

Call `install()`, run a script with `python -m refscore.coco`, or write `refscore.coco` for `pycocoevalcap`:

>>> from refscore.coco.rouge.rouge import Rouge
>>> score, scores = Rouge().compute_score({7: ["a dog runs"]}, {7: ["a dog runs"]})
>>> float(score)
1.0
"""

from refscore.integrations.coco.accumulators import CiderScorer
from refscore.integrations.coco.cider import Cider, CiderD
from refscore.integrations.coco.evaluation import COCOEvalCap
from refscore.integrations.coco.imports import CAPTION_MODULES, install, register
from refscore.integrations.coco.scorers import Bleu, Meteor, Rouge, Spice
from refscore.integrations.coco.tokenizer import PTBTokenizer

__all__ = [
    "Bleu",
    "COCOEvalCap",
    "Cider",
    "CiderD",
    "CiderScorer",
    "Meteor",
    "PTBTokenizer",
    "Rouge",
    "Spice",
    "install",
]

# Python imports this package before any of its modules, and then finds them registered.
register(__name__, CAPTION_MODULES)
