"""Text written without spaces is scored by characters, row by row, and no tokenizer loses a letter."""

import random
import sys
import unicodedata

import pytest
import regex
import sacrebleu

import refscore
from refscore import BleuScorer, ChrfScorer, CiderDScorer, IdfTable, MeteorScorer, RougeScorer, TerScorer
from refscore.core.statistics import Statistics
from refscore.scorers.meteor.normalizer import Normalizer
from refscore.text.batch import Batch
from refscore.text.tokenizers.registry import choose_tokenizer
from refscore.text.unspaced import script_of
from tests.support import rows, systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

TEXTS = {
    "CHINESE": [
        "下雨",
        "今天早上下了小雨。",
        "我有 3 个苹果和 2 个梨",
        "这是给 PBML 的。",
        "我用iPhone和MacBook",
        "我喜欢 Taylor Swift",
        "记者：Florence Tan",
        "今天天气很好 我们出去玩吧",
        "春眠\n晓",
        "他用韩语说了一句“안녕”。",
        "携帯用甘味料。",
    ],
    "JAPANESE": [
        "赤い電車が駅に止まっている",
        "歩行者が自動車にはねられ死亡 男逮捕",
        "新しい iPhone 15 を買った",
        "ｺﾝﾆﾁﾊ",
    ],
    "SOUTH_EAST_ASIAN": [
        "ฝนตกหนัก",
        "สวัสดีครับ ยินดีต้อนรับ",
        "ฉันซื้อ iPhone มา 2 เครื่อง",
        "ຝົນຕົກໜັກຫຼາຍ",
        "ភ្លៀងធ្លាក់ខ្លាំង",
        "ကျွန်တော်သည် ကျောင်းသို့ နေ့တိုင်းသွားပါသည်။",
    ],
    "TIBETAN": ["ཆར་པ་ཆེན་པོ་བབས་སོང་། ང་ཡོང་།"],
    "SPACED": [
        "",
        "„Schöne Grüße“",
        "一只 黑狗 在 草地 上 追 球",
        "你好 ， 世界 ！",
        "赤い 電車 が 駅 に 止まっ て いる",
        "コンピューター を 使う",
        "นักเรียน กำลัง อ่าน หนังสือ",
        "The word 你好 means hello.",
        "She said ありがとうございます to me.",
        "I love 北京烤鸭",
        "It costs ฿20.",
        "그는 大韓民國 국민이다",
        "大韓民國은 民主共和國이다.",
        "사자성어 새옹지마(塞翁之馬)",
    ],
}
CHINESE = (
    ["一只小狗在草地上追球。", "两个孩子用 3.5 米的 Nike 鱼竿(新)"],
    ["一只黑狗在草地上追球。", "两个男人用 3.5 米的 Nike 鱼竿"],
)
JAPANESE = (
    ["赤い電車が駅に止まっている。", "少年がボールを蹴る"],
    ["青い電車が駅に止まっている。", "少女が庭でボールを蹴る"],
)
THAI = ["แมวนอนหลับบนเก้าอี้", "ฝนตกหนักมาก"], ["แมวนอนหลับบนเตียง", "ฝนตกหนัก"]
MALAYALAM = ["ഒരു കുട്ടി പന്ത് കളിക്കുന്നു", "നീല ബസ്"], ["ഒരു കുട്ടി പന്ത് എറിയുന്നു", "ചുവന്ന ബസ്"]
SCORERS = [
    *((BleuScorer, variant) for variant in ("paper", "sacrebleu", "hf", "coco")),
    *((RougeScorer, variant) for variant in ("unicode", "coco")),
    *((MeteorScorer, variant) for variant in ("nltk", "paper", "1.5", "coco")),
    *((CiderDScorer, variant) for variant in ("coco", "paper")),
]


def kinds(result):
    return [(warning.kind, warning.count) for warning in result.warnings]


@pytest.mark.parametrize("script", TEXTS)
def test_scripts_are_told_apart(script):
    assert [text for text in TEXTS[script] if script_of(text).name != script] == []


@pytest.mark.parametrize(("scorer", "variant"), SCORERS)
def test_the_default_is_the_score_of_the_language(scorer, variant):
    if scorer is MeteorScorer and variant in ("1.5", "coco"):
        pytest.importorskip("pycocoevalcap", reason="it has Meteor's files")
    for texts, options in (
        (CHINESE, {"lang": "zh"}),
        (JAPANESE, {"lang": "ja", "tokenizer": "char"}),
        (THAI, {"lang": "th"}),
    ):
        result, named = scorer(variant).score(*texts), scorer(variant, **options).score(*texts)
        if variant == "unicode" and texts is not THAI:  # It goes by characters itself.
            assert (result.scores, kinds(result)) == (scorer(raw=True).score(*texts).scores, [])
            continue
        assert [result.score, *result.scores] == pytest.approx([named.score, *named.scores])
        assert kinds(result) == [("segmented", 2)]
        assert "|segmented:characters|" in result.signature


@pytest.mark.parametrize(("texts", "name"), [(CHINESE, "zh"), (JAPANESE, "char"), (THAI, "char")])
def test_ter_equals_sacrebleu_on_split_text_and_chrf_needs_no_splitting(texts, name):
    split = sacrebleu.BLEU(tokenize=name).tokenizer
    predictions, references = ([split(text) for text in side] for side in texts)
    ter = sacrebleu.TER(normalized=name == "zh", asian_support=name == "zh")
    assert 100 * TerScorer().score(*texts).score == pytest.approx(
        ter.corpus_score(predictions, [references]).score
    )
    for scorer, tool in (
        (ChrfScorer("++"), sacrebleu.CHRF(word_order=2)),
        (TerScorer(raw=True), sacrebleu.TER()),
    ):
        assert 100 * scorer.score(*texts).score == pytest.approx(
            tool.corpus_score(texts[0], [texts[1]]).score
        )


def test_tibetan_goes_by_syllables():
    result = BleuScorer(max_order=1).score(["ཆར་པ་ཆུང་ངུ་བབས་སོང་།"], ["ཆར་པ་ཆེན་པོ་བབས་སོང་།"])
    assert result.score == pytest.approx(5 / 7)
    assert "|segmented:syllables|" in result.signature


def test_one_reference_with_kana_settles_the_row():
    assert BleuScorer().tokenize("甘いです", ["甘味料", "甘い物"]) == [*"甘いです"]


def test_every_script_is_found_among_thousands_of_rows():
    texts = [text for group in TEXTS.values() for text in group] + ["𠮷𠮷"]
    references = [f"Größe {n}" for n in range(3000)] + texts
    assert Batch.check(references, references).scripts.tolist() == list(map(script_of, references))


def test_a_row_has_the_same_statistics_in_any_company():
    texts, chance = [text for group in TEXTS.values() for text in group] + MALAYALAM[1], random.Random(0)
    references = [chance.sample(texts, chance.randint(1, 2)) for _ in range(40)]
    predictions = [chance.choice([*group, *texts[:3], "The word 下雨."]) for group in references]
    scorers = [BleuScorer(lowercase=True), ChrfScorer("++"), TerScorer(), RougeScorer(), MeteorScorer()]
    for scorer in *scorers, CiderDScorer(idf=references):
        whole = scorer.statistics(predictions, references)
        alone = Statistics.merge(map(scorer.statistics, zip(predictions), zip(references)))
        for name, column in whole.columns.items():
            assert alone.columns[name] == pytest.approx(column), (scorer, name)
        assert scorer.result(alone).signature == scorer.result(whole).signature


@pytest.mark.parametrize("scorer", [BleuScorer("sacrebleu"), ChrfScorer("++"), TerScorer()], ids=repr)
def test_mbr_scores_each_pair_as_a_row(scorer):
    pool = [*CHINESE[0], CHINESE[1][0], "The dog 追球 runs after it."]
    pairs = [scorer.score([own] * 3, [other for other in pool if other != own]).scores for own in pool]
    assert refscore.mbr([pool], scorer).utilities[0] == pytest.approx([sum(each) / 3 for each in pairs])


@pytest.mark.parametrize("pair", ["en-de", "en-zh", "en-ja"])
def test_wmt23_needs_no_options(pair):
    outputs, references = systems(f"wmt23_{pair}")
    published = {
        row["system"]: row["score"]
        for row in rows("published_scores")
        if row["file"] == f"wmt23_{pair}.jsonl" and row["metric"] == "bleu-refA"
    }
    scores = {name: 100 * BleuScorer().score(texts, references).score for name, texts in outputs.items()}
    assert scores == pytest.approx(published, abs=1e-9 if pair == "en-de" else 0.05)


def test_what_the_user_chose_is_kept_and_warned_of():
    for scorer in BleuScorer(tokenizer="13a"), TerScorer(normalized=False):
        assert kinds(scorer.score(*JAPANESE)) == [("tokenizer", 2)]
    cut = BleuScorer().score(["一只小狗在草地上追球"], ["一只 黑狗 在 草地 上 追 球"])
    assert "Cut both sides alike" in str(*cut.warnings)
    assert BleuScorer(lang="en").score(*CHINESE).score == BleuScorer(lang="zh").score(*CHINESE).score
    for lang in "zh", "th":
        assert kinds(BleuScorer(lang=lang).score(["a red kite flies"], ["a red kite"])) == [("lang", 1)]


def test_only_a_korean_lang_or_a_tokenizer_silences_the_korean_hint():
    texts = ["고양이가 창가에서 잠을 잔다"], ["고양이는 창가에서 잔다"]
    assert kinds(BleuScorer(lang="en").score(*texts)) == [("korean", 1)]
    for scorer in BleuScorer(tokenizer="13a"), ChrfScorer(), ChrfScorer("++"), TerScorer():
        assert kinds(scorer.score(*texts)) == []


def test_a_tokenizer_implies_its_language():
    implied, named = (MeteorScorer("coco", tokenizer="zh", **lang) for lang in ({}, {"lang": "zh"}))
    assert implied.score(*CHINESE).to_dict(details=True) == named.score(*CHINESE).to_dict(details=True)
    assert "porter" not in CiderDScorer("paper", tokenizer="zh").score(*CHINESE).signature


@pytest.mark.parametrize("texts", [CHINESE, THAI, MALAYALAM])
@pytest.mark.parametrize("options", [{}, {"raw": True}, {"tokenizer": "ptb"}, {"tokenizer": "char"}], ids=str)
def test_an_idf_table_keeps_its_tokenizer(texts, options, tmp_path):
    CiderDScorer(**options).fit_idf(texts[1]).save(tmp_path / "table")
    expected = CiderDScorer(**options).score(*texts).scores
    for scorer in CiderDScorer(idf=tmp_path / "table"), CiderDScorer(idf=tmp_path / "table", **options):
        assert scorer.score(*texts).scores == pytest.approx(expected)


def test_a_table_of_decomposed_words_is_used_with_such_words():
    references = [unicodedata.normalize("NFD", text) for text in ("con mèo đen", "hai con mèo", "ngôi nhà")]
    texts, raw = ([references[1]] * 3, references), CiderDScorer(raw=True)
    assert CiderDScorer(idf=raw.fit_idf(references)).score(*texts).scores == pytest.approx(
        raw.score(*texts).scores
    )


def test_tables_merge_only_if_their_tokens_agree():
    english, fit = ["a red kite", "two dogs"], CiderDScorer().fit_idf
    assert fit(english).merge(fit(CHINESE[1])).digest == fit(english + CHINESE[1]).digest
    with pytest.raises(ValueError, match="Cannot merge"):
        IdfTable.merge(CiderDScorer(raw=True).fit_idf(CHINESE[1]), fit(CHINESE[1]))
    refitted = CiderDScorer(idf=CHINESE[1], raw=True).with_options(raw=False)
    assert refitted.idf.digest == fit(CHINESE[1]).digest


@pytest.mark.parametrize("name", ["13a", "intl", "ptb", "nltk", "unicode", "meteor"])
def test_no_letter_or_mark_is_dropped_or_cuts_its_word(name):
    tokenizer = (
        Normalizer("en", "", keeps_letters=True) if name == "meteor" else choose_tokenizer(name, None, "")
    )
    # ROUGE's own tokenizer goes by characters in Chinese and Japanese.
    excepted = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ" if name == "unicode" else r"\p{Han}"
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    letters = regex.findall(
        rf"(?V1)[\p{{L}}\p{{Mn}}\p{{Mc}}--[{excepted}\p{{Variation_Selector}}]]", everything
    )
    words = ["q" + "q".join(letters[start : start + 20]) + "q" for start in range(0, len(letters), 20)]
    tokens = tokenizer.encode(words)
    found = map(tokens.words, range(len(words)))
    assert [
        w for w, split in zip(words, found, strict=True) if len(split) != 1 or len(split[0]) < len(w) - 8
    ] == []


@pytest.mark.parametrize("word", ["കളിക്കുന്നു", "ನಾಯಿಯು", "ଓଡ଼ିଆ", "ශ්\u200dරී", "10वीं", "क-भारत", "𞤆𞤵𞤤𞤢𞤪", "𠮷野家"])
def test_ptb_keeps_words_whole_unless_raw(word):
    assert CiderDScorer(tokenizer="ptb").tokenize(f"{word} ❤️.") == [word.lower(), "❤"]
    assert word.lower() not in CiderDScorer(raw=True).tokenize(word)


def test_uk_in_capitals_is_a_region():
    assert MeteorScorer(lang="en-UK").score(["dogs"], ["dog"]).score > 0
    with pytest.raises(ValueError, match="pair"):
        MeteorScorer(lang="en-uk")
