"""One language for each row, and the macro average's intervals and tests."""

import pickle
import random
from statistics import fmean

import numpy as np
import pytest

import refscore
from refscore.analysis.comparison.results import macro_average
from refscore.core.languages import score_languages
from refscore.text.batch import Batch
from refscore.text.languages import target_language

LANGS = ["de", "zh", "en"] * 20
WORDS = {
    "de": ["der ", "Hunde ", "laufen ", "heute ", "weit "],
    "zh": "狗在公园跑",
    "en": ["dogs ", "ran ", "far ", "off "],
}
_draw = random.Random(0)
_words = [_draw.choices(WORDS[lang], k=10) for lang in LANGS]
REFERENCES = ["".join(words) for words in _words]
SYSTEMS = {
    name: ["".join(word if _draw.random() < kept else words[0] for word in words) for words in _words]
    for name, kept in (("old", 0.6), ("new", 0.9))
}


@pytest.mark.parametrize("name", ["Bleu", "Chrf", "Ter", "Rouge", "Meteor", "CiderD"])
def test_each_language_scores_as_it_does_alone(name):
    kind = getattr(refscore, f"{name}Scorer")
    found = score_languages(kind(), Batch.check(SYSTEMS["old"], REFERENCES), LANGS)
    found = pickle.loads(pickle.dumps(found))
    alone = [kind(lang=LANGS[at]).score(SYSTEMS["old"][at::3], REFERENCES[at::3]) for at in range(3)]
    assert found.score == pytest.approx(fmean(each.score for each in alone))
    report, key = found.to_dict(details=True), found.scorer.keys[0]
    for at, (lang, own) in enumerate(zip(LANGS, alone, strict=False)):
        assert found.groups[lang].to_dict(True) == found.by(LANGS)[lang].to_dict(True) == own.to_dict(True)
        assert (report[f"{key}/{lang}"], report[f"{key}_scores"][at::3]) == (own.score, own.scores)
    assert found.subset(range(30)).score == pytest.approx(
        fmean(each.subset(range(10)).score for each in alone)
    )


def test_compare_gives_the_average_and_each_language():
    judge = {"judge": {name: list(range(60)) for name in SYSTEMS}}
    found = refscore.compare(SYSTEMS, REFERENCES, ["bleu", "cider_d"], lang=LANGS, resamples=99, scores=judge)
    for at, lang in enumerate(LANGS[:3]):
        own = {name: texts[at::3] for name, texts in SYSTEMS.items()}
        alone = refscore.compare(own, REFERENCES[at::3], "cider_d", lang=lang, resamples=99)
        assert found.groups[lang].estimates["new"]["cider_d"] == alone.estimates["new"]["cider_d"]
    assert macro_average(found.groups).estimates == found.estimates
    bleu = found.estimates["new"]["bleu"]
    assert bleu.low < bleu.score < bleu.high
    assert bleu.p_value == 0.01


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_resampling_stays_within_groups_and_each_is_drawn_apart(test):
    def averaged(column, labels):
        systems, scores = {"a": ["x"] * 200, "b": ["x"] * 200}, {"s": {"a": [0] * 200, "b": column}}
        found = refscore.compare(systems, None, scores=scores, test=test)
        return macro_average(found.by(labels)).estimates["b"]["s"]

    constant = averaged([0] * 20 + [1] * 180, [0] * 20 + [1] * 180)
    assert (constant.low, constant.score, constant.high) == (0.5, 0.5, 0.5)
    # Drawn alike, two copies of a group would be no surer than one.
    twice = averaged([-1, 1] * 100, [0] * 100 + [1] * 100)
    assert twice.high - twice.low == pytest.approx(2 * 1.96 / np.sqrt(200), rel=0.12)
    assert twice.p_value == 1


def test_messages_name_the_row_among_all():
    predictions = SYSTEMS["old"].copy()
    predictions[7] += "<|im_end|>"
    with pytest.warns(refscore.RefscoreWarning, match=r"In zh: .*systems\['old'\]\[7\]"):
        refscore.compare({**SYSTEMS, "old": predictions}, REFERENCES, "bleu", lang=LANGS, resamples=9)
    for lang, message in (
        ([*LANGS[1:], None], r"lang\[59\]"),
        ([*LANGS[1:], "German"], r"lang\[59\]"),
        (LANGS[1:], "59"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            refscore.compare(SYSTEMS, REFERENCES, "bleu", lang=lang)


@pytest.mark.parametrize(
    ("cell", "target"),
    [
        ("en-de", "de"),
        ("zh-CN", "zh-CN"),
        ("zh-CN-en", "en"),
        ("en-zh_TW", "zh-TW"),
        ("eng_Latn-kor_Hang", "kor-Hang"),
    ],
)
def test_a_pair_means_its_target(cell, target):
    assert target_language(cell) == target
