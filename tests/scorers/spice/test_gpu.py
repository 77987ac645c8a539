"""A GPU gives the CPU's scores."""

import pytest

from refscore import SpiceScorer
from refscore.scorers.spice.readers import shared_parser
from tests.support import systems

pytestmark = pytest.mark.optional


@pytest.fixture(autouse=True)
def require_cuda():
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a CUDA GPU")


def scores(scorer):
    predictions, references = systems("coco_demo_1000")
    return scorer.with_options(cache=False).score(predictions["only"][:200], references[:200]).score


def test_stanza_takes_the_gpu_by_default(tiny_scorer, tiny_folder):
    assert scores(SpiceScorer(model_dir=tiny_folder)) == pytest.approx(scores(tiny_scorer), abs=1e-3)
    assert shared_parser("stanza", None, str(tiny_folder.absolute()), None)._pipeline.device.startswith(
        "cuda"
    )


def test_soft_spice_on_the_gpu(tiny_scorer, encoder):
    soft = tiny_scorer.with_options(variant="soft")
    assert scores(soft.with_options(device="cuda")) == pytest.approx(scores(soft), abs=1e-3)
