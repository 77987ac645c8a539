"""One script prints the same with pycocoevalcap as under the runner with no Java."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import require_java, samples

SCRIPT = Path(__file__).with_name("caption_script.py")

# pycocoevalcap's SPICE would download CoreNLP, so it is replaced. Its METEOR is slow to start, so is shared.
OFFICIAL_SETUP = """
import functools, types
import pycocoevalcap.eval, pycocoevalcap.meteor.meteor as meteor
pycocoevalcap.eval.Meteor = meteor.Meteor = functools.cache(meteor.Meteor)
pycocoevalcap.eval.Spice = lambda: types.SimpleNamespace(
    method=lambda: "SPICE", compute_score=lambda gts, res: (0.0, [0.0] * len(gts))
)
"""

AWKWARD_CAPTIONS = [
    ("A sign with the letter B.", ["A sign with the letter B.", "The letter B.", "a sign that says No."]),
    ("A sign that says no.", ["2 signs that say no.", "A sign that says no"]),
    ("1 1/2 cups of (brown) sugar", ["1 1/2 cups of sugar.", "It's 1/2 a cup, isn't it?"]),
    ("", ["An empty street.", "A street\nwith no cars."]),
    ("...", ["!", "Nothing at all"]),
    ("a dog ||| a cat", ["A dog|||a cat", "A café in the U.S., at 5 p.m."]),
]
PIECES = [
    "a",
    "a",
    "dog",
    "dogs",
    "Dog",
    "runs",
    "man's",
    "St.",
    ".",
    ",",
    "|||",
    "|",
    "",
    "",
    "\t",
    "\xa0",
    "é",
]


def write_inputs(folder):
    predictions, references = next(samples("coco_karpathy_test", 250))
    rows = [*zip(predictions, references, strict=True), *reversed(AWKWARD_CAPTIONS)]
    captions = [(image, text) for image, (_, group) in enumerate(rows) for text in group]
    generator = random.Random(0)

    def untokenized():
        return " ".join(generator.choices(PIECES, k=generator.randint(0, 8)))

    files = {
        "annotations.json": {
            "info": {},
            # One image has no result, so the script has to choose the others.
            "images": [{"id": image} for image in range(len(rows) + 1)],
            "annotations": [
                {"id": i, "image_id": image, "caption": text} for i, (image, text) in enumerate(captions)
            ],
        },
        "results.json": [{"image_id": image, "caption": text} for image, (text, _) in enumerate(rows)],
        "untokenized.json": [
            {f"img{i}": [untokenized() for _ in range(generator.randint(1, 3))] for i in range(300)},
            {f"img{i}": [untokenized()] for i in reversed(range(300))},
        ],
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return len(rows)


def run(arguments, folder, **environment):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONUTF8": "1", **environment},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    # pycocotools prints how long it took to load each file.
    return [line for line in done.stdout.split("\n") if "SPICE" not in line and "(t=" not in line]


def test_an_unchanged_script_prints_the_same(tmp_path):
    require_java()
    pytest.importorskip("pycocotools")
    images = write_inputs(tmp_path)

    expected = run(["-c", OFFICIAL_SETUP + SCRIPT.read_text(encoding="utf-8")], tmp_path)
    printed = run(["-m", "refscore.coco", SCRIPT], tmp_path, PATH=str(tmp_path), REFSCORE_COCO_SPICE="")

    assert printed == expected
    assert sum(line.startswith("image ") for line in printed) == 7 * images


HARNESS = """
import multiprocessing, sys
sys.path.insert(0, "vendored")
sys.path.append("fork")
import beside
import pycocoevalcap.cider.cider
from pycocoevalcap.meteor import Meteor, meteor
from pycocoevalcap.rouge import Rouge
from pycocoevalcap.cider.cider_scorer import CiderScorer
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer
from pycocoevalcap.wmd import WMD
from pyciderevalcap.ciderD.ciderD import CiderD

def home(_):
    PTBTokenizer(verbose=False)
    classes = Meteor, meteor.Meteor, WMD, pycocoevalcap.cider.cider.Cider
    return {each.__module__.split(".")[0] for each in classes}

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(sys.argv[1:], home(0), pool.map_async(home, [0]).get(120))
"""


def test_the_runner_serves_the_forks_imports_in_spawned_workers_too(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "beside.py").touch()
    (fork := tmp_path / "fork" / "pycocoevalcap").mkdir(parents=True)
    (fork / "__init__.py").touch()
    (fork / "wmd.py").write_text("from .rouge.rouge import Rouge as WMD")
    (tmp_path / "code" / "harness.py").write_text(HARNESS)
    printed = run(["-m", "refscore.coco", "code/harness.py", "-m", "x"], tmp_path)
    assert printed[0] == "['-m', 'x'] {'refscore'} [{'refscore'}]"


def test_install_replaces_the_real_package_after_it_was_imported(tmp_path):
    (tmp_path / "late.py").write_text(
        "import pycocoevalcap.rouge.rouge, refscore.coco\n"
        "refscore.coco.install(); refscore.coco.install()\n"
        "from pycocoevalcap.rouge.rouge import Rouge\n"
        "print(Rouge is refscore.coco.Rouge)"
    )
    assert run(["late.py"], tmp_path)[0] == run(["-m", "refscore.coco", "-m", "late"], tmp_path)[0] == "True"
