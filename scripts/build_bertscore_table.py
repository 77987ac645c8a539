"""Write src/refscore/data/bertscore.json: each model's best layer and baselines, as bert-score has them.

Run it with a Python that has bert-score 0.3.13, such as the one that .ci/setup/comet.sh makes.
"""

import csv
import json
import re
from importlib.metadata import distribution
from pathlib import Path

DATA = Path(__file__).parents[1] / "src" / "refscore" / "data"
# The Hub has since moved the models that had no owner. The first pattern that matches applies.
OWNERS = {
    ".*-openai-detector": "openai-community",
    "bert-": "google-bert",
    "roberta-|xlm-": "FacebookAI",
    "distil": "distilbert",
    "albert-": "albert",
    "xlnet-": "xlnet",
    "t5-": "google-t5",
}
NOTICE = """\
bertscore.json holds figures from bert-score 0.3.13 (https://github.com/Tiiiger/bert_score): the model for
each language, the layer for each model, and the baselines. scripts/build_bertscore_table.py builds it.

"""


def hub_id(name: str) -> str:
    if "/" in name:
        return name
    return next(f"{owner}/{name}" for pattern, owner in OWNERS.items() if re.match(pattern, name))


def build() -> dict:
    from bert_score import utils

    models = {
        name: {"hub_id": hub_id(name), "layer": layer, "baselines": {}}
        for name, layer in utils.model2layers.items()
    }
    folder = Path(utils.__file__).with_name("rescale_baseline")
    for path in sorted(folder.rglob("*.tsv")):
        language, name = path.relative_to(folder).as_posix().removesuffix(".tsv").split("/", 1)
        rows = csv.DictReader(path.read_text().splitlines())
        models[name]["baselines"][language] = [[float(row[key]) for key in "PRF"] for row in rows]
    languages = {language: utils.lang2model[language] for language in ("en", "en-sci", "tr", "zh", "other")}
    return {"languages": languages, "models": models}


if __name__ == "__main__":
    (DATA / "bertscore.json").write_text(json.dumps(build(), separators=(",", ":")) + "\n")
    (DATA / "BERTSCORE-LICENSE").write_text(NOTICE + distribution("bert-score").read_text("LICENSE"))
