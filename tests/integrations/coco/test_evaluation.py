"""COCOEvalCap, and SPICE with a parser, without one and switched off."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

import refscore
from refscore import RefscoreWarning
from refscore.coco import COCOEvalCap, Spice
from tests.support import close

# The ids are not in order, because SPICE alone sorts them.
GTS = {9: ["a brown dog runs on the grass"], 2: ["two cats sleep on a bed"], 5: ["a man rides a horse"]}
RES = {9: ["a brown dog runs on the grass"], 2: ["a red bus"], 5: ["a man holds a kite"]}
OTHERS = ["Bleu_1", "Bleu_2", "Bleu_3", "Bleu_4", "METEOR", "ROUGE_L", "CIDEr"]


@pytest.fixture(autouse=True)
def no_choice_and_no_models(monkeypatch, tmp_path):
    monkeypatch.delenv("REFSCORE_COCO_SPICE", raising=False)
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def spacy_spice():
    pytest.importorskip("en_core_web_sm")
    return Spice(parser="spacy")


def evaluation_of(gts=GTS, res=RES, **options):
    def as_coco_object(captions):
        annotations = {image: [{"caption": text} for text in group] for image, group in captions.items()}
        return SimpleNamespace(imgToAnns=annotations, getImgIds=lambda: list(captions))

    return COCOEvalCap(as_coco_object(gts), as_coco_object(res), **options)


def test_spice_gives_categories_in_the_order_of_the_sorted_ids(spacy_spice):
    score, images = spacy_spice.compute_score(GTS, RES)
    expected = refscore.SpiceScorer(parser="spacy").score(
        [RES[image][0] for image in (2, 5, 9)], [GTS[image] for image in (2, 5, 9)]
    )
    assert type(score) is np.float64
    assert score == close(expected.score)
    assert [image["All"]["f"] for image in images] == close(expected.scores)

    bus, _, dog = images
    assert set(dog) == {"All", "Object", "Attribute", "Relation", "Color", "Cardinality", "Size"}
    assert dog["Color"] == {"pr": 1, "re": 1, "f": 1, "tp": 1, "fp": 0, "fn": 0, "numImages": 1}
    assert bus["Cardinality"] == {"pr": 0, "re": 0, "f": 0, "tp": 0, "fp": 0, "fn": 1, "numImages": 1}
    # The references of this image name no colour.
    assert all(math.isnan(bus["Color"][name]) for name in ("pr", "re", "f"))
    assert bus["Color"]["fp"] == 1


def test_the_environment_chooses_the_parser_and_each_image_gets_its_own_spice(
    spacy_spice, monkeypatch, capsys
):
    monkeypatch.setenv("REFSCORE_COCO_SPICE", "spacy:en_core_web_sm")
    evaluation = evaluation_of()
    evaluation.evaluate()
    score = spacy_spice.compute_score(GTS, RES)[0]
    assert list(evaluation.eval) == [*OTHERS, "SPICE"]
    assert evaluation.eval["SPICE"] == close(score)
    assert capsys.readouterr().out.endswith(f"computing SPICE score...\nSPICE: {score:.3f}\n")
    assert [image["image_id"] for image in evaluation.evalImgs] == [9, 2, 5]
    assert [image["SPICE"]["All"]["f"] for image in evaluation.evalImgs][:2] == [1, 0]


def test_an_argument_beats_the_environment(monkeypatch):
    pytest.importorskip("en_core_web_sm")
    monkeypatch.setenv("REFSCORE_COCO_SPICE", "off")
    evaluation = evaluation_of(spice=Spice(parser="spacy"))
    evaluation.evaluate()
    assert 0 < evaluation.eval["SPICE"] < 1


def test_without_models_the_other_scores_stand_and_spice_has_no_number(tmp_path, capsys):
    evaluation = evaluation_of(spice=Spice(model_dir=tmp_path))
    evaluation.setEval(0.2, "SPICE")
    evaluation.setImgToEvalImgs([{}], [9], "SPICE")
    with pytest.warns(RefscoreWarning, match="(?s)SPICE was not computed.*stanza.*_COCO_SPICE=builtin"):
        evaluation.evaluate()
    assert list(evaluation.eval) == OTHERS
    assert [list(image) for image in evaluation.evalImgs] == [["image_id", *OTHERS]] * 3
    assert capsys.readouterr().out.endswith("SPICE: not computed\n")


def test_spice_alone_raises_when_it_cannot_run(tmp_path, monkeypatch):
    with pytest.raises((OSError, ImportError), match="stanza"):
        Spice(model_dir=tmp_path).compute_score(GTS, RES)
    monkeypatch.setenv("REFSCORE_COCO_SPICE", "off")
    with pytest.raises(RuntimeError, match="switched off"):
        Spice().compute_score(GTS, RES)


def test_interrupting_spice_keeps_the_other_scores(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(refscore.SpiceScorer, "measure", interrupt)
    evaluation = evaluation_of()
    with pytest.raises(KeyboardInterrupt):
        evaluation.evaluate()
    assert list(evaluation.eval) == OTHERS
    assert len(evaluation.evalImgs) == 3


@pytest.mark.filterwarnings("error::refscore.RefscoreWarning")
@pytest.mark.parametrize(("variable", "options"), [("off", {}), ("spacy", {"spice": False})])
def test_spice_can_be_left_out(variable, options, monkeypatch, capsys):
    monkeypatch.setenv("REFSCORE_COCO_SPICE", variable)
    evaluation = evaluation_of(**options)
    evaluation.evaluate()
    assert list(evaluation.eval) == OTHERS
    assert "SPICE" not in capsys.readouterr().out


def test_a_mistaken_choice_of_parser_is_refused(monkeypatch):
    with pytest.raises(TypeError, match="Spice"):
        evaluation_of(spice="spacy")
    monkeypatch.setenv("REFSCORE_COCO_SPICE", "spcy")
    with pytest.raises(ValueError, match="REFSCORE_COCO_SPICE must be"):
        evaluation_of().evaluate()


def test_an_image_without_a_result_is_named_with_the_fix():
    evaluation = evaluation_of(res={9: RES[9], 2: RES[2]}, spice=False)
    with pytest.raises(ValueError, match=r"no result for image 5\..*params\['image_id'\]"):
        evaluation.evaluate()
    evaluation.params["image_id"] = np.array([2, 9, 2])
    evaluation.evaluate()
    assert list(evaluation.imgToEval) == [2, 9]


def test_unsegmented_chinese_gets_a_warning():
    captions = {1: ["一只棕色的狗在草地上奔跑"], 2: ["两只猫在床上睡觉"]}
    with pytest.warns(RefscoreWarning, match="without spaces.*own scorers"):
        evaluation_of(captions, captions, spice=False).evaluate()
