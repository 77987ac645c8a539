"""Japanese words, from the morphemes of MeCab with the IPA dictionary."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from refscore.scorers.spice.head_final.clauses import tuples_of
from refscore.scorers.spice.head_final.vocabulary import Kind, Vocabulary, Word, number_of
from refscore.scorers.spice.language import LETTERS
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.tagged import TaggedReader
from refscore.scorers.spice.word_classes import WordClasses
from refscore.text.tokenizers.morphemes import mecab_name, tag_morphemes

_VOCABULARY = Vocabulary(
    colors="赤/赤い/赤色/真っ赤/レッド 青/青い/青色/真っ青/ブルー 黄/黄色/黄色い/イエロー"
    " 白/白い/白色/真っ白/ホワイト 黒/黒い/黒色/真っ黒/ブラック 茶色/茶色い/褐色/ブラウン 緑/緑色/グリーン"
    " 紫/紫色 ピンク/ピンク色/桃色 灰色/グレー 金色/ゴールド 銀色/シルバー"
    " 紺/紺色 ベージュ 白黒/黒白/モノクロ",
    color_suffix="色",
    not_colors=("景色", "特色", "音色", "顔色"),
    sizes="大きい/大型 小さい/小型 巨大 長い 短い 高い 低い 広い 狭い",
    places="上/うえ 下/した 前/手前 後ろ/うしろ/背後 横/隣/となり/そば/側/脇 中/なか/内 外"
    " 近く/付近/周り/周囲 間 真ん中/中央 向こう/向こう側 左/左側 右/右側",
    synonyms="に/で/上/うえ に/で/中/なか/内 に/へ 男/男性 女/女性 子供/子ども/こども 少年/男の子 少女/女の子"
    " 人/人々/人物/人間/誰 犬/イヌ/いぬ 猫/ネコ/ねこ 車/自動車",
    empty_nouns=(
        "様子",
        "姿",
        "光景",
        "場面",
        "ところ",
        "こと",
        "の",
        "ん",
        "よう",
        "ため",
        "まま",
        "そう",
        "色",
        "群れ",
    ),
    existentials=("いる", "ある", "居る", "おる", "いらっしゃる", "ござる", "見える", "写る"),
    at="に",
    of="の",
    along_with="と",
    people=("人", "人"),
    negation="{}+ない",
    do="する",
)
_NUMERALS = dict(zip("一二三四五六七八九十百千万", (*range(1, 11), 100, 1000, 10_000), strict=True))
_PARTICLES: dict[str, Kind] = {
    "が": "subject", "は": "topic", "も": "topic", "を": "object", "の": "of", "と": "and", "や": "and",
    **dict.fromkeys(("に", "で", "へ", "から", "まで", "より", "にて", "を通して", "に対して"), "oblique"),
    **dict.fromkeys(("と共に", "とともに"), "and"),
}  # fmt: skip
# The tagger splits these wrongly or inconsistently, so they are respelled first.
_RESPELLINGS = {
    "男の人": "男性",
    "女の人": "女性",
    "大きな": "大きい",
    "小さな": "小さい",
    "ひとり": "1人",
    "ふたり": "2人",
}
_RESPELLED = re.compile("|".join(_RESPELLINGS))
# Only meaning tells 髪の長い女性 from 女性の長い髪: before an adjective, a part of the body is its subject.
_BODY_PARTS = {*"髪毛背首耳鼻目顔足脚腕尾体", "しっぽ", "尻尾"}


class _Morpheme(NamedTuple):
    text: str
    tag: str = ""
    subtag: str = ""
    is_counter: bool = False
    #: The inflected form, such as 基本形.
    form: str = ""
    lemma: str = ""


@lru_cache(maxsize=1 << 15)
def _morpheme(line: str) -> _Morpheme:
    text, _, fields = line.partition("\t")
    tag, subtag, detail, _, _, form, lemma, *_ = fields.split(",")
    if not any(map(str.isalnum, text)):  # The tagger takes unknown marks for nouns.
        tag = "記号"
    if tag == "接続詞" and text in ("追って", "従って"):  # In a caption these are verbs.
        tag, subtag, lemma = "動詞", "自立", text[0] + "う"
    return _Morpheme(
        text, tag, subtag, detail == "助数詞" or text == "つ", form, text if lemma == "*" else lemma
    )


def _words(morphemes: list[_Morpheme]) -> Iterator[Word]:
    last, numerals, before = Word("stop"), "", _Morpheme("")
    for morpheme, after in pairwise([*morphemes, _Morpheme("")]):
        text, tag, subtag, is_counter, form, lemma = morpheme
        word = None
        if tag == "名詞" and subtag == "数":
            numerals += text
            if after.subtag != "数":
                word, numerals = Word("count", number_of(numerals, _NUMERALS) or numerals), ""
        elif before.subtag == "数" and (is_counter or subtag == "接尾"):
            last.counter = text
        elif text[0] in _NUMERALS and text[1:] in ("つ", "人"):
            word = Word("count", number_of(text[0], _NUMERALS), counter=text[1])
        elif text in ("一緒", "いっしょ"):
            word = Word("together")
        elif tag == "名詞":
            word = _noun(morpheme, last if before.tag == "名詞" else None, after)
            if word and before.tag == "接頭詞" and before.text not in ("お", "ご"):  # Those are only polite.
                word.text = before.text + word.text
        elif tag == "動詞" and subtag == "接尾" and last.kind == "verb":  # The passive and the causative.
            last.text = last.text.removesuffix(before.lemma) + before.text + lemma
        elif tag == "動詞" and subtag == "自立" and not (lemma == "ある" and before.lemma == "だ"):
            word = Word("verb", lemma)
        elif tag == "形容詞" and subtag == "自立" and not (form == "連用テ接続" and after.tag == "動詞"):
            word = Word("adjective", lemma)
        elif tag == "助動詞" and lemma in ("ない", "ん", "ぬ"):
            last.is_negated = True
        elif tag == "助動詞" and lemma in ("だ", "です") and last.kind == "noun":
            word = Word("copula")
        elif tag == "助詞" and text in _PARTICLES and subtag != "接続助詞":
            has_predicate = after.tag == "動詞" or (after.tag == "形容詞" and last.text in _BODY_PARTS)
            is_subject = text == "の" and last.kind == "noun" and has_predicate  # 噴水のある広場
            word = Word("subject" if is_subject else _PARTICLES[text], text)
        elif text in ("。", "!", "?", "."):
            word = Word("stop")
        elif text in ("、", ",") and last.kind == "noun":
            word = Word("and")
        last = word or last
        if last.kind in ("verb", "adjective") and tag != "記号":
            last.is_attributive = form in ("基本形", "体言接続") and lemma not in ("ます", "です")
        before = morpheme
        if word:
            yield word


def _noun(morpheme: _Morpheme, previous: Word | None, after: _Morpheme) -> Word | None:
    """Return a noun's word, or None if it has none or has joined the noun before it."""
    text, subtag = morpheme.text, morpheme.subtag
    if text in ("たち", "達", "ら", "さん") or (subtag == "代名詞" and after.text == "の"):
        return None
    if subtag == "接尾" and previous and previous.kind == "noun" and not _VOCABULARY.is_place(text):
        previous.text += text
        return None
    if subtag == "形容動詞語幹" and after.tag != "名詞" and after.text not in ("が", "を", "の", "は"):
        return None if after.text == "に" else Word("adjective", text)  # With に it is an adverb.
    return Word("noun", text)


def _tuples(text: str) -> list[SceneTuple]:
    text = _RESPELLED.sub(lambda found: _RESPELLINGS[found[0]], normalize("NFKC", text).lower())
    return tuples_of(list(_words(list(map(_morpheme, tag_morphemes("ja", text))))), _VOCABULARY)


JAPANESE = TaggedReader(
    LETTERS["ja"],
    partial(mecab_name, "ja"),
    1,
    _tuples,
    WordClasses(_VOCABULARY.senses, _VOCABULARY.category),
)
