"""SPICE in Chinese. The captions were written for this test, and their tuples are model-labelled."""

import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kendalltau, spearmanr

from refscore import SpiceScorer
from refscore.scorers.spice.chinese import chinese_tuples
from refscore.scorers.spice.soft import phrase_of
from tests.support import rows

pytest.importorskip("rjieba")
pytest.importorskip("opencc")

# Every noun in an attribute or a relation is an object too, so only the other objects are listed.
TABLE = """
一只棕色的狗在草地上追一个红色的球。 狗-棕色 球-红色 狗-追-球 狗-在…上-草地
一只猫趴在窗台上。 猫-趴 猫-在…上-窗台
厨师正在厨房里切西红柿。 厨师-切-西红柿 厨师-在…里-厨房
老人喝了一杯咖啡。 老人-喝-咖啡
两个学生在图书馆看报纸。 学生-2 学生-在-图书馆 学生-看-报纸
三匹马在河边喝水。 马-3 马-在…旁-河 马-喝水
桌子上有5个苹果。 苹果-5 苹果-在…上-桌子
二十五只鸽子 鸽子-25
三四只鸽子 鸽子
那四位医生在讨论。 医生-4 医生-讨论
一群鸭子在湖里游泳。 鸭子-在…里-湖 鸭子-游泳
穿蓝色衬衫的男人在微笑。 衬衫-蓝色 男人-穿-衬衫 男人-微笑
一个戴着草帽的农民牵着一头牛。 农民-戴-草帽 农民-牵-牛 帽子
两个抱着书包的女孩站在门口。 女孩-2 女孩-抱-书包 女孩-站 女孩-在-门口
警察看着一个骑自行车的男孩。 男孩-骑-自行车 警察-看-男孩 车
在沙发上睡觉的猫 猫-在…上-沙发 猫-睡觉
正在跳舞的女人 女人-跳舞
妈妈做的蛋糕 妈妈-做-蛋糕
盘子里的饺子 饺子-在…里-盘子
男孩坐在窗户旁边的椅子上。 男孩-坐 男孩-在…上-椅子 椅子-在…旁-窗户
女孩的雨伞 女孩-有-雨伞
长头发的女孩在弹钢琴。 头发-长 女孩-有-头发 女孩-弹-钢琴
一辆卡车停在仓库前面。 卡车-停 卡车-在…前-仓库 车
猫躲在桌子的下面。 猫-躲 猫-在…下-桌子
墙上挂着一幅地图。 地图-挂 地图-在…上-墙
教堂后面是一片森林。 森林-在…后-教堂
在公园里，一个孩子在哭。 孩子-在…里-公园 孩子-哭
小狗嘴里叼着一根骨头。 狗-小 狗-叼-骨头 骨头-在…里-嘴
一只青蛙跳进了池塘里。 青蛙-跳 青蛙-在…里-池塘
一名网球运动员挥舞着球拍。 运动员-网球 运动员-挥舞-球拍
一个塑料杯子 杯子-塑料
一只黑猫和一只白狗 猫-黑色 狗-白色
一个男人和一个女人在唱歌。 男人-唱歌 女人-唱歌
女人拿着面包、牛奶和鸡蛋。 女人-拿-面包 女人-拿-牛奶 女人-拿-鸡蛋
戴着头盔和手套的工人 工人-戴-头盔 工人-戴-手套
男孩躺在床上，抱着一个枕头。 男孩-躺 男孩-在…上-床 男孩-抱-枕头
女孩站着，拉着妈妈的手。 女孩-站 女孩-拉-手 妈妈-有-手
服务员把盘子放在桌子上。 服务员-放-盘子 盘子-在…上-桌子
男孩将窗户打开了。 男孩-打开-窗户
老鼠被猫抓住了。 猫-抓-老鼠
一座被雪覆盖的山 雪-覆盖-山
女人用筷子吃面条。 女人-用-筷子 女人-吃-面条
这件外套是绿色的。 外套-绿色
房间很干净。 房间-干净
一头黑白相间的奶牛 奶牛-黑色 奶牛-白色 牛
一座又高又大的房子 房子-高 房子-大
孩子们在踢足球。 孩子-踢-足球 球
老师站在黑板前。 老师-站 老师-在…前-黑板
兩隻黑色的貓在屋頂上看著一隻鳥。 猫-2 猫-黑色 猫-在…上-屋顶 猫-看-鸟
一個穿著藍色裙子的女孩騎著馬 裙子-蓝色 女孩-穿-裙子 女孩-骑-马
在机场里，一个穿西装的男人在等待。 男人-穿-西装 男人-在…里-机场 男人-等待
嘴里叼着骨头的狗 狗-叼-骨头 骨头-在…里-嘴
头发很长的女人 头发-长 女人-有-头发
一个男孩把球扔给狗 男孩-扔-球 球-给-狗
狗两只 狗-2
披萨和可乐 披萨 可乐
男人没有戴帽子。 男人-没戴-帽子
""".strip().splitlines()


@pytest.mark.parametrize("line", TABLE, ids=range(len(TABLE)))
def test_tuples_are_those_that_a_speaker_gives(line):
    caption, *labels = line.split()
    expected = {tuple(label.split("-")) for label in labels}
    expected |= {(noun,) for parts in expected for noun in parts[::2]}
    assert set(chinese_tuples(caption)) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("一只黑狗在草地上奔跑。", "黑色的狗正在草地上跑着"),
        ("一名男子在公园看报纸", "在公园里，一个男人在看报纸。"),
        ("３ 个 小 男孩 在 骑 自行 车", "三个小男孩在骑自行车"),
        ("猫抓住了老鼠", "老鼠被猫抓住了"),
        ("猫抓住了老鼠", "猫把老鼠抓住了"),
        ("桌子上有两个杯子", "2个杯子在桌上"),
        ("两个小孩在海边骑着马", "兩個小孩在海邊騎著馬"),
    ],
)
def test_one_scene_in_two_wordings_scores_one(first, second):
    assert SpiceScorer().score([first], [second]).score == 1


def test_who_does_what_matters():
    assert SpiceScorer().score(["狗追猫"], ["猫追狗"]).score == pytest.approx(2 / 3)


def test_two_kinds_of_a_thing_match_only_in_part():
    assert SpiceScorer().score(["一辆火车"], ["一辆自行车"]).score == 0.5


def test_colour_count_and_size_have_their_scores():
    found = SpiceScorer().score(["两只黑色的小狗"], ["三只黑色的小狗"]).to_dict(details=True)
    assert (found["spice_color"], found["spice_cardinality"], found["spice_size"]) == (1, 0, 1)


def agreement(name, **options):
    own = [row for row in rows(name) if row.get("lang", "zh") == "zh"]
    result = SpiceScorer(**options).score(
        [row["prediction"] for row in own], [row["references"] for row in own]
    )
    return result.scores, [row["human"] for row in own]


def tau_c(scores, ratings):
    return kendalltau(np.repeat(scores, 3), np.ravel(ratings), variant="c").statistic


def test_scores_agree_with_people():
    assert spearmanr(*agreement("sts_captions")).statistic >= 0.62
    assert tau_c(*agreement("flickr8k_expert_zh")) >= 0.44


@pytest.mark.optional
@pytest.mark.skipif(not os.environ.get("REFSCORE_TEST_LARGE_MODELS"), reason="embeds for minutes")
def test_soft_scores_agree_with_people():
    assert tau_c(*agreement("flickr8k_expert_zh", variant="soft")) >= 0.57


def test_soft_spice_embeds_a_relation_as_it_is_said():
    assert phrase_of(("狗", "在…上", "草地")) == "狗在草地上"


PIECES = [
    *"的了着在把被和上里两个只狗人球红色跑穿有是他，。 3a",
    "正在",
    "嘴里",
    "旁边",
    "男孩",
    "相间",
    "身上",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_tuples_of_words_about_its_objects(text):
    tuples = chinese_tuples(text)
    assert all(all(parts) and all((noun,) in tuples for noun in parts[::2]) for parts in tuples)
