"""One of two gloo ranks. It runs each case in turn, in one process group, and saves what came of each."""

import json
import os
import sys
import warnings
from datetime import timedelta
from pathlib import Path

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader, DistributedSampler

import refscore
from refscore.distributed import score_across_ranks
from tests import tiny_models
from tests.integrations.distributed.corpus import (
    COUNTED,
    PREDICTIONS,
    REFERENCES,
    ROWS,
    SOURCES,
    model_metrics,
    take,
)

RANK = int(os.environ["RANK"])
FOLDER = Path(sys.argv[1])
UNEVEN = [range(5), range(5, ROWS)][RANK]


def score(rows, metrics=COUNTED, **options):
    return score_across_ranks(metrics, *take(rows), details=True, **options)


def bad_tokenizer(text):
    if RANK == 0:
        raise KeyError("no such word")
    return text.split()


def under_accelerate():
    loader = Accelerator(cpu=True).prepare(DataLoader(range(ROWS), batch_size=5))
    indices = [index for batch in loader for index in batch]
    assert 2 * len(indices) > ROWS
    return score(indices, indices=indices)


def trainer(decoder_only, **arguments):
    tokenizer, model = tiny_models.make_tokenizer(decoder_only), tiny_models.make_model(decoder_only)
    sources, labels = tiny_models.sentences(8, seed=1), tiny_models.sentences(8, seed=2)
    references = list(zip(labels, sources, strict=True))
    callback = refscore.compute_metrics(tokenizer, "cider_d", references)
    arguments |= {"include_for_metrics": ["inputs"], "ddp_backend": "gloo"}
    made = tiny_models.make_trainer(FOLDER / "run", model, tokenizer, callback, **arguments)
    assert made.args.world_size == 2
    predictions = tiny_models.generate(model, tokenizer, sources)
    return [
        made.evaluate(tiny_models.encode(tokenizer, sources, labels))["eval_cider_d"],
        refscore.CiderDScorer().score(predictions, references).score,
    ]


def in_own_group():
    groups = [torch.distributed.new_group([rank]) for rank in range(2)]
    return score(UNEVEN, group=groups[RANK])


def outcome(case):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = {"value": case()}
        except Exception as error:
            built_in = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            caught_as = next((kind for kind in (TypeError, ValueError) if isinstance(error, kind)), built_in)
            result = {"error": f"{caught_as.__name__}: {error}"}
    ours = [str(each.message) for each in caught if each.category is refscore.RefscoreWarning]
    return {**result, "warnings": ours}


def main():
    outcomes = {"no group": outcome(lambda: score(UNEVEN))}
    torch.distributed.init_process_group(
        "gloo", (FOLDER / "store").as_uri(), timedelta(seconds=300), world_size=2, rank=RANK
    )
    shuffled, in_order = (list(DistributedSampler(range(ROWS), shuffle=each)) for each in (True, False))
    cases = {
        "uneven": lambda: score(UNEVEN),
        "first empty": lambda: score([[], range(ROWS)][RANK]),
        "one row each": lambda: score([RANK]),
        "all empty": lambda: score([]),
        "bad row": lambda: score_across_ranks("bleu", ["a", [None, "b"][1 - RANK]], ["a", "b"]),
        "bad metric": lambda: score(UNEVEN, ["bleu", "blue"][RANK]),
        "other metrics": lambda: score(UNEVEN, ["bleu", "cider_d"][RANK]),
        "other options": lambda: score(UNEVEN, {"bleu": {"max_order": 2 + RANK}}),
        "fails counting": lambda: score(UNEVEN, {"cider_d": {"tokenizer": bad_tokenizer}}),
        "fails measuring": lambda: score(UNEVEN, {"bleu": {"tokenizer": bad_tokenizer}}),
        "local indices": lambda: score(UNEVEN, indices=range(len(UNEVEN))),
        "some indices": lambda: score(UNEVEN, indices=[None, UNEVEN][RANK]),
        "sampler": lambda: score(shuffled, indices=torch.tensor(shuffled)),
        "sampler without indices": lambda: score(in_order),
        "all rows twice": lambda: score(range(ROWS), indices=range(ROWS)),
        "plain": lambda: score_across_ranks(COUNTED, *take(UNEVEN)),
        "fitted idf": lambda: score(UNEVEN, {"cider_d": {"idf": [*REFERENCES, *PREDICTIONS, *SOURCES]}}),
        "models": lambda: score(shuffled, model_metrics(FOLDER / "comet"), indices=shuffled),
        "own group": in_own_group,
        "accelerate": under_accelerate,
        "trainer": lambda: trainer(False),
        "batched trainer": lambda: trainer(False, batch_eval_metrics=True),
        "batched decoder": lambda: trainer(True, batch_eval_metrics=True),
    }
    outcomes |= {name: outcome(case) for name, case in cases.items()}
    (FOLDER / f"{RANK}.json").write_text(json.dumps(outcomes))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main()
