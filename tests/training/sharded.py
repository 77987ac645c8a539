"""A tiny Llama that is trained under FSDP, on ranks that are already in a process group.

Accelerate shards only on accelerators, so this loop calls the callback where a Trainer would.
"""

from types import SimpleNamespace

import torch
import transformers
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard, register_fsdp_forward_method
from torch.distributed.fsdp.wrap import ModuleWrapPolicy

import refscore
from tests.tiny_models import WORDS, make_tokenizer


def fsdp1(model):
    policy = ModuleWrapPolicy({type(model.model.layers[0])})
    return FullyShardedDataParallel(
        model, auto_wrap_policy=policy, device_id=torch.device("cpu"), use_orig_params=True
    )


def fsdp2(model):
    mesh = init_device_mesh("cpu", (torch.distributed.get_world_size(),))
    for module in (*model.model.layers, model):
        fully_shard(module, mesh=mesh)
    register_fsdp_forward_method(model, "generate")
    return model


def train(shard, rows, folder):
    """Return each step's loss, and the answers to `rows` after each. Without rows there is no callback."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(WORDS) + 4, eos_token_id=1, pad_token_id=0, initializer_range=0.5, **sizes
    )
    model = shard(transformers.LlamaForCausalLM(config))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
    callback = rows and refscore.GenerationCallback(rows, "chrf", max_new_tokens=8)
    arguments = SimpleNamespace(
        metric_for_best_model=None, per_device_eval_batch_size=2, seed=0, output_dir=folder
    )
    state = SimpleNamespace(global_step=0, log_history=[{}])
    parts = {"model": model, "processing_class": make_tokenizer(decoder_only=True)}
    if callback:
        callback.on_train_begin(arguments, state, None, **parts)
    losses, answers = [], []
    for ids in torch.randint(4, config.vocab_size, (3, 2, 6)):
        loss = model(ids, labels=ids).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if callback:
            callback.on_log(arguments, state, None, {"eval_runtime": 0}, **parts)
            answers.append(callback.predictions)
    return {"losses": losses, "answers": answers}


def compare(rows, folder):
    """Train each way with the callback, and sharded also without it."""
    runs = {"whole": train(lambda model: model, rows, folder)}
    for shard in (fsdp1, fsdp2):
        runs[shard.__name__] = train(shard, rows, folder)
        runs[f"{shard.__name__} alone"] = train(shard, None, folder)
    return runs
