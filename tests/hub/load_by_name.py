"""Loads modules by name and prints their results. It is run by a Python that lacks refscore.

Standard input is JSON: {"rows": the arguments of compute, "options": {name: the options of load}}.
"""

import importlib.util
import json
import pickle
import subprocess
import sys

import evaluate

assert importlib.util.find_spec("refscore") is None

job = json.load(sys.stdin)
modules = {name: evaluate.load(f"acme/{name}", **options) for name, options in job["options"].items()}
again = evaluate.load("acme/bleu")
loaded_early = [name for name in sys.modules if name.endswith("scorers.comet.native")]
results = {name: module.compute(**job["rows"], details=True) for name, module in modules.items()}
combined = evaluate.combine(list(modules.values())).compute(**job["rows"])

# As a spawned worker gets a module: this process's path, and then the pickle.
worker = "import pickle, sys; sys.path = sys.argv[1:]; print(pickle.load(sys.stdin.buffer).name)"
in_worker = subprocess.run(
    [sys.executable, "-c", worker, *sys.path],
    input=pickle.dumps(modules["bleu"].scorer),
    stdout=subprocess.PIPE,
    check=True,
)
report = {
    "results": results,
    "combined": combined,
    # These tokenizers are imported on first use.
    "lazy": {name: again.compute(**job["rows"], tokenizer=name)["bleu"] for name in ("ptb", "nltk")},
    "loaded_early": loaded_early,
    "copies": [name for name in sys.modules if name.startswith("refscore") and "." not in name],
    "in_worker": in_worker.stdout.decode().strip(),
}
print(json.dumps(report))
