"""Loading a transformers model for inference. No code from the model's repository is run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.digests import digest
from refscore._runtime.downloads import offline_reason
from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.neural.devices import use_fast_cpu_linear
from refscore.neural.hub import model_file

if TYPE_CHECKING:
    import torch

Vectors = NDArray[np.float32]

#: For a model that states no limit of its own.
LONGEST_INPUT = 512


class Pretrained(NamedTuple):
    """A model in memory. Of an encoder-decoder model, `network` is the encoder."""

    network: Any
    tokenizer: Any
    #: The model and the version of it that is loaded.
    signature: str
    #: The commit, for a model from the Hub.
    revision: str | None
    #: The special tokens before and after a text.
    opening: list[int]
    closing: list[int]
    #: The most tokens that the model reads at once, counting those.
    max_length: int
    is_encoder_decoder: bool


def load_pretrained(
    model: str,
    revision: str | None,
    device: "torch.device",
    dtype: str = "float32",
    layers: int | None = None,
    *,
    reads_torch_files: bool = False,
) -> Pretrained:
    """Load a model from a folder or the Hub. With `layers`, only that many of its first layers are read.

    With `reads_torch_files`, a model that has no safetensors is read by torch's reader of plain tensors.
    """
    import torch
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    folder = model_file(model, "config.json", revision).parent
    if os.path.isdir(model):
        weights = sorted(folder.glob("*.safetensors")) or sorted(folder.glob("pytorch_model*.bin"))
        signature = f"{Path(model).name}@{digest(*weights, length=12)}"
    else:
        revision, signature = folder.name, f"{model}@{folder.name[:12]}"
    source = {"revision": revision, "local_files_only": bool(offline_reason()), "trust_remote_code": False}
    with _quiet_transformers():
        config = AutoConfig.from_pretrained(model, **source)
        has_decoder = config.is_encoder_decoder
        _keep_layers(config, layers)
        config._attn_implementation = None  # The file could name an attention kernel to download and run.
        network, report = AutoModel.from_pretrained(
            model, config=config, dtype=getattr(torch, dtype), output_loading_info=True,
            use_safetensors=None if reads_torch_files else True, weights_only=True, **source,
        )  # fmt: skip
        tokenizer = AutoTokenizer.from_pretrained(model, **source)
    # transformers would leave missing weights random.
    if missing := sorted(
        key for key in report["missing_keys"] if not key.startswith(("pooler.", "decoder."))
    ):
        raise InputError(f"The encoder {model} lacks {len(missing)} of its weights, such as {missing[0]}.")
    # Without its files, transformers 5 builds a tokenizer to which every word is unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"The encoder {model} has no vocabulary: its tokenizer's files are missing.")
    network = network.get_encoder() if has_decoder else network
    use_fast_cpu_linear(network.to(device).eval())

    sample = tokenizer("a", return_special_tokens_mask=True)
    ids, is_special = sample["input_ids"], sample["special_tokens_mask"]
    start = is_special.index(0)
    opening, closing = ids[:start], ids[start + is_special.count(0) :]
    limit = _limit(network, tokenizer)
    return Pretrained(network, tokenizer, signature, revision, opening, closing, limit, has_decoder)


def _keep_layers(config: Any, layers: int | None) -> None:
    # No decoder is used, but transformers 4 cannot build T5's without a layer.
    config.update({"use_cache": False, "decoder_layers": 0, "num_decoder_layers": 1})
    if layers is None:
        return
    if not 0 <= layers <= config.num_hidden_layers:
        raise InputError(Option("num_layers", layers), f" must be from 0 to {config.num_hidden_layers}.")
    # Most architectures take the first name as another for their own. BART's and ProphetNet's kinds do not.
    for name in ("num_encoder_layers", "encoder_layers", "num_hidden_layers"):
        if getattr(config, name, layers) != layers:
            setattr(config, name, layers)
    if isinstance(getattr(config, "attention_window", None), list):  # Longformer has one for each layer.
        config.attention_window = config.attention_window[:layers]


def _limit(network: Any, tokenizer: Any) -> int:
    # A tokenizer without a limit states a huge one, and a network without one states none or -1.
    stated: int = tokenizer.model_max_length if tokenizer.model_max_length < 1e9 else LONGEST_INPUT
    positions: int = getattr(network.config, "max_position_embeddings", -1)
    # RoBERTa's positions start after its padding id.
    unused: int = getattr(getattr(network, "embeddings", None), "padding_idx", -1) + 1
    return min(stated, positions - unused) if positions > 0 else stated


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Hide the list of unused weights, and the bar for reading the others. Downloads keep their bars."""
    from transformers.utils import logging

    hooks: Any = logging
    set_hook, verbosity = getattr(hooks, "set_tqdm_hook", lambda hook: None), hooks.get_verbosity()
    previous = set_hook(lambda make, arguments, options: make(*arguments, **{**options, "disable": True}))
    hooks.set_verbosity_error()
    try:
        yield
    finally:
        hooks.set_verbosity(verbosity)
        set_hook(previous)
