import pytest
from hypothesis import given
from hypothesis import strategies as st

from refscore.neural.batching import pad_batch, run_in_batches
from refscore.neural.devices import choose_device, exact_inference, use_fast_cpu_linear

SEQUENCES = st.lists(st.lists(st.integers(0, 9), max_size=30), max_size=40)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def padded_size(batch):
    return len(batch) * max(map(len, batch))


@given(SEQUENCES, st.integers(1, 100))
def test_batches_keep_to_the_budget_and_outputs_keep_their_order(sequences, budget):
    batches, progress = [], []

    def run(batch):
        batches.append(batch)
        return [tuple(sequence) for sequence in batch]

    assert run_in_batches(sequences, run, budget, progress.append) == list(map(tuple, sequences))
    assert all(len(batch) == 1 or padded_size(batch) <= budget for batch in batches)
    assert sum(map(len, batches)) == len(sequences)
    assert sum(progress) == sum(map(len, sequences))


@pytest.mark.parametrize(
    "error", [RuntimeError("CUDA out of memory."), RuntimeError("MPS backend out of memory"), MemoryError()]
)
def test_a_batch_that_does_not_fit_is_halved_for_the_rest_of_the_call(error):
    sizes = []

    def run(batch):
        sizes.append(len(batch))
        if padded_size(batch) > 45:
            raise error
        return [sequence[0] for sequence in batch]

    assert run_in_batches([[index] * 10 for index in range(16)], run, 1000) == list(range(16))
    assert sizes == [16, 8, 4, 4, 4, 4]


def test_a_single_text_that_does_not_fit_is_an_error(torch):
    with pytest.raises(MemoryError, match="single text of 3 tokens"):
        run_in_batches([[1, 2, 3], [4]], lambda batch: torch.empty(1 << 55), 100)


def test_other_errors_pass_through():
    def run(batch):
        raise RuntimeError("shapes differ")

    with pytest.raises(RuntimeError, match="shapes differ"):
        run_in_batches([[1], [2]], run, 100)


def test_padding(torch):
    ids, mask = pad_batch([[5, 1, 6], [7]], 1, torch.device("cpu"))
    assert ids.tolist() == [[5, 1, 6], [7, 1, 1]]
    assert mask.tolist() == [[True, True, True], [True, False, False]]


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(2, True, "cuda:1"), (0, True, "mps"), (0, False, "cpu")]
)
def test_the_best_device_is_found(torch, monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device() == choose_device("auto") == torch.device(expected)
    assert choose_device("cpu") == torch.device("cpu")


@pytest.mark.parametrize(
    ("name", "message"), [("gpu", "must be"), ("cuda:x", "must be"), ("cuda:99", "not avail")]
)
def test_a_wrong_device_is_named(torch, name, message):
    with pytest.raises(ValueError, match=message):
        choose_device(name)


def test_a_training_loops_shortcuts_are_off_inside_and_back_afterwards(torch):
    matrix = torch.rand(64, 64)
    exact = matrix @ matrix
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast("cpu"):
            with exact_inference(torch.device("cpu")):
                assert torch.equal(matrix @ matrix, exact)
            assert (matrix @ matrix).dtype == torch.bfloat16
        assert torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision("highest")


def test_the_general_precision_setting_still_applies_afterwards(torch):
    if not hasattr(torch.backends, "fp32_precision"):
        pytest.skip("needs torch 2.9")
    matmul = torch.backends.cuda.matmul
    matmul.fp32_precision = "none"
    torch.backends.fp32_precision = "tf32"
    try:
        with exact_inference(torch.device("cpu")):
            assert matmul.fp32_precision == "ieee"
        assert matmul.fp32_precision == "tf32"
    finally:
        torch.backends.fp32_precision = "none"
    assert matmul.fp32_precision == "none"


def test_fast_linear_layers_give_the_same_numbers(torch, monkeypatch):
    if torch.backends.cpu.get_cpu_capability() == "AVX2":
        monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    network = torch.nn.Sequential(torch.nn.Linear(40, 30), torch.nn.Linear(30, 5, bias=False))
    inputs = torch.rand(7, 3, 40).transpose(0, 1)
    with torch.inference_mode():
        expected = network(inputs)
        use_fast_cpu_linear(network)
        torch.testing.assert_close(network(inputs), expected, atol=1e-6, rtol=0)
