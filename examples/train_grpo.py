"""Training a language model to translate with TRL's GRPO, with chrF as the reward.

    python examples/train_grpo.py [MODEL [ROWS.jsonl]]

Needs trl. Each row has a source and references. The run is only a few steps long, so that a CPU can do it.
"""

import sys
from pathlib import Path

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

import refscore

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROWS = str(Path(__file__).with_name("translations.jsonl"))


def with_prompt(row: dict) -> dict:
    return {"prompt": [{"role": "user", "content": f"Translate into German: {row['source']}"}]}


def build_trainer(model: str = MODEL, path: str = ROWS) -> GRPOTrainer:
    return GRPOTrainer(
        model,
        # TRL hands the dataset's other columns to the reward, which reads "references".
        reward_funcs=[refscore.reward("chrf")],
        train_dataset=Dataset.from_json(path).map(with_prompt),
        args=GRPOConfig(
            "grpo-translator",
            max_steps=3,
            num_generations=4,
            per_device_train_batch_size=4,
            max_completion_length=24,
            learning_rate=1e-5,
            bf16=torch.cuda.is_available(),
            logging_steps=1,
            save_strategy="no",
            report_to="none",
        ),
    )


if __name__ == "__main__":
    build_trainer(*sys.argv[1:]).train()
