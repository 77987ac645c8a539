"""The CUDA paths, against the CPU. They need neither the network nor `evaluate`."""

import random

import pytest

from refscore import CometScorer
from tests import tiny_comet

torch = pytest.importorskip("torch")

pytestmark = [
    pytest.mark.optional,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]


def random_rows(count, words):
    generator, vocabulary = random.Random(0), tiny_comet.WORDS.split()
    return {
        column: [" ".join(generator.choices(vocabulary, k=generator.randint(1, words))) for _ in range(count)]
        for column in ("predictions", "references", "sources")
    }


ROWS = random_rows(50, 40)


@pytest.mark.parametrize("kind", tiny_comet.CLASSES)
def test_float32_matches_the_cpu(models, kind):
    torch.cuda.reset_peak_memory_stats()
    on_cpu = CometScorer(model=models[kind], gpus=0).score(**ROWS).scores
    idle = torch.cuda.max_memory_allocated()
    assert CometScorer(model=models[kind]).score(**ROWS).scores == pytest.approx(on_cpu, abs=1e-5)
    assert torch.cuda.max_memory_allocated() > idle


def test_a_training_loops_precision_does_not_reach_the_scores(models):
    on_cpu = CometScorer(model=models["regression"], device="cpu").score(**ROWS).scores
    torch.set_float32_matmul_precision("high")
    try:
        with torch.autocast("cuda"):
            on_gpu = CometScorer(model=models["regression"], device="cuda").score(**ROWS).scores
        assert torch.backends.cuda.matmul.allow_tf32
    finally:
        torch.set_float32_matmul_precision("highest")
    assert on_gpu == pytest.approx(on_cpu, abs=1e-5)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float16", 0.01), ("bfloat16", 0.05)])
def test_half_precision_is_near_float32(models, dtype, tolerance):
    scorer = CometScorer(model=models["regression"], device="cuda")
    half = scorer.with_options(dtype=dtype).score(**ROWS).scores
    assert half == pytest.approx(scorer.score(**ROWS).scores, abs=tolerance)


def test_batches_are_halved_when_the_gpu_runs_out_of_memory(models):
    rows = random_rows(2000, 400)
    expected = CometScorer(model=models["regression"], device="cuda").score(**rows).scores
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    allowed = torch.cuda.memory_reserved() + (200 << 20)
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties(0).total_memory)
    try:
        found = (
            CometScorer(model=models["regression"], device="cuda", batch_tokens=10**8).score(**rows).scores
        )
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    assert found == pytest.approx(expected, abs=1e-5)
