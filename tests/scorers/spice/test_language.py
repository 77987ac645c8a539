"""References in other languages are refused, and English ones never."""

import pytest

from refscore import RefscoreError, RefscoreWarning, SpiceScorer, mbr
from refscore.scorers.spice.language import language_of
from tests.support import rows

FOREIGN = [
    "공원에서 뛰는 강아지",
    "两个女人坐在桌子旁。",
    "一个男人在用laptop",
    "「犬が走る」",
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
    assert language_of([caption]) != "other"


def test_what_cannot_be_told_is_scored_with_a_note(builtin_scorer):
    with pytest.warns(RefscoreWarning, match=r"In 1 row, most words.*references\[1\]"):
        assert builtin_scorer.score(["a dog", "bibimbap"], ["a dog", "bibimbap"]).score == 1


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("options", [{"lang": "en-GB"}, {"raw": True}, {"lang": "de", "raw": True}])
def test_the_refusal_can_be_turned_off(options):
    assert SpiceScorer(**options).score(["ein hund im park"], ["ein hund im park"]).score == 1


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("odd", ["一只狗在跑。", "Ein Hund läuft über die Wiese."])
def test_mbr_passes_over_an_odd_sample_and_refuses_an_input_in_another_language(builtin_scorer, odd):
    samples = [odd, "a brown dog runs", "a dog runs on grass", "a dog"]
    assert mbr([samples], builtin_scorer).utilities[0][0] == 0
    with pytest.raises(RefscoreError, match=r"candidates\[1\] is not English"):
        mbr([samples, [odd, odd]], builtin_scorer)


def test_another_lang_is_refused_at_once():
    with pytest.raises(RefscoreError, match="lang='de' cannot be scored"):
        SpiceScorer(lang="de")


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("fixture", ["builtin_scorer", "soft_scorer"])
def test_a_prediction_in_another_script_scores_zero(fixture, request):
    scorer = request.getfixturevalue(fixture)
    predictions = ["一只狗在跑。", "버스 66", "Собака бежит по траве"]
    references = ["Two women sit at a table。", "The number 66", "A dog runs on the grass."]
    assert scorer.score(predictions, references).scores == [0, 0, 0]


@pytest.mark.parametrize("data", ["coco_karpathy_test", "flickr8k_expert", "coco_demo_1000"])
def test_no_real_english_caption_is_refused_even_alone(data):
    assert "other" not in {language_of([text]) for row in rows(data) for text in row["references"]}


@pytest.mark.parametrize(
    ("lang", "least", "most"), [("en", 0, 0), ("de", 0.9, 1), *[(each, 1, 1) for each in ("ko", "zh", "ja")]]
)
def test_the_share_of_translated_captions_that_is_refused(lang, least, most):
    found = [language_of(row["references"]) for row in rows("sts_captions") if row["lang"] == lang]
    assert least <= found.count("other") / len(found) <= most
