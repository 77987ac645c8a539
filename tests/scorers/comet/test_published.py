"""Scores that others have published, with Unbabel's own weights.

These download gigabytes, so they run only for the models named in REFSCORE_TEST_COMET_MODELS, as in
`REFSCORE_TEST_COMET_MODELS=Unbabel/wmt22-comet-da,Unbabel/XCOMET-XL`. XCOMET-XL is gated and needs HF_TOKEN.
"""

import os

import pytest

from refscore import CometScorer
from tests.support import rows

pytestmark = pytest.mark.optional


def published(model):
    if model not in os.environ.get("REFSCORE_TEST_COMET_MODELS", "").split(","):
        pytest.skip(f"needs the weights of {model}; name it in REFSCORE_TEST_COMET_MODELS")
    return CometScorer(model=model)


def test_the_example_of_evaluates_module():
    result = published("Unbabel/wmt22-comet-da").score(
        ["The fire could be stopped", "Schools and kindergartens were open"],
        ["They were able to control the fire.", "Schools and kindergartens opened"],
        ["Dem Feuer konnte Einhalt geboten werden", "Schulen und Kindergärten wurden eröffnet."],
    )
    assert [round(score, 3) for score in result.scores] == [0.839, 0.972]


def test_an_empty_and_an_untranslated_output():
    source = "Tom forgot to lock the door."
    result = published("Unbabel/wmt22-comet-da").score(
        ["", source], ["Том забыл запереть дверь."] * 2, [source] * 2
    )
    assert result.scores == pytest.approx([0.347070, 0.614086], abs=1e-5)


def test_a_wmt23_system():
    scorer, data = published("Unbabel/wmt22-comet-da"), rows("wmt23_en-de")
    result = scorer.score(
        [row["predictions"]["ONLINE-W"] for row in data],
        [row["references"] for row in data],
        [row["source"] for row in data],
    )
    assert round(100 * result.score, 1) == 85.5


def test_the_xcomet_example_of_comets_readme():
    result = published("Unbabel/XCOMET-XL").score(
        ["Can I receive my food in 10 to 15 minutes?", "Can you send it for 10 to 15 minutes?"],
        ["Can it be delivered between 10 to 15 minutes?"] * 2,
        ["10 到 15 分钟可以送到吗", "Pode ser entregue dentro de 10 a 15 minutos?"],
    )
    assert result.scores == pytest.approx([0.98221, 0.95999], abs=2e-5)
    spans = [span for row in result.to_dict(details=True)["comet_error_spans"] for span in row]
    assert [(span["severity"], span["start"], span["end"]) for span in spans] == [
        ("minor", 13, 21),
        ("minor", 3, 19),
    ]
    assert [span["confidence"] for span in spans] == pytest.approx([0.4161, 0.4000], abs=1e-4)
