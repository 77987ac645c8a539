"""Corpus scores over the validation steps of PyTorch Lightning, on two CPU processes.

    python examples/lightning_validation.py [MODEL [ROWS.jsonl]]

Needs lightning and transformers. The model is an encoder-decoder, and each row has a source and references.
"""

import json
import sys
from pathlib import Path

import lightning
from torch.utils.data import DataLoader
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from refscore.distributed import score_across_ranks

MODEL = "google-t5/t5-small"
ROWS = str(Path(__file__).with_name("translations.jsonl"))
METRICS = ["bleu", "chrf", "cider_d"]
PREFIX = "translate English to German: "


class Translator(lightning.LightningModule):
    def __init__(self, model: str) -> None:
        super().__init__()
        self.model = AutoModelForSeq2SeqLM.from_pretrained(model)
        self.tokenizer = AutoTokenizer.from_pretrained(model)

    def on_validation_epoch_start(self) -> None:
        self.predictions, self.references, self.indices = [], [], []

    def validation_step(self, batch: list[dict]) -> None:
        inputs = self.tokenizer([PREFIX + row["source"] for row in batch], padding=True, return_tensors="pt")
        ids = self.model.generate(**inputs.to(self.device), max_new_tokens=64)
        self.predictions += self.tokenizer.batch_decode(ids, skip_special_tokens=True)
        self.references += [row["references"] for row in batch]
        self.indices += [row["index"] for row in batch]

    def on_validation_epoch_end(self) -> None:
        scores = score_across_ranks(METRICS, self.predictions, self.references, indices=self.indices)
        self.log_dict({f"val_{name}": scores[name] for name in METRICS}, sync_dist=True)


def main(model: str = MODEL, path: str = ROWS) -> None:
    with open(path, encoding="utf-8") as lines:
        rows = [{**json.loads(line), "index": index} for index, line in enumerate(lines)]
    # The default collate_fn would transpose the lists of references.
    loader = DataLoader(rows, batch_size=2, collate_fn=list)
    trainer = lightning.Trainer(accelerator="cpu", devices=2, logger=False, enable_progress_bar=False)
    (scores,) = trainer.validate(Translator(model), loader, verbose=False)
    trainer.print(json.dumps(scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
