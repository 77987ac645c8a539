"""Running a neural network: which device, at what precision, and in which batches.

torch is imported on first use, so importing this module is cheap. Check for the extra before calling it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from refscore._runtime.errors import InputError
from refscore._runtime.locks import Lock
from refscore._runtime.messages import Option

if TYPE_CHECKING:
    import torch

Output = TypeVar("Output")

# Padded tokens in a batch. A CPU gains nothing from large batches and pays for their padding.
_TOKEN_BUDGETS = {"cpu": 512, "mps": 4096, "cuda": 16384}

# Apple's GPU and the CPU report exhausted memory as a plain RuntimeError.
_OUT_OF_MEMORY_MESSAGES = ("out of memory", "can't allocate memory", "not enough memory")


def choose_device(name: str | None = None, *, suits_mps: bool = True) -> torch.device:
    """Return the named device, such as "cpu", "cuda:1" or "mps", or without a name the best one present.

    A CUDA device always carries its index, so that two names for one device compare equal.
    """
    import torch

    if name is None or name == "auto":
        has_mps = suits_mps and torch.backends.mps.is_available()
        name = "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"
    kind, _, index = name.partition(":")
    if kind not in _TOKEN_BUDGETS or (index and not index.isdecimal()):
        raise InputError(f'device must be "cpu", "cuda", "cuda:N" or "mps", not {name!r}')
    if kind == "cpu":
        return torch.device("cpu")

    present = torch.cuda.device_count() if kind == "cuda" else int(torch.backends.mps.is_available())
    if int(index or 0) >= present:
        raise InputError(
            Option("device", name), f" is not available: torch finds {present} {kind.upper()} devices"
        )
    if kind == "mps":
        return torch.device("mps")
    return torch.device("cuda", int(index) if index else torch.cuda.current_device())


def default_token_budget(device: torch.device) -> int:
    """Return a batch size for `run_in_batches`, in tokens, that suits the device."""
    return _TOKEN_BUDGETS[device.type]


def run_in_batches(
    sequences: Sequence[Sequence[int]],
    run: Callable[[list[Sequence[int]]], Sequence[Output]],
    token_budget: int,
    on_progress: Callable[[int], object] | None = None,
) -> list[Output]:
    """Call `run` on batches of token sequences, and return its outputs in the order of `sequences`.

    A batch holds sequences of similar length: as many as fit `token_budget` once padded, and at least one.
    `run` returns one output for each. When it runs out of memory the batch is halved, for the rest of the
    call too. `on_progress` is given the number of tokens in each finished batch.
    """
    # Longest first, so that a shortage of memory shows at once and not at the end.
    order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
    outputs: dict[int, Output] = {}
    while len(outputs) < len(order):
        start = len(outputs)
        longest = max(len(sequences[order[start]]), 1)
        indices = order[start : start + max(token_budget // longest, 1)]
        batch = [sequences[index] for index in indices]
        try:
            outputs.update(zip(indices, run(batch), strict=True))
        except (RuntimeError, MemoryError) as error:
            if not _is_out_of_memory(error):
                raise
            if len(batch) == 1:
                raise MemoryError(
                    f"Out of memory on a single text of {longest} tokens. "
                    "Free some memory on the device, or choose another device or a smaller dtype."
                ) from error
            token_budget = len(batch) // 2 * longest
            continue
        if on_progress is not None:
            on_progress(sum(map(len, batch)))
    return [outputs[index] for index in range(len(sequences))]


def _is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(text in str(error) for text in _OUT_OF_MEMORY_MESSAGES)


def pad_batch(
    batch: Sequence[Sequence[int]], pad_id: int, device: torch.device
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return token ids padded on the right, and a Boolean mask that is true where they are not padding."""
    import torch

    lengths = [len(sequence) for sequence in batch]
    longest = max(lengths)
    ids = torch.tensor([[*sequence, *[pad_id] * (longest - len(sequence))] for sequence in batch])
    mask = torch.arange(longest) < torch.tensor(lengths)[:, None]
    return ids.to(device), mask.to(device)


def use_fast_cpu_linear(network: torch.nn.Module) -> None:
    """Make a float32 network's linear layers use oneDNN on an x86 CPU. This is for inference only.

    torch sends them to MKL, which on AMD processors takes up to twice as long. The weights are not copied.
    """
    import torch

    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    # The operator that torch.compile emits for a linear layer. It is not public, so it may be absent.
    linear = getattr(torch.ops.mkldnn, "_linear_pointwise", None)
    if not is_x86 or linear is None:
        return
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear):
            fast = partial(linear, W=layer.weight, B=layer.bias, attr="none", scalars=[], algorithm="")
            layer.forward = fast  # type: ignore[method-assign]


@contextmanager
def exact_inference(device: torch.device) -> Iterator[None]:
    """Run without gradients, and without the shortcuts that a training loop may have switched on.

    Autocast and TensorFloat-32 would otherwise change float32 scores in the third or fourth decimal.
    """
    import torch

    with torch.inference_mode(), torch.autocast(device.type, enabled=False), _TORCH_SETTINGS:
        yield


class _TorchSettings:
    """Changes torch's process-wide settings when the first thread enters, and back when the last leaves."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._threads_inside = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._threads_inside:
                _change_settings(self._undo)
            self._threads_inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._threads_inside -= 1
            if not self._threads_inside:
                self._undo.close()


_TORCH_SETTINGS = _TorchSettings()


def _change_settings(undo: ExitStack) -> None:
    import torch

    backends: Any = torch.backends
    # cuDNN's attention is planned anew for each shape of batch, which takes longer than running it.
    undo.callback(backends.cuda.enable_cudnn_sdp, backends.cuda.cudnn_sdp_enabled())
    backends.cuda.enable_cudnn_sdp(False)

    if hasattr(backends, "fp32_precision"):  # torch 2.9 and later
        for matmul in (backends.cuda.matmul, backends.mkldnn.matmul):
            undo.callback(_restore_precision, matmul, matmul.fp32_precision)
            matmul.fp32_precision = "ieee"
    else:
        undo.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
        torch.set_float32_matmul_precision("highest")


def _restore_precision(matmul: Any, precision: str) -> None:
    # "none" follows the process's general setting. If that is where the value came from, it must stay so.
    matmul.fp32_precision = "none"
    if matmul.fp32_precision != precision:
        matmul.fp32_precision = precision
