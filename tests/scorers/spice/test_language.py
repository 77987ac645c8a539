"""Each row's language: four are told from the references, and the others must be named."""

import re
import sys

import pytest

from refscore import RefscoreError, RefscoreWarning, SpiceScorer, mbr
from refscore.core.statistics import Statistics
from refscore.scorers.spice.language import language_of
from refscore.text.tokenizers.morphemes import _load_mecab
from tests.support import rows

FOREIGN = [
    '"Собака бежит по траве"',
    "Zwei Frauen sitzen auf einer Bank und lesen.",
    "Ein Mann springt in den Pool.",
    "un perro corre por el parque",
    "Un chien court dans l'herbe.",
    "Uma mulher corta cebolas.",
    "Een hond rent door het park.",
    "Một con chó đang chạy trên cỏ.",
    "Pieni ruskea koira juoksee vihreällä nurmikolla pallon perässä.",
    "Le chat dort sur le canapé.",
    "El gato duerme en el sofá.",
    "EL PERRO CORRE POR EL PARQUE",
    "Il cane corre nel parco.",
    "Pessoas caminhando na praia.",
    "Een man in een boot op het water.",
    "Kedi kanepede uyuyor.",
    "Kissa nukkuu sohvalla.",
    "Kucing tidur di sofa.",
    "Hai đứa trẻ chơi bóng đá.",
    "Czerwony autobus na ulicy.",
]
BY_SCRIPT = {
    "공원에서 뛰는 강아지": "ko",
    "Apple Watch Ultra를 찬 남자": "ko",
    "大韓民國의 국기": "ko",
    "两个女人坐在桌子旁。": "zh",
    "兩個女人坐在桌子旁": "zh",
    "一个男人在用laptop": "zh",
    "「犬が走る」": "ja",
    "テレビ": "ja",
    "東京駅前": "ja",
}
ENGLISH = [
    "",
    "2024",
    "Pizza",
    "Bibimbap",
    "pho bo",
    "crème brûlée",
    "Spaghetti aglio olio e peperoncino",
    "huevos rancheros con pico de gallo",
    "kimchi jjigae, tteokbokki, japchae, bulgogi",
    "la sagrada familia, barcelona",
    "Kylian Mbappé, Lionel Messi, Neymar, Sergio Ramos, Achraf Hakimi, Marquinhos",
    "die cast hotwheels",
    "Der Spiegel magazine",
    "un peacekeepers patrol kinshasa streets",
    "Kimchi 김치찌개",
    "pokemon pikachu plushie",
    "A vlogger livestreaming on tiktok.",
    "A girafe eatting leafs.",
    "1girl, solo, thighhighs, twintails, serafuku, ahoge",
    "A Les Paul guitar.",
    "A BOY HOLDING A MIT IN A DEN.",
    "NVIDIA GEFORCE RTX GPU.",
    "Salmon en croute.",
    "El Capitan at dusk.",
    "A sign reading 禁止停车",
    'A banner: "Ein Hund läuft über die Wiese"',
    "A bowl of bún bò huế with chả lụa",
]


@pytest.mark.parametrize("caption", FOREIGN)
def test_references_in_another_language_are_refused(builtin_scorer, caption):
    with pytest.raises(RefscoreError, match=r"references\[1\] is not English.*lang='en'"):
        builtin_scorer.score(["a dog", caption], ["a dog", caption])
    with pytest.raises(RefscoreError, match="text is not English"):
        builtin_scorer.scene_graph(caption)


@pytest.mark.parametrize("caption", ENGLISH)
def test_names_dishes_and_quotations_are_not_refused(caption):
    assert language_of([caption]) in ("en", "unsure")


def test_what_cannot_be_told_is_scored_with_a_note(builtin_scorer):
    with pytest.warns(RefscoreWarning, match=r"In 1 row, most words.*references\[1\]"):
        assert builtin_scorer.score(["a dog", "bibimbap"], ["a dog", "bibimbap"]).score == 1


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("options", [{"lang": "en-GB"}, {"raw": True}, {"lang": "de", "raw": True}])
def test_the_refusal_can_be_turned_off(options):
    assert SpiceScorer(**options).score(["ein hund im park"], ["ein hund im park"]).score == 1


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("odd", ["Собака бежит по траве", "Ein Hund läuft über die Wiese."])
def test_mbr_passes_over_an_odd_sample_and_refuses_an_input_in_another_language(builtin_scorer, odd):
    samples = [odd, "a brown dog runs", "a dog runs on grass", "a dog"]
    assert mbr([samples], builtin_scorer).utilities[0][0] == 0
    with pytest.raises(RefscoreError, match=r"candidates\[1\] is not English"):
        mbr([samples, [odd, odd]], builtin_scorer)


@pytest.mark.parametrize(("caption", "lang"), BY_SCRIPT.items())
def test_the_script_shows_the_language(caption, lang):
    assert language_of([caption]) == lang


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_a_row_scores_the_same_alone_and_among_other_languages(builtin_scorer):
    predictions = ["개가 공을 쫓는다", "a red bus", "白い猫が寝る", "고양이가 잔다", "一只黑狗", "a dog"]
    references = [
        "개가 뛴다",
        "a blue bus on a road",
        "黒い猫が寝る",
        "고양이가 잔다",
        "一只白狗",
        "개가 뛴다",
    ]
    together = builtin_scorer.score(predictions, references)
    alone = [builtin_scorer.statistics([a], [b]) for a, b in zip(predictions, references, strict=True)]
    merged = builtin_scorer.result(Statistics.merge(alone))
    assert merged.to_dict(details=True)["spice_tuples"] == together.to_dict(details=True)["spice_tuples"]
    assert (merged.scores, merged.signature) == (together.scores, together.signature)
    assert all(together.scores[:-1])
    assert together.scores[-1] == 0
    assert re.search(r"\|tagger:ja-mecab-.*-rules\d+\+ko-mecab-.*-rules\d+\+zh-", together.signature)


@pytest.mark.filterwarnings("error::refscore.RefscoreWarning")
def test_mbr_ranks_korean_samples(builtin_scorer):
    samples = ["고양이가 잔다", "갈색 개가 공을 쫓는다", "개가 공을 쫓고 있다", "갈색 개"]
    assert mbr([samples], builtin_scorer).utilities[0][0] < mbr([samples], builtin_scorer).utilities[0][1]


@pytest.mark.parametrize(
    ("options", "prediction", "reference", "message"),
    [
        ({}, "犬が走る", "犬", "read as Chinese.*lang='ja'"),
        ({"lang": "ko"}, "a dog", "a dog", "not in the script"),
    ],
)
@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_a_row_that_may_be_misread_gets_a_warning(options, prediction, reference, message):
    warnings = SpiceScorer(**options).score([prediction], [reference]).warnings
    assert any(re.search(message, str(warning)) for warning in warnings)


def test_raw_is_the_english_scorer_whatever_the_script():
    assert "mecab" not in SpiceScorer(lang="ko", raw=True).score(["개가 뛴다"], ["개가 뛴다"]).signature


def test_a_missing_tagger_gives_its_install_command(builtin_scorer, monkeypatch):
    _load_mecab.cache_clear()
    monkeypatch.setitem(sys.modules, "mecab_ko", None)
    with pytest.raises(ImportError, match=r"pip install .*mecab-ko"):
        builtin_scorer.score(["개가 뛴다"], ["개가 뛴다"])


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("fixture", ["builtin_scorer", "soft_scorer"])
def test_a_prediction_in_another_script_scores_zero(fixture, request):
    scorer = request.getfixturevalue(fixture)
    predictions = ["一只狗在跑。", "버스 66", "Собака бежит по траве"]
    references = ["Two women sit at a table。", "The number 66", "A dog runs on the grass."]
    assert scorer.score(predictions, references).scores == [0, 0, 0]


@pytest.mark.parametrize("data", ["coco_karpathy_test", "flickr8k_expert", "coco_demo_1000"])
def test_no_real_english_caption_is_refused_even_alone(data):
    assert {language_of([text]) for row in rows(data) for text in row["references"]} <= {"en", "unsure"}


@pytest.mark.parametrize(
    ("lang", "told", "least"),
    [("de", "other", 0.9), *[(each, each, 0.99) for each in ("en", "ko", "zh", "ja")]],
)
def test_the_language_of_translated_captions(lang, told, least):
    found = [language_of(row["references"]) for row in rows("sts_captions") if row["lang"] == lang]
    assert found.count(told) / len(found) >= least
    assert lang == "de" or "other" not in found
