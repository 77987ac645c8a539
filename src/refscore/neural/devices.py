"""Choosing the device that runs a neural network, and holding it to full precision.

torch is imported on first use, so importing this module is cheap. Check for the extra before calling it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from refscore._runtime.errors import InputError
from refscore._runtime.locks import Lock
from refscore._runtime.messages import Option

if TYPE_CHECKING:
    import torch

#: Padded tokens in a batch. A CPU gains nothing from large batches and pays for their padding.
TOKENS_PER_BATCH = {"cpu": 512, "mps": 4096, "cuda": 16384}

# torch's settings belong to the whole process, so they stay changed until the last thread has finished.
_SETTINGS_LOCK = Lock()
_UNDO_SETTINGS = ExitStack()
_running = 0


def choose_device(name: str | None = None, *, suits_mps: bool = True) -> torch.device:
    """Return the named device, such as "cpu", "cuda:1" or "mps", or without a name the best one present.

    A CUDA device always carries its index, so that two names for one device compare equal.
    """
    import torch

    if name is None or name == "auto":
        has_mps = suits_mps and torch.backends.mps.is_available()
        name = "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"
    kind, _, index = name.partition(":")
    if kind not in TOKENS_PER_BATCH or (index and not index.isdecimal()):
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


def use_fast_cpu_linear(network: torch.nn.Module) -> None:
    """Make the float32 linear layers on a CPU with AVX-512 use oneDNN. This is for inference only.

    torch sends them to MKL, which on such AMD processors takes up to twice as long. With AVX2 alone, MKL is
    the faster. The weights are not copied.
    """
    import torch

    has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    # The operator that torch.compile emits for a linear layer. It is not public, so it may be absent.
    linear = getattr(torch.ops.mkldnn, "_linear_pointwise", None)
    if not has_avx512 or linear is None:
        return
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear) and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            fast = partial(linear, W=layer.weight, B=layer.bias, attr="none", scalars=[], algorithm="")
            layer.forward = fast  # type: ignore[method-assign]


@contextmanager
def exact_inference(device: torch.device) -> Iterator[None]:
    """Run without gradients, and without the shortcuts that a training loop may have switched on.

    Autocast and TensorFloat-32 would otherwise change float32 scores in the third or fourth decimal.
    """
    import torch

    global _running
    with _SETTINGS_LOCK:
        if not _running:
            _change_settings(_UNDO_SETTINGS)
        _running += 1
    try:
        with torch.inference_mode(), torch.autocast(device.type, enabled=False):
            yield
    finally:
        with _SETTINGS_LOCK:
            _running -= 1
            if not _running:
                _UNDO_SETTINGS.close()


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
    # "none" means that torch's general setting applies. Prefer it if that gives the earlier value.
    matmul.fp32_precision = "none"
    if matmul.fp32_precision != precision:
        matmul.fp32_precision = precision
