"""Made-up rows, the metrics to score them with, and the scores that one process gives."""

import importlib.util
import math
import random

import pytest

from refscore.catalog import make_scorers
from tests.support import close

COUNTED = ["bleu", "rouge", "meteor", "cider_d"]
ROWS = 23


def _caption(chance):
    parts = [
        "a,the,one",
        "red,small,old",
        "dog,cat,man,horse",
        "sits on,runs past,holds",
        "a mat,the car,a kite",
    ]
    return " ".join(chance.choice(part.split(",")) for part in parts).capitalize() + "."


_CHANCE = random.Random(0)
PREDICTIONS = [_caption(_CHANCE) for _ in range(ROWS)]
REFERENCES = [[_caption(_CHANCE) for _ in range(1 + row % 3)] for row in range(ROWS)]
SOURCES = [f"Satz Nummer {row}." for row in range(ROWS)]


def take(rows):
    """Return the predictions, references and sources of these rows."""
    return [[column[row] for row in rows] for column in (PREDICTIONS, REFERENCES, SOURCES)]


def require_models():
    for module in ("torch", "transformers", "spacy", "en_core_web_sm"):
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"needs {module}")


def model_metrics(comet_folder):
    return {
        "spice": {"parser": "spacy", "model": "en_core_web_sm", "cache": False, "progress_bar": False},
        "comet": {"model": str(comet_folder)},
    }


def alone(metrics, rows=range(ROWS), details=True):
    return {
        key: value
        for scorer in make_scorers(metrics)
        for key, value in scorer.score(*take(rows)).to_dict(details).items()
    }


def assert_same(report, expected):
    assert report.keys() == expected.keys()
    for key, value in expected.items():
        if key == "cider_d_signature":
            assert report[key].split("|idf:")[0] == value.split("|idf:")[0]
        elif key in ("comet", "mean_score", "scores", "comet_scores"):  # float32, in other batches
            assert report[key] == pytest.approx(value, abs=1e-5), key
        elif isinstance(value, float) and math.isnan(value):
            assert math.isnan(report[key]), key
        elif isinstance(value[0] if isinstance(value, list) else value, float):
            assert report[key] == close(value), key
        else:
            assert report[key] == value, key
