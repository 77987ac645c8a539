"""Minimum Bayes risk with COMET models."""

import json
import os
import random
import subprocess

import numpy as np
import pytest

from refscore import CometScorer, RefscoreError, RefscoreWarning
from refscore.analysis.mbr import mbr
from tests import tiny_comet
from tests.scorers.comet.oracle import TOLERANCE, unbabel_python
from tests.support import ROOT

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

SOURCES = ["die Katze ist da", "der Hund"]


def candidates(count):
    generator = random.Random(0)
    texts = [
        [" ".join(generator.choices(tiny_comet.WORDS.split(), k=5)) for _ in range(count)] for _ in SOURCES
    ]
    return [[*group[:-1], group[0]] for group in texts]


def test_choices_and_utilities_are_those_of_comet_mbr(tmp_path):
    python, groups = unbabel_python(), candidates(70)
    torch.manual_seed(0)
    tiny_comet.write_encoder(tmp_path / "encoder", "xlm-roberta").save_pretrained(tmp_path / "encoder")
    (tmp_path / "sources.txt").write_text("\n".join(SOURCES) + "\n")
    (tmp_path / "candidates.txt").write_text("".join(f"{text}\n" for group in groups for text in group))
    done = subprocess.run(
        [python, "-m", "tests.analysis.comet_mbr", tmp_path / "encoder", "70"],
        cwd=tmp_path,
        env={
            **os.environ,
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPATH": str(ROOT),
            "CUDA_VISIBLE_DEVICES": "",
        },
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    chosen = mbr(groups, "comet", sources=SOURCES, model=tmp_path / "model")
    assert chosen.best == (tmp_path / "best.txt").read_text().splitlines()
    expected = np.array(json.loads((tmp_path / "utilities.json").read_text()))
    assert np.ptp(expected, axis=1).min() > 100 * TOLERANCE
    assert np.array(chosen.utilities) == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize("kind", tiny_comet.CLASSES)
def test_each_kind_of_model_equals_its_own_scores(kind, tmp_path, monkeypatch):
    from refscore.scorers.comet.encoder import Encoder

    scorer, groups = CometScorer(model=tiny_comet.build(tmp_path, kind)), candidates(4)
    references = [["the cat sat", "a cat"], ["the dog"]]
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, batch: encoded.extend(batch) or encode(self, batch))
    among, against = (mbr(groups, scorer, sources=SOURCES, references=given) for given in (None, references))
    assert len(encoded) == len(set(map(tuple, encoded)))

    for row, (group, source) in enumerate(zip(groups, SOURCES, strict=True)):
        others = [group[:at] + group[at + 1 :] for at in range(4)]
        for chosen, theirs in ((among, others), (against, [references[row]] * 4)):
            expected = scorer.score(group, theirs, [source] * 4).scores
            assert chosen.utilities[row] == pytest.approx(expected, abs=TOLERANCE)


def test_missing_sources_are_refused_and_cut_texts_are_counted(tmp_path):
    scorer = CometScorer(model=tiny_comet.build(tmp_path))
    with pytest.raises(RefscoreError, match="needs sources"):
        mbr(candidates(3), scorer)
    with pytest.warns(RefscoreWarning, match="1 text was cut"):
        mbr([["the cat " * 400, "a cat", "a dog"]], scorer, sources=["die Katze"])
