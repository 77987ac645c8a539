"""Score jobs with bert-score and with refscore, in the environment that has transformers 4.

The jobs come as JSON on standard input: {name: [predictions, references, options]}.
"""

import json
import sys
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from refscore import BertScorer

official = import_module("bert_score.score")


def both(predictions, references, options):
    theirs = {name: value for name, value in options.items() if name != "raw"}
    baselines = Path(official.__file__).with_name("rescale_baseline")
    if options.get("rescale_with_baseline"):  # bert-score knows models only by their short names.
        short = options["model_type"].split("/")[-1]
        theirs.setdefault("baseline_path", str(baselines / options["lang"] / f"{short}.tsv"))
    scores = official.score(predictions, references, nthreads=0, device="cpu", **theirs)
    scorer = BertScorer(**options)
    ours = scorer.score(predictions, references).to_dict()
    return scorer, [[each.tolist() for each in scores], [ours[key] for key in ("precision", "recall", "f1")]]


if __name__ == "__main__":
    official.get_model = lru_cache(1)(official.get_model)
    official.get_tokenizer = lru_cache(1)(official.get_tokenizer)
    results = {}
    for name, job in json.load(sys.stdin).items():
        _keeps_its_model, results[name] = both(*job)
    Path(sys.argv[1]).write_text(json.dumps(results))
