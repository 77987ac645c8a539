"""Korean and Japanese captions, with model-labelled tuples.

Commas separate a caption's tuples, and spaces their parts. The objects that they name are not listed again.
"""

import pickle
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from refscore import SpiceScorer
from tests.support import rows

pytest.importorskip("mecab_ko")
pytest.importorskip("MeCab")

KOREAN = {
    "갈색 개가 잔디밭에서 빨간 공을 쫓고 있다": "개 갈색, 공 빨갛다, 개 쫓다 공, 개 에서 잔디밭",
    "할머니가 부엌에서 김치를 썰고 계십니다.": "할머니 썰다 김치, 할머니 에서 부엌",
    "아기가 웃어요.": "아기 웃다",
    "학생이 우산을 들고 있다.": "학생 들다 우산",
    "엄마가 아기를 안고 있다.": "엄마 안다 아기",
    "농부가 소에게 풀을 준다.": "농부 주다 풀, 농부 에게 소",
    "소녀가 붓으로 그림을 그린다.": "소녀 그리다 그림, 소녀 로 붓",
    "케이크는 아이가 먹었다.": "아이 먹다 케이크",
    "요리사가 요리를 하고 있다.": "요리사 요리하다",
    "소년이 노래를 부르며 걷는다.": "소년 부르다 노래, 소년 걷다",
    "남자는 책을 읽고 여자는 커피를 마신다.": "남자 읽다 책, 여자 마시다 커피",
    "비가 내린다. 사람들이 우산을 쓰고 있다.": "비 내리다, 사람 쓰다 우산",
    # Relative clauses.
    "파란 셔츠를 입은 남자": "셔츠 파랗다, 남자 입다 셔츠",
    "모자를 쓴 소녀가 꽃을 꺾는다.": "소녀 쓰다 모자, 소녀 꺾다 꽃",
    "경찰이 가방을 멘 학생을 부른다.": "경찰 부르다 학생, 학생 메다 가방",
    "할아버지가 만든 의자": "할아버지 만들다 의자",
    "머리가 긴 여자가 웃는다.": "머리 길다, 여자 의 머리, 여자 웃다",
    "머리가 긴 여자": "머리 길다, 여자 의 머리",
    "머리가 긴 여자를 남자가 본다.": "머리 길다, 여자 의 머리, 남자 보다 여자",
    "강 위를 나는 새": "새 날다, 새 위 강",
    "꽃이 핀 정원에서 고양이가 잔다.": "꽃 피다, 꽃 에 정원, 고양이 자다, 고양이 에서 정원",
    "분수가 있는 광장": "분수 에 광장",
    "풍선을 들고 달리는 아이": "아이 들다 풍선, 아이 달리다",
    "가방을 멘 어린 학생": "학생 메다 가방, 학생 어리다",
    "모자를 쓴 남자와 가방을 든 여자": "남자 쓰다 모자, 여자 들다 가방",
    "기린이 나뭇잎을 먹는 모습": "기린 먹다 나뭇잎",
    # Counts.
    "개 두 마리": "개 2",
    "세 마리의 오리가 헤엄친다.": "오리 3, 오리 헤엄치다",
    "접시에 사과가 다섯 개 있다.": "사과 5, 사과 에 접시",
    "접시 위에 피자 두 조각": "피자 2, 피자 위 접시",
    "남자 둘 여자 셋": "남자 2, 여자 3",
    "아이 둘이 논다": "아이 2, 아이 놀다",
    "스물세 명의 학생": "학생 23",
    "버스 2대와 택시 한 대": "버스 2, 택시 1",
    "한 남자가 달린다.": "남자 달리다",
    "두 명이 벤치에 앉아 있다.": "사람 2, 사람 앉다, 사람 에 벤치",
    "소년이 두 개의 풍선을 잡고 있다.": "풍선 2, 소년 잡다 풍선",
    # Places.
    "고양이가 지붕 위에 앉아 있다.": "고양이 앉다, 고양이 위 지붕",
    "창문 옆의 화분": "화분 옆 창문",
    "다리 아래 작은 배": "배 작다, 배 아래 다리",
    "상자 안에 인형이 있습니다.": "인형 안 상자",
    "탁자 위에 놓인 노란 꽃병": "꽃병 놓이다, 꽃병 노랗다, 꽃병 위 탁자",
    # Compounds, coordination and captions without a verb.
    "빨간 테니스 라켓": "라켓 빨갛다, 라켓 테니스",
    "소년과 소녀가 연을 날린다.": "소년 날리다 연, 소녀 날리다 연",
    "여자가 빵과 우유를 산다.": "여자 사다 빵, 여자 사다 우유",
    "아이가 아빠와 함께 걷는다.": "아이 걷다, 아이 와 아빠",
    "사과, 바나나, 포도": "사과, 바나나, 포도",
    "갈색 말과 검은 소": "말 갈색, 소 검다",
    "작고 하얀 토끼": "토끼 작다, 토끼 하얗다",
    "검은색과 흰색의 고양이": "고양이 검은색, 고양이 흰색",
    "오렌지색 조끼": "조끼 오렌지색",
    "하늘이 파랗습니다.": "하늘 파랗다",
    "그 자동차는 노란색이다.": "자동차 노란색",
    "깨끗한 주방": "주방 깨끗하다",
    "코끼리의 코": "코끼리 의 코",
    "말이 빠르게 달린다.": "말 달리다",
}
JAPANESE = {
    "茶色い犬が芝生で赤いボールを追いかける。": "犬 茶色い, ボール 赤い, 犬 追いかける ボール, 犬 で 芝生",
    "おばあさんが台所で野菜を切っています。": "おばあさん 切る 野菜, おばあさん で 台所",
    "赤ちゃんが笑いました。": "赤ちゃん 笑う",
    "農夫が牛に草を与える。": "農夫 与える 草, 農夫 に 牛",
    "少女が筆で絵を描く。": "少女 描く 絵, 少女 で 筆",
    "ケーキは子供が食べた。": "子供 食べる ケーキ",
    "学生が勉強をしている。": "学生 勉強する",
    "学生が英語を勉強している。": "学生 勉強する 英語",
    "少年が歌を歌いながら歩く。": "少年 歌う 歌, 少年 歩く",
    "男の人は本を読み、女の人はコーヒーを飲む。": "男性 読む 本, 女性 飲む コーヒー",
    "雨が降っている。子供たちが傘を持っている。": "雨 降る, 子供 持つ 傘",
    # Relative clauses.
    "青いシャツを着た男性": "シャツ 青い, 男性 着る シャツ",
    "帽子をかぶった少女が花を摘む。": "少女 かぶる 帽子, 少女 摘む 花",
    "警官が鞄を持った学生を呼ぶ。": "警官 呼ぶ 学生, 学生 持つ 鞄",
    "祖父が作った椅子": "祖父 作る 椅子",
    "髪が長い女性が笑う。": "髪 長い, 女性 の 髪, 女性 笑う",
    "髪の長い女性": "髪 長い, 女性 の 髪",
    "女性の長い髪": "髪 長い, 女性 の 髪",
    "男性が首の長いキリンを見る。": "首 長い, キリン の 首, 男性 見る キリン",
    "花が咲いた庭で猫が眠る。": "花 咲く, 花 に 庭, 猫 眠る, 猫 で 庭",
    "噴水がある広場": "噴水 に 広場",
    "噴水のある広場": "噴水 に 広場",
    "風船を持って走る子供": "子供 持つ 風船, 子供 走る",
    "雪に覆われた山": "山 覆われる, 山 に 雪",
    "キリンが葉を食べている様子": "キリン 食べる 葉",
    # Counts.
    "二匹の犬": "犬 2",
    "犬が２匹います。": "犬 2",
    "三羽のアヒルが泳ぐ。": "アヒル 3, アヒル 泳ぐ",
    "皿にりんごが五つある。": "りんご 5, りんご に 皿",
    "二十三人の学生": "学生 23",
    "バス2台とタクシー1台": "バス 2, タクシー 1",
    "二人がベンチに座っている。": "人 2, 人 座る, 人 に ベンチ",
    "少年がりんごを三個食べる。": "りんご 3, 少年 食べる りんご",
    "猫が三匹庭で遊ぶ。": "猫 3, 猫 遊ぶ, 猫 で 庭",
    # Places.
    "猫が屋根の上に座っている。": "猫 座る, 猫 上 屋根",
    "窓のそばの花瓶": "花瓶 そば 窓",
    "橋の下の小さな船": "船 小さい, 船 下 橋",
    "箱の中に人形があります。": "人形 中 箱",
    # Compounds, coordination and captions without a verb.
    "赤いテニスラケット": "ラケット 赤い, ラケット テニス",
    "少年と少女が凧を揚げる。": "少年 揚げる 凧, 少女 揚げる 凧",
    "女性がパンや牛乳を買う。": "女性 買う パン, 女性 買う 牛乳",
    "子供が父親と一緒に歩く。": "子供 歩く, 子供 と 父親",
    "りんご、バナナ、ぶどう": "りんご, バナナ, ぶどう",
    "小さくて白いウサギ": "ウサギ 小さい, ウサギ 白い",
    "黒と白の猫": "猫 黒, 猫 白",
    "オレンジ色の帽子": "帽子 オレンジ色",
    "空が青いです。": "空 青い",
    "その車は黄色です。": "車 黄色",
    "静かな湖": "湖 静か",
    "象の鼻": "象 の 鼻",
    "馬が速く走る。": "馬 走る",
}


@pytest.mark.parametrize(("caption", "labels"), [*KOREAN.items(), *JAPANESE.items()])
def test_tuples(builtin_scorer, caption, labels):
    tuples = [each.split() for each in labels.split(", ")]
    graph = builtin_scorer.scene_graph(caption)
    assert sorted(graph.attributes + graph.relations) == sorted(each for each in tuples if len(each) > 1)
    assert set(graph.objects) == {name for each in tuples for name in each[::2]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("개가 공원에서 공을 쫓는다.", "공을 공원에서 개는 쫓고 있었습니다"),
        ("남자가 말을 탄다", "남자가 말을 탑니다"),
        ("여자가 가방을 든다", "여자가 가방을 듭니다."),
        ("아이가 운다", "아이가 웁니다"),
        ("아이가 논다", "아이가 놉니다"),
        ("남자가 기타를 친다", "기타를 남자가 칩니다"),
        ("개 두 마리가 잔다", "2마리의 개들이 자고 있어요!"),
        ("남자가 빨간 TV를 든다", "남성이 빨간색 tv를 들고 있다"),
        ("고양이가 소파에 누워 있다", "고양이가 소파 위에 누워 있다"),
        ("여자가 요리한다", unicodedata.normalize("NFD", "여자가 요리를 합니다")),
        ("犬が公園でボールを追う。", "ボールを公園で犬は追っていました"),
        ("二匹の白い猫がいる", "白色の猫が2匹います。"),
    ],
)
@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_other_ways_to_say_the_same_score_one(builtin_scorer, first, second):
    assert builtin_scorer.score([first, second], [second, first]).scores == [1, 1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("개가 고양이를 쫓는다", "고양이가 개를 쫓는다"),
        ("고양이가 상자 위에 있다", "고양이가 상자 안에 있다"),
        ("犬が猫を追う", "猫が犬を追う"),
    ],
)
def test_another_relation_between_the_same_objects_does_not_match(builtin_scorer, first, second):
    values = builtin_scorer.score([first], [second]).values
    assert (values["spice_object"], values["spice_relation"]) == (1, 0)


@pytest.mark.parametrize(
    "pair", [("고양이가 잔다", "고양이가 자지 않는다"), ("猫が寝る", "猫が寝ていません")]
)
def test_a_negated_verb_is_another_attribute(builtin_scorer, pair):
    assert builtin_scorer.score(pair[:1], pair[1:]).values["spice_attribute"] == 0


@pytest.mark.parametrize(
    ("prediction", "references"),
    [
        ("작은 빨간 공 두 개", ["큰 빨간색 공 세 개", "붉은 공"]),
        ("二つの小さな赤い箱", ["三つの大きな赤色の箱", "赤い箱"]),
    ],
)
def test_colour_count_and_size_have_scores_and_travel_between_processes(
    builtin_scorer, prediction, references
):
    details = pickle.loads(pickle.dumps(builtin_scorer.score([prediction], [references]))).to_dict(
        details=True
    )
    assert [details[f"spice_{kind}"] for kind in ("color", "cardinality", "size")] == [1, 0, 0]


@pytest.mark.parametrize(("lang", "captions"), [("ko", KOREAN), ("ja", JAPANESE)])
@given(st.data())
def test_any_text_gives_tuples_of_words(lang, captions, data):
    letters = sorted(set("".join(captions) + "\0\t\n,/+*#٣ EOS"))
    pieces = st.sampled_from([*letters, *(text[i : i + 3] for text in captions for i in (0, 3, 6))])
    graph = SpiceScorer(lang=lang).scene_graph("".join(data.draw(st.lists(pieces, max_size=25))))
    assert all(word for each in [graph.objects, *graph.attributes, *graph.relations] for word in each)


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize(("lang", "least"), [("ko", 0.72), ("ja", 0.60)])
def test_agreement_with_people(lang, least):
    pairs = [row for row in rows("sts_captions") if row["lang"] == lang]
    result = SpiceScorer().score([row["prediction"] for row in pairs], [row["references"] for row in pairs])
    assert spearmanr(result.scores, [row["human"] for row in pairs])[0] >= least
