"""Generating in the middle of training without changing the model or the random number generators."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any
from weakref import WeakSet

import numpy as np

_FSDP_WRAPPERS: "WeakSet[Any]" = WeakSet()


@cache
def watch_for_fsdp_wrappers() -> None:
    """Ask torch to report each FSDP1 wrapper that is made from now on.

    Generating needs the wrapper, which holds the weights. Before training, the Trainer hands callbacks only
    the model inside it, and a module does not know its parent.
    """

    def remember(parent: Any, *_: Any) -> None:
        if hasattr(type(parent), "summon_full_params"):
            _FSDP_WRAPPERS.add(parent)

    import_module("torch").nn.modules.module.register_module_module_registration_hook(remember)


@contextmanager
def random_state_kept() -> Iterator[None]:
    """Put back the generators of Python, NumPy and torch's CPU, from which a dataset's transform may draw."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.enter_context(sys.modules["torch"].random.fork_rng([]))
        yield


@contextmanager
def ready_to_generate(model: Any, seed: int) -> Iterator[None]:
    """Put the model in evaluation mode with its weights gathered, and seed sampling. Undo it all after."""
    torch, device = sys.modules["torch"], model.device
    with random_state_kept(), ExitStack() as stack:
        for module in model.modules():
            stack.callback(setattr, module, "training", module.training)
        if device.type != "cpu":
            stack.enter_context(torch.random.fork_rng([device], device_type=device.type))
            torch.get_device_module(device).manual_seed(seed)
        torch.default_generator.manual_seed(seed)
        # FSDP1's wrapper gathers the weights only for `forward`, and `generate` goes around that.
        wrapper = next((each for each in _FSDP_WRAPPERS if each.module is model), model)
        if hasattr(wrapper, "summon_full_params"):
            # Inner wrappers gather their own. Writing back after a forward pass would corrupt the shards.
            stack.enter_context(wrapper.summon_full_params(wrapper, recurse=False, writeback=False))
        model.eval()
        yield
