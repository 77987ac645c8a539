"""A tiny Llama that is trained under FSDP, on ranks that are already in a process group.

Accelerate shards only on accelerators, so the Trainer is handed a model that was sharded here.
"""

import torch
import transformers
from accelerate import FullyShardedDataParallelPlugin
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


def make_trainer(shard, callbacks, folder):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(WORDS) + 4, eos_token_id=1, pad_token_id=0, initializer_range=0.5, **sizes
    )
    model = transformers.LlamaForCausalLM(config)
    data = [{"input_ids": ids, "labels": ids} for ids in torch.randint(4, config.vocab_size, (12, 6))]
    steps = {"max_steps": 3, "eval_strategy": "steps", "logging_steps": 1, "save_strategy": "no"}
    descent = {"optim": "sgd", "learning_rate": 0.05, "max_grad_norm": 0, "per_device_train_batch_size": 2}
    arguments = transformers.TrainingArguments(
        folder, use_cpu=True, ddp_backend="gloo", report_to=[], disable_tqdm=True, **steps, **descent
    )
    tokenizer = make_tokenizer(decoder_only=True)
    trainer = transformers.Trainer(model, arguments, None, data, data[:4], tokenizer, callbacks=callbacks)
    if shard:
        accelerator, sharded = trainer.accelerator, shard(model)
        trainer.is_fsdp_enabled = True
        accelerator.state.fsdp_plugin = FullyShardedDataParallelPlugin(
            fsdp_version=1 if shard is fsdp1 else 2
        )
        accelerator.prepare_model = lambda *_, **__: sharded
    return trainer


def train(shard, rows, folder):
    """Return each step's loss, and the scores on `rows` before any training and after each step."""
    callbacks = [refscore.GenerationCallback(rows, "chrf", max_new_tokens=8)] if rows else []
    untrained = make_trainer(shard, callbacks, folder).evaluate()
    trainer = make_trainer(shard, callbacks, folder)
    trainer.train()
    logs = [untrained, *trainer.state.log_history]
    return {key: [log[key] for log in logs if key in log] for key in ("loss", "eval_chrf")}


def compare(rows, folder):
    """Train each way with the callback, and sharded also without it."""
    runs = {"whole": train(None, rows, folder)}
    for shard in (fsdp1, fsdp2):
        runs[shard.__name__] = train(shard, rows, folder)
        runs[f"{shard.__name__} alone"] = train(shard, None, folder)
    return runs
