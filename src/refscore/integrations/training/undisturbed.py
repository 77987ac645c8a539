"""Evaluating in the middle of a run, which must then go on as if nothing had happened."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np


@contextmanager
def random_state_kept() -> Iterator[None]:
    """Put back the generators of Python, NumPy and torch's CPU, from which a dataset's transform may draw."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.enter_context(sys.modules["torch"].random.fork_rng([]))
        yield


@contextmanager
def undisturbed(model: Any, seed: int) -> Iterator[None]:
    """Evaluate from a seed, so that sampling gives the same at each evaluation and on any number of ranks."""
    torch, device = sys.modules["torch"], model.device
    with random_state_kept(), ExitStack() as stack:
        for module in model.modules():
            stack.callback(setattr, module, "training", module.training)
        if device.type != "cpu":
            stack.enter_context(torch.random.fork_rng([device], device_type=device.type))
            torch.get_device_module(device).manual_seed(seed)
        torch.default_generator.manual_seed(seed)
        if hasattr(model, "summon_full_params"):  # FSDP's wrapper gathers weights only for `forward`.
            # Inner wrappers gather their own. Writing back after a forward pass would corrupt the shards.
            stack.enter_context(model.summon_full_params(model, recurse=False, writeback=False))
        model.eval()
        yield
