"""The tokenizer and scorers of refscore.coco beside pycocoevalcap's. test_script.py covers METEOR."""

import importlib
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu as OfficialBleu
from pycocoevalcap.cider.cider import Cider as OfficialCider
from pycocoevalcap.rouge.rouge import Rouge as OfficialRouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer as OfficialTokenizer

import refscore
from refscore import RefscoreWarning, coco
from refscore.coco import Bleu, Cider, Meteor, PTBTokenizer, Rouge, Spice
from tests.support import as_coco, close, require_java

GTS = {9: ["a dog runs on the grass", "a brown dog runs"], 2: ["two cats sleep on a bed"]}
RES = {2: ["a cat sleeps on a bed"], 9: ["a dog runs on grass"]}

TEXTS = st.lists(st.sampled_from(["a", "b", "B", "c.", "", "\t", "\xa0", "\n"]), max_size=7).map(" ".join)
IMAGES = st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=3)), min_size=1, max_size=5)


@pytest.mark.parametrize(
    "path",
    [
        "eval.COCOEvalCap",
        "eval.Cider",
        "bleu.bleu.Bleu",
        "meteor.meteor.Meteor",
        "rouge.rouge.Rouge",
        "cider.cider.Cider",
        "spice.spice.Spice",
        "tokenizer.ptbtokenizer.PTBTokenizer",
    ],
)
def test_classes_are_where_pycocoevalcap_has_them(path):
    module, _, name = path.rpartition(".")
    official = getattr(importlib.import_module(f"pycocoevalcap.{module}"), name)
    ours = getattr(importlib.import_module(f"refscore.coco.{module}"), name)
    assert ours is getattr(coco, name)
    public = {name for name in vars(official) if not name.startswith("_")} - {"float_convert"}
    assert public <= set(vars(ours))


def test_every_form_of_import_works_first_and_loads_no_large_library():
    script = """
import refscore.coco.cider.cider as module, refscore.coco.eval, sys
from refscore.coco.bleu import bleu
assert module.Cider is refscore.coco.eval.Cider and bleu.Bleu is refscore.coco.Bleu
assert not {"torch", "evaluate", "spacy", "stanza", "pycocoevalcap"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_module_that_is_not_covered_is_plainly_missing():
    with pytest.raises(ModuleNotFoundError, match="wmd"):
        importlib.import_module("refscore.coco.wmd")


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize(
    ("kind", "official", "options"),
    [
        (Bleu, OfficialBleu, {}),
        (Bleu, OfficialBleu, {"n": 2}),
        (Rouge, OfficialRouge, {}),
        (Cider, OfficialCider, {}),
        (Cider, OfficialCider, {"n": 6, "sigma": 2}),
    ],
)
@given(IMAGES)
def test_scores_and_types_equal_the_official_ones(kind, official, options, images):
    gts, res = as_coco(*zip(*images, strict=True))
    assume(kind is not Cider or any(text.strip() for group in gts.values() for text in group))
    results = kind(**options).compute_score(gts, res), official(**options).compute_score(gts, res)
    for ours, theirs in zip(*results, strict=True):
        assert type(ours) is type(theirs)
        assert np.array(ours) == close(np.array(theirs))


@pytest.mark.parametrize("verbose", [0, 1, 2])
def test_bleu_prints_the_same_counts(verbose, capsys):
    OfficialBleu(3).compute_score(GTS, RES, verbose=verbose)
    expected = capsys.readouterr().out
    Bleu(3).compute_score(GTS, RES, verbose=verbose)
    assert capsys.readouterr().out == expected


def test_rouge_of_one_image_follows_beta():
    ours, theirs = Rouge(), OfficialRouge()
    ours.beta = theirs.beta = 3
    assert ours.calc_score(RES[9], GTS[9]) == close(theirs.calc_score(RES[9], GTS[9]))


def test_cider_warns_where_the_official_score_misleads():
    with pytest.warns(RefscoreWarning, match="single image"):
        assert Cider().compute_score({9: GTS[9]}, {9: RES[9]})[0] == 0
    with pytest.warns(RefscoreWarning, match="only lowers"):
        Cider(n=5).compute_score(GTS, RES)


def test_orders_on_which_pycocoevalcap_crashes_are_scored():
    rows = [RES[image][0] for image in GTS], list(GTS.values())
    assert Cider(n=2).compute_score(GTS, RES)[0] == close(refscore.CiderDScorer(n=2).score(*rows).score)
    assert Bleu(5).compute_score(GTS, RES)[0][4] == close(
        refscore.BleuScorer("coco", max_order=5).score(*rows).score
    )


def test_tokenizer_equals_the_jar_where_one_caption_changes_the_one_before():
    require_java()
    generator = random.Random(0)
    starts = ["A dog", "The end", "a dog", "Dogs", "2 dogs", " 2 dogs", " It is", "A", "It's", "Mr. X", '"A']
    ends = ["B.", "b. ", "B", "No.", "no. ", "no", "fig.", "art .", 'B."', "U.S.", "etc.", "x-B.", "B.."]

    def caption():
        parts = generator.choice(starts), generator.choice(ends)
        return generator.choices([" ".join(parts), *parts, "", " "], [10, 2, 2, 1, 1])[0]

    captions = {f"{i}": [{"caption": caption()} for _ in range(generator.randint(0, 3))] for i in range(3000)}
    captions["last"] = [{"caption": "Plan B."}]
    assert PTBTokenizer().tokenize(captions) == OfficialTokenizer().tokenize(captions)


def test_line_breaks_never_shift_captions_to_another_image():
    tokenized = PTBTokenizer().tokenize({1: [{"caption": "A\r\ndog\u2028runs."}], 2: ["A cat."], 3: []})
    assert tokenized == {1: ["a dog runs"], 2: ["a cat"]}
    assert PTBTokenizer().tokenize({}) == {}
    assert Meteor().compute_score({1: ["a\ndog"], 2: ["a cat"]}, {1: ["a dog"], 2: ["a\rcat"]})[1] == [1, 1]


@pytest.mark.parametrize("kind", [Bleu, Meteor, Rouge, Cider])
def test_scorers_can_be_sent_to_another_process(kind):
    scorer = kind()
    expected = scorer.compute_score(GTS, RES)[0]
    assert pickle.loads(pickle.dumps(scorer)).compute_score(GTS, RES)[0] == expected


@pytest.mark.parametrize("kind", [Bleu, Meteor, Rouge, Cider, Spice])
@pytest.mark.parametrize(
    ("gts", "res", "message"),
    [
        (GTS, {"9": ["a"], 2: ["a"]}, "res lacks 9 and gts lacks '9'"),
        ({}, {}, "no images"),
        (list(GTS.values()), RES, "gts must be a dict"),
        (GTS, {**RES, 9: ["a", "b"]}, r"res\[9\] has 2 captions"),
        (GTS, {**RES, 9: "a"}, r"res\[9\] must be a list"),
        ({**GTS, 2: "two cats"}, RES, r"gts\[2\] must be a list"),
        ({**GTS, 2: []}, RES, r"gts\[2\] has no references"),
        ({**GTS, 2: ["a", 3]}, RES, r"gts\[2\]\[1\] must be a string"),
        (GTS, {**RES, 2: [{"caption": "a"}]}, r"res\[2\]\[0\] must be a string, not dict"),
    ],
)
def test_bad_input_names_the_image(kind, gts, res, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kind().compute_score(gts, res)


@pytest.mark.parametrize(
    ("captions", "message"),
    [
        ([{"caption": "a"}], "must be a dict"),
        ({7: "a dog"}, r"captions\[7\] must be a list"),
        ({7: [{"text": "a"}]}, 'image 7 must be a dict with a "caption"'),
        ({1: ["a"], 7: [{"caption": None}]}, r"captions\[7\]\[0\] must be a string"),
    ],
)
def test_bad_annotations_name_the_image(captions, message):
    with pytest.raises((TypeError, ValueError), match=message):
        PTBTokenizer().tokenize(captions)
