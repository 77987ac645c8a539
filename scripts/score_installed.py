"""Score with every metric of the installed package, through `evaluate.load`. check_install.py runs this.

python -I score_installed.py SHARED ROWS

Without the real data in SHARED, it takes the example captions, and leaves out Stanza.
"""

import json
import math
import os
import runpy
import subprocess
import sys
import warnings
from importlib import metadata
from pathlib import Path

import evaluate
import openpyxl
import torch

import refscore
from refscore.catalog import METRICS
from refscore.scorers.spice.stanza_parser import StanzaParser

CHECKOUT = Path(__file__).parents[1]
PACKAGE = Path(refscore.__file__).parent
SHARED, MODEL_ROWS = Path(sys.argv[1]), int(sys.argv[2])
HAS_DATA = (SHARED / "data").is_dir()
SHOWN = ("torch", "transformers", "stanza", "evaluate", "datasets", "huggingface_hub", "numba", "numpy")


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def columns(name: str, system: str | None = None) -> dict[str, list]:
    rows = read(SHARED / "data" / f"{name}.jsonl" if HAS_DATA else CHECKOUT / "examples" / "captions.jsonl")
    return {
        "predictions": [row.get("prediction") or row.get("predictions", {}).get(system, "") for row in rows],
        "references": [row["references"] for row in rows],
        "sources": [row.get("source", "Ein Bild.") for row in rows],
    }


def first(rows: dict[str, list]) -> dict[str, list]:
    return {name: column[:MODEL_ROWS] for name, column in rows.items()}


def score(label: str, name: str, rows: dict[str, list], **options: object) -> float:
    value = next(iter(evaluate.load(str(PACKAGE / "metrics" / name), **options).compute(**rows).values()))
    print(f"{name:8} {value:9.6f}  {label}, {len(rows['predictions']):,} rows", flush=True)
    assert 0 < value < math.inf
    return value


def check_published(coco: dict[str, list], wmt: dict[str, list]) -> None:
    rows = read(SHARED / "data" / "published_scores.jsonl")
    published = {(row["file"], row["system"], row["metric"]): row["score"] for row in rows}
    for name, key in {"bleu": "bleu_4", "rouge": "rouge_l", "cider_d": "cider_d"}.items():
        value = score("COCO's published figure", name, coco, config_name="coco", tokenizer="none")
        assert math.isclose(value, published["coco_demo_1000.jsonl", "fakecap", key])
    value = score("WMT23's published figure", "bleu", wmt, config_name="sacrebleu")
    assert math.isclose(100 * value, published["wmt23_en-de.jsonl", "ONLINE-Y", "bleu-refA"])


def check_comet(wmt: dict[str, list]) -> None:
    build = runpy.run_path(str(CHECKOUT / "tests" / "tiny_comet.py"))["build"]
    checkpoint = build("old") / "checkpoints" / "model.ckpt"
    torch.save(torch.load(checkpoint), checkpoint, _use_new_zipfile_serialization=False)
    new = score("a test checkpoint", "comet", wmt, model=build("new"))
    assert math.isclose(score("the same in torch's old format", "comet", wmt, model="old"), new, abs_tol=1e-6)


def check_stanza(coco: dict[str, list]) -> None:
    from stanza.resources.common import DEFAULT_MODEL_DIR

    assert DEFAULT_MODEL_DIR in StanzaParser().status().detail
    if HAS_DATA:
        score("stanza-tiny", "spice", coco, parser="stanza", model_dir=str(SHARED / "models" / "stanza-tiny"))


def check_command() -> None:
    """Use the libraries that read files, and have this Numba compile a metric's kernels itself."""
    rows = [("prediction", "reference"), *[("Grüße aus Köln für alle", "Grüße aus Köln für Sie")] * 20]
    Path("rows.csv").write_text("".join(f"{a},{b}\n" for a, b in rows), encoding="cp1252")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("rows.xlsx")
    # The wheel has no objects with bounds checks. Then so small a BLEU is plain Python, and TER is compiled.
    for file, variables in (("rows.csv", {}), ("rows.xlsx", {"NUMBA_BOUNDSCHECK": "1"})):
        command = [
            sys.executable,
            "-I",
            "-m",
            "refscore",
            "score",
            file,
            "--json",
            "--metrics",
            "bleu",
            "ter",
        ]
        scores = json.loads(subprocess.check_output(command, env=os.environ | variables))
        assert math.isclose(scores["bleu"], (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
        assert math.isclose(scores["ter"], 1 / 5)


def main() -> None:
    assert PACKAGE.is_relative_to(sys.prefix), PACKAGE
    print(
        f"Python {sys.version.split()[0]},", ", ".join(f"{name} {metadata.version(name)}" for name in SHOWN)
    )
    warnings.simplefilter("ignore", refscore.RefscoreWarning)
    coco, wmt = columns("coco_demo_1000"), columns("wmt23_en-de", "ONLINE-Y")
    for name in METRICS:
        if name not in ("comet", "bertscore"):
            score("captions", name, coco)
    score("translations, with German stems", "meteor", first(wmt), lang="de")
    if HAS_DATA:
        check_published(coco, wmt)
    systems = {"system": coco["predictions"], "shifted": coco["predictions"][::-1]}
    refscore.compare(systems, coco["references"], metrics="bleu")
    check_comet(first(wmt))
    tiny_bert = runpy.run_path(str(CHECKOUT / "tests" / "tiny_bert.py"))["options"](Path("bert"), "roberta")
    score("a test model", "bertscore", first(coco), **tiny_bert)
    check_stanza(first(coco))
    assert "llvmlite" in sys.modules, "no kernel ran"
    assert "numba" not in sys.modules, "the wheel's compiled kernels were not used"
    check_command()


if __name__ == "__main__":
    main()
