"""The classes that harnesses and self-critical training import, and the warnings that all of them give."""

import math
import pickle
from types import SimpleNamespace

import pytest
from pycocoevalcap.bleu import bleu, bleu_scorer
from pycocoevalcap.cider import cider, cider_scorer

import refscore
from refscore import coco
from refscore.coco.bleu.bleu_scorer import BleuScorer
from refscore.integrations.coco.cider import PlainCider
from tests.support import as_coco, close
from tests.tiny_models import sentences

CAPTIONS = sentences(30, seed=1)
GROUPS = [sentences(3, seed) for seed in range(10, 40)]


def filled(scorer, rows=30):
    for row in zip(CAPTIONS[:rows], GROUPS, strict=False):
        scorer += row
    return scorer


def test_cider_scorer_equals_the_original():
    ours, official = filled(coco.CiderScorer(sigma=3.0)), filled(cider_scorer.CiderScorer(sigma=3.0))
    ours += filled(coco.CiderScorer(), 2)
    official += filled(cider_scorer.CiderScorer(), 2)
    assert ours.compute_score()[1] == close(official.compute_score()[1])
    with pytest.raises(AttributeError, match="ignore document_frequency"):
        ours.document_frequency = official.document_frequency


@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize("option", [None, "closest", "shortest", "average"])
def test_bleu_scorer_equals_the_original(option, rows):
    scores, by_image = filled(BleuScorer(), rows).compute_score(option)
    expected, expected_by_image = filled(bleu_scorer.BleuScorer(), rows).compute_score(option)
    assert (scores, by_image[1]) == (close(expected), close(expected_by_image[1]))


def test_self_critical_samples_get_the_scores_of_the_converted_table(tmp_path, monkeypatch):
    official = filled(cider_scorer.CiderScorer())
    expected = official.compute_score()[1]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "train.p").write_bytes(pickle.dumps(official.document_frequency))
    with pytest.raises(ValueError, match=r"data.train\.idf.*no pickle.*from_counts"):
        coco.CiderD(df="train")

    counts = {ngram: count for ngram, count in official.document_frequency.items() if count}
    refscore.IdfTable.from_counts(counts, round(math.exp(official.ref_len))).save("data/train.idf")
    images = [7, 7, 3]
    samples = [{"image_id": image, "caption": [CAPTIONS[image]]} for image in images]
    for df in ("train", "data/train.p", tmp_path / "data" / "train.idf"):
        assert coco.CiderD(df=df).compute_score(dict(enumerate(GROUPS)), samples)[1] == close(
            expected[images]
        )
    assert coco.CiderD(df="train").compute_score({3: GROUPS[3]}, samples[2:])[0] == close(expected[3])


def test_attributes_that_scripts_set_count():
    def scores(cider_class, accumulator_class, bleu_class):
        by_dict, by_row, orders = cider_class(), filled(accumulator_class()), bleu_class()
        by_dict._sigma = by_row.sigma = 1.5
        orders._n = 2
        captions = as_coco(CAPTIONS, GROUPS)
        ciders = by_dict.compute_score(*captions)[0], by_row.compute_score()[0]
        return [*ciders, *orders.compute_score(*captions)[0]]

    expected = scores(cider.Cider, cider_scorer.CiderScorer, bleu.Bleu)
    assert scores(coco.Cider, coco.CiderScorer, coco.Bleu) == close(expected)


@pytest.mark.parametrize(
    ("base", "step"), [(coco.CiderScorer, "compute_doc_freq"), (coco.Rouge, "calc_score")]
)
def test_a_subclass_whose_own_step_would_be_skipped_is_refused(base, step):
    with pytest.raises(ValueError, match=f"Changed overrides {step}"):
        type("Changed", (base,), {step: print})


def test_plain_cider_does_not_penalise_length():
    gts = {1: ["a dog"], 2: ["the cat"]}
    res = [{"image_id": 1, "caption": ["dog " * 30]}, {"image_id": 2, "caption": ["the cat"]}]
    assert PlainCider(n=1).compute_score(gts, res)[1] == close([10 / math.sqrt(2), 10])


@pytest.mark.parametrize("scorer", [coco.Bleu, coco.Rouge, coco.Cider])
@pytest.mark.parametrize(
    ("caption", "reference", "message"),
    [
        ("今天早上下了大雨", "今天早上下了小雨", "without spaces.*image 1.*tokenizer='zh'.*own scorers"),
        ("a dog runs </s>", "a dog sits", r"keeps special tokens.*1 row, first image 1"),
    ],
)
def test_scorers_give_the_modules_warnings_once(scorer, caption, reference, message):
    captions, instance = as_coco(["a red cat sits", caption], [["a red cat runs"], [reference]]), scorer()
    with pytest.warns(refscore.RefscoreWarning, match=message) as caught:
        [instance.compute_score(*captions) for _ in range(2)]
    assert len(caught) == 1


def test_marks_are_found_before_the_tokenizer_takes_them_apart():
    results = {4: [{"caption": "A cat."}], 9: [{"caption": "A dog runs.<|im_end|>"}]}
    with pytest.warns(refscore.RefscoreWarning, match="keeps special tokens.*image 9"):
        coco.PTBTokenizer().tokenize(results)
    references = {4: [{"caption": "A cat sits."}], 9: [{"caption": "A dog is running."}]}
    sides = (SimpleNamespace(imgToAnns=each, getImgIds=lambda: [4, 9]) for each in (references, results))
    with pytest.warns(refscore.RefscoreWarning, match="keeps special tokens.*image 9") as caught:
        coco.COCOEvalCap(*sides, spice=False).evaluate()
    assert len(caught) == 1


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_the_classes_are_raw_and_their_advice_works():
    predictions, references = (
        ["a red cat sits </s>", "一只小狗在追球"],
        [["a red cat sits", ""], ["一只小狗在追球"]],
    )
    with pytest.warns(refscore.RefscoreWarning, match="Empty references count as real"):
        assert coco.Rouge().compute_score(*as_coco(predictions, references))[0] < 1
    for options in {}, {"tokenizer": "zh"}:
        assert refscore.RougeScorer("coco", **options).score(predictions, references).score == close(1)
